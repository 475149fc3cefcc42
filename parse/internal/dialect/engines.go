package dialect

import (
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
)

// unity is the game engine's log on Windows. It lists the modules above the stack,
// and does not say which exception it was.
//
//	C:\Shop\cart.dll:cart.dll (00007FFB51C20000), size: 16384 (result: 0), SymType: '-deferred-', PDB: ''
//	0x00007FFB51C2102D (cart) (function-name not available)
func unity() *Dialect {
	const (
		address = `(?:^|\s)0x(?<address>[0-9A-Fa-f]{8,16}) `
		frame   = address + `\((?<object>\w[\w .+-]*)\) (?:\[(?<file>.+):{line}\] )?(?:\(function-name not available\)|(?<symbol>[A-Za-z_?` + "`" + `].*))$`
	)
	return &Dialect{Name: "unity", Traits: model.Traits{WindowsModules: true}, FirstExact: true, Window: 6, rules: []rule{
		{hint: "Mono JIT Code)", pattern: address + `\(+Mono JIT Code\)`, do: passForeignFrame},
		{pattern: address + `\(\(<unknown>\)\)`, do: passForeignFrame},
		{hint: "(function-name not| (Unity) | (UnityPlayer) | (GameAssembly) ", pattern: frame},
		{pattern: frame},
		{hint: "ERROR: SymGet", pattern: `ERROR: SymGet\w+, GetLastError: `, do: keepWaiting},
		{hint: "Crash!!!", pattern: `(?:^|\s)(?<title>Crash!!!)$`, do: inOrder(forgetMappings, giveSignal), crash: roster.Died},
		{hint: " caused an ", pattern: `\S+ caused an [A-Z][\w ]+ \(0x` + hexCode + `\)`, do: giveSignal, crash: otherException},
		{hint: "), size: ", pattern: `(?<object>` + drive + `[^:]+):[^:]+ \({start}\), size: {count} \(result: `, do: declareMapping(model.BaseRelative)},
		{hint: "OUTPUTTING STACK TRACE|Stack Trace of Crashed", pattern: `= OUTPUTTING STACK TRACE =|Stack Trace of Crashed Thread`, do: inOrder(endStack, keepWaiting)},
		{hint: "Call Stack for Thread ", pattern: `Call Stack for Thread \d+`, do: announceBystander},
		{hint: "END OF STACKTRACE", pattern: `= END OF STACKTRACE =`, do: endStack},
	}}
}

// unreal is that engine's log on Windows, which has no load address:
//
//	[Callstack] 0x00007ffb51c2102d cart.dll!UnknownFunction []
//	[Callstack] 0x00007ff63a4d101b shop.exe!shop::Till::ring_up() [D:\src\shop.cc:16]
func unreal() *Dialect {
	const (
		frame  = `0x{address} (?<object>[^\s!]+)!(?:UnknownFunction|(?<symbol>.+?)(?:\(\))?) \[(?:(?<file>.+):{line})?\]$`
		source = ` \[File:(?<file>[^\]]+)\] \[Line: {line}\]`
	)
	return &Dialect{Name: "unreal", FirstExact: true, rules: []rule{
		{hint: ".dll!|.exe!|.DLL!|.EXE!", pattern: frame},
		{hint: "UnknownFunction []", pattern: `0x{address} UnknownFunction \[\]$`},
		{hint: "Unhandled Exception: ", pattern: `Unhandled Exception: (?:(?<exception>EXCEPTION_[A-Z_]+)|0x` + hexCode + `)`, do: giveSignal, crash: otherException},
		{hint: "] [Line: ", pattern: `(?<title>Assertion failed: .*?)` + source, do: restateHeading, crash: "assertion"},
	}}
}
