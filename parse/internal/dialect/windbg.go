package dialect

import (
	"bytes"

	"btfilt/parse/internal/model"
)

const (
	// debuggerNumber is an address as Windows' debuggers print it.
	debuggerNumber = "[0-9a-f]{8}(?:`?[0-9a-f]{8})?"
	// debuggerPlace is how their engine names code, for std::stacktrace too.
	debuggerPlace = `(?<object>\w[\w.-]*)(?:\+0x{base}|!(?<symbol>\S.*?)(?:\+0x{symoffset})?)`
)

// winDbg is WinDbg, cdb and kd: the k commands, !analyze and lm. A row's columns
// are the stack, its caller's address and perhaps arguments.
//
//	01 00000000`0011fd10 00007ffb`51c21065     cart+0x102d
//	0019fe60 00d710f4 00000000 00000001 0019fe80 cart!validate+0x15 (FPO: [0,0,4])
func winDbg() *Dialect {
	const (
		columns = `(?:^|\s)` + debuggerNumber + ` ` + debuggerNumber + `(?: +:)?(?: +` + debuggerNumber + `){0,4}(?: :)? +`
		inlined = `\(Inline(?: Function)?\) -{8}[-` + "`" + ` :]* `
		source  = `(?: \((?:FPO|CONV|TrapFrame)[^()]*\))*(?: \[(?<file>.+) @ {line}\])?$`
		// kp adds the arguments, and puts the offset after them.
		called = `(?<object>\w[\w.-]*)!(?<symbol>[^\s(]+)\(.*\)(?:\+0x{symoffset})?`
		row    = columns + `(?:` + called + `|` + debuggerPlace + `|0x(?<address>[0-9a-f` + "`" + `]{1,17}))` + source
		span   = `(?<start>` + debuggerNumber + `) (?<end>` + debuggerNumber + `)   `
		event  = `(?:\(\w+\.\w+\): |^)(?<title>[A-Z][\w +/-]* - code ` + hexCode + `) `
	)
	return &Dialect{Name: "windbg", Traits: model.Traits{WindowsModules: true}, FirstExact: true, ManyStacks: true, Window: 12, rules: []rule{
		{hint: "+0x", also: '`', pattern: row, do: addDebuggerFrame},
		{hint: "+0x", also: '!', pattern: row, do: addDebuggerFrame},
		{pattern: row, do: addDebuggerFrame},
		{hint: "(Inline", pattern: inlined + `(?<object>\w[\w.-]*)!(?<symbol>\S.*?)(?:\+0x` + hex + `)?` + source, do: addInlinedRow},
		{hint: " RetAddr|STACK_TEXT:", pattern: `(?:Child-SP|ChildEBP) +RetAddr|STACK_TEXT:$`, do: endStack},
		{hint: " Suspend: ", pattern: `^ *(?<doubt>[.#])? *\d+ +Id: \w+\.\w+ Suspend: `, do: announceDebuggedThread},
		// Where it has stopped, above the disassembly.
		{pattern: `^` + debuggerPlace + `(?: \[inlined in .*\])?:$`, do: quoteFrame},

		{hint: " - code ", pattern: event + `\(first chance\)`, do: mentionFirstChance},
		{hint: " - code ", pattern: event + `\((?:!!! second|first/second) chance`, do: giveSignal, crash: otherException},
		{hint: "ExceptionCode: ", pattern: `ExceptionCode: ` + hexCode + `(?: \(.*\))?$`, do: restateException, crash: otherException},

		{hint: "ModLoad: ", pattern: `ModLoad: ` + span + `{object}$`, do: declareMapping(model.BaseRelative)},
		{hint: "Executable search path is", pattern: `Executable search path is:`, do: forgetMappings},
		{hint: "  module name", pattern: `start +end +module name$`, do: ignore},
		{pattern: `(?:^|\s)` + span + `(?<object>\w[\w.-]*)(?: +[A-Z#]? *\(.*)?$`, do: addMapRow(model.BaseRelative)},
	}}
}

// addDebuggerFrame takes the frame's address from the row of its callee.
func addDebuggerFrame(m *match) {
	f := &m.yieldFrame(Frame).Frame
	const maxRowsBetween = 16
	for _, line := range m.linesAbove(maxRowsBetween) {
		if bytes.Contains(line, []byte("(Inline")) || bytes.Contains(line, []byte("WARNING: ")) {
			continue
		}
		var callee match
		if !f.HasAddress && callee.find(returnColumn, line) {
			address := callee.hex(fAddress)
			isSame := f.Kind != model.BaseRelative || model.SamePlaceInPage(address, uint64(f.Offset))
			if address != 0 && isSame {
				f.Address, f.HasAddress = model.Address(address), true
			}
		}
		return
	}
}

var returnColumn = lazy(`(?:^|\s)` + debuggerNumber + ` (?<address>` + debuggerNumber + `) .*[!+x]`)

// addInlinedRow is for a function that has no address, but its caller's.
func addInlinedRow(m *match) { m.yieldFrame(Frame).Frame.Position = model.Exact }

// announceDebuggedThread is for a heading of "~*k", which marks the thread at fault.
func announceDebuggedThread(m *match) {
	if m.has(fDoubt) {
		announceStack(m)
		return
	}
	announceBystander(m)
}

// mentionFirstChance is for an exception that the program may yet handle. Every
// session starts with a breakpoint, and C++ programs throw all the time.
func mentionFirstChance(m *match) {
	crash := m.crash()
	if crash != "" && crash != "SIGTRAP" && crash != otherException {
		m.yieldHeading(Mention)
	}
}

// restateException is for the record that !analyze shows, far below the heading if there is one.
func restateException(m *match) { m.yieldHeading(Restatement) }

// msvcStacktrace is std::stacktrace in Microsoft's library:
//
//	1> cart+0x102D
//	2> C:\src\cart.cc(30): cart!cart::checkout+0x35
func msvcStacktrace() *Dialect {
	const (
		start = `(?:^|\s){index}> (?:(?<file>.+)\({line}\): )?(?<object>\w+)`
		frame = start + `(?:\+0x(?<base>[0-9A-F]{4,8})|!(?<symbol>\S.*?)(?:\+0x(?<symoffset>[0-9A-F]{1,8}))?)$`
	)
	return &Dialect{Name: "msvc-stacktrace", Traits: model.Traits{WindowsModules: true}, rules: []rule{
		{hint: "+0x", also: '>', pattern: frame},
		{pattern: frame},
	}}
}
