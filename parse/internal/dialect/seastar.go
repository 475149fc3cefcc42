package dialect

import "btfilt/parse/internal/model"

// seastar prints link-time addresses less one, and names only libraries:
//
//	Backtrace:
//	  0x1a2b3c
//	  /srv/lib/libcart.so+0x114a
//
// Other programs print return addresses in the same layout, so the code decides.
func seastar() *Dialect {
	const (
		library = `(?<object>/[^\s+]+(?:\+[^\s0][^\s+]*)*)\+0x{elf}`
		// No program is linked above 4 GiB, so such an address is a running one.
		entry = `(?:` + library + `|0x0*(?<address>[1-9a-f][0-9a-f]{8,15})|0x(?<elf>[0-9a-f]{4,16}))`
		list  = `(?<list>(?:/\S+\+)?0x` + hex + `(?: +(?:/\S+\+)?0x` + hex + `)+)`
	)
	return &Dialect{Name: "seastar", Traits: model.Traits{FaultStep: 1}, Position: model.ReturnOrAdjusted, Announced: true, rules: []rule{
		{hint: "Backtrace: |, at: ", pattern: `(?:Backtrace:|\[shard .*, at:) +` + list + `(?: \(BuildId: \w+\))?$`, each: entry},
		{hint: " on shard ", pattern: `(?<crash>Segmentation fault|Aborting) on shard \d+`, do: giveSignal},
		{pattern: `^\s+` + entry + `$`},
		// journald drops the indentation.
		{pattern: beforeAnyAddress + entry + `$`, above: `(?:Backtrace:|[\s+]0x` + hex + `|^0x` + hex + `)$`},
	}}
}
