package dialect

import "btfilt/parse/internal/model"

// systemd is what systemd-coredump writes to the journal:
//
//	#1  0x00007f41e4ab114b _ZN4cart4pokeEPii (libcart.so + 0x114b)
func systemd() *Dialect {
	return &Dialect{Name: "systemd-coredump", Traits: model.Traits{Outside: true}, FirstExact: true, rules: []rule{
		{hint: " 0x0000| + 0x", pattern: `#{index} +0x{address} (?<symbol>\S+) \((?<object>[^()]+?)(?: \+ 0x{base})?\)$`},
		{hint: "build-id", pattern: `(?:Module|Found module) (?<object>\S+) .*build-id(?:=|:? ){buildid}`, do: declareModule},
		{hint: " from rpm | from deb |without build-id", pattern: `Module \S+ (?:from|without) `, do: keepWaiting},
		{hint: "dumped core", pattern: `Process {pid} \(.*\) of user \d+ dumped core`, do: inOrder(forgetMappings, retellCrash), crash: "core-dump"},
		{hint: "Stack trace of thread", pattern: `Stack trace of thread \d+:`, do: announceStack},
	}}
}
