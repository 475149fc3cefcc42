package dialect

import (
	"bytes"
	"slices"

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
		number  = `(?:^|\s)(?:(?<index>[0-9a-f]{2,4}) )?`
		columns = number + debuggerNumber + ` ` + debuggerNumber + `(?: +:)?(?: +` + debuggerNumber + `){0,4}(?: :)? +`
		inlined = number + `\((?<type>Inline)(?: Function)?\) -{8}[-` + "`" + ` :]* `
		source  = `(?: \((?:FPO|CONV|TrapFrame|Inline Function)[^()]*\))*(?: \[(?<file>.+) @ {line}\])?$`
		// kp adds the arguments, and puts the offset after them.
		called = `(?<object>\w[\w.-]*)!(?<symbol>[^\s(]+(?:\(\))?)\((?:void|.* = .*)\)(?:\+0x{symoffset})?`
		row    = columns + `(?:` + called + `|` + debuggerPlace + `|0x(?<address>[0-9a-f` + "`" + `]{1,17}))` + source
		span   = `(?<start>` + debuggerNumber + `) (?<end>` + debuggerNumber + `)   `
		event  = `(?:\(\w+\.\w+\): |^)(?<title>[A-Z][\w +/-]* - code ` + hexCode + `) `
	)
	return &Dialect{Name: "windbg", Traits: model.Traits{WindowsModules: true}, FirstExact: true, ManyStacks: true, Window: 12, rules: []rule{
		{hint: "+0x", also: '`', pattern: row, do: addRow},
		{hint: "+0x", also: '!', pattern: row, do: addRow},
		{pattern: row, do: addRow},
		{hint: "(Inline", pattern: inlined + `(?<object>\w[\w.-]*)!(?<symbol>\S.*?)(?:\+0x` + hex + `)?` + source, do: addRow},
		{hint: " RetAddr|STACK_TEXT:", pattern: `(?:Child-SP|ChildEBP) +RetAddr|STACK_TEXT:$`, do: endStack},
		{hint: " Suspend: ", pattern: `^ *(?<doubt>[.#])? *\d+ +Id: \w+\.\w+ Suspend: `, do: announceDebuggedThread},
		// Where it has stopped, above the disassembly.
		{pattern: `^` + debuggerPlace + `(?: \[inlined in .*\])?:$`, do: quoteFault},

		{hint: " - code ", pattern: event + `\(first chance\)`, do: mentionFirstChance},
		{hint: " - code ", pattern: event + `\((?:!!! second|first/second) chance`, do: giveSignal, crash: otherException},
		{hint: "ExceptionCode: ", pattern: `ExceptionCode: ` + hexCode + `(?: \(.*\))?$`, do: restateHeading, crash: otherException},

		{hint: "ModLoad: ", pattern: `ModLoad: ` + span + `{object}$`, do: declareMapping(model.BaseRelative)},
		{hint: "Executable search path is", pattern: `Executable search path is:`, do: forgetMappings},
		{hint: "  module name", pattern: `start +end +module name$`, do: ignore},
		{pattern: `(?:^|\s)` + span + `(?<object>\w[\w.-]*)(?: +[A-Z#]? *\(.*)?$`, do: addMapRow(model.BaseRelative)},
	}}
}

// addRow is for a row of a stack, whose number is hexadecimal.
func addRow(m *match) {
	e := m.yieldFrame(Frame)
	if m.has(fIndex) {
		e.Number = int(m.hex(fIndex))
	}
	if m.has(fType) { // it is inlined, and has no address
		return
	}
	f := &e.Frame
	implyOffset(f)
	callee, inlined := m.calleeRow()
	address := callee.hex(fAddress)
	switch {
	case !callee.has(fAddress) && inlined > 0 && e.Number <= inlined:
		f.Position = model.Exact // the rows above it have no address of their own
	case address == 0 || f.HasAddress:
	case f.Kind != model.BaseRelative || model.SamePlaceInPage(address, uint64(f.Offset)):
		f.Address, f.HasAddress = model.Address(address), true
	}
}

// implyOffset is for a name with no offset, which the engine leaves out if it is 0.
func implyOffset(f *model.Frame) {
	if f.Kind == model.NameOnly {
		f.Kind, f.HasSymbolOffset = model.SymbolRelative, true
	}
}

// calleeRow finds the row that holds this one's address, and counts the inlined functions between.
func (m *match) calleeRow() (callee match, inlined int) {
	const maxRowsBetween = 32
	for _, line := range m.linesAbove(maxRowsBetween) {
		switch {
		case bytes.Contains(line, []byte("(Inline Function) -")), bytes.Contains(line, []byte("(Inline) -")):
			inlined++
		case !bytes.Contains(line, []byte("WARNING: ")):
			callee.find(returnColumn, line)
			return callee, inlined
		}
	}
	return callee, inlined
}

// quoteFault is for the line that says where the program has stopped, which any breakpoint prints too.
func quoteFault(m *match) {
	const linesToHeading = 12
	isFatal := func(line []byte) bool { return bytes.Contains(line, []byte("second chance")) }
	if slices.ContainsFunc(m.linesAbove(linesToHeading), isFatal) {
		f := &m.yieldFrame(Excerpt).Frame
		f.Position = model.Exact
		implyOffset(f)
	}
}

var returnColumn = lazy(`(?:^|\s)` + debuggerNumber + ` (?<address>` + debuggerNumber + `) .*[!+x]`)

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

// msvcStacktrace is std::stacktrace in Microsoft's library:
//
//	1> cart+0x102D
//	2> C:\src\cart.cc(30): cart!cart::checkout+0x35
func msvcStacktrace() *Dialect {
	const (
		start = `(?:^|\s){index}> (?:(?<file>.+)\({line}\): )?(?<object>[A-Za-z_1-9]\w*)`
		frame = start + `(?:\+0x(?<base>[0-9A-F]{4,8})|!(?<symbol>\S.*?)(?:\+0x(?<symoffset>[0-9A-F]{1,8}))?)$`
	)
	return &Dialect{Name: "msvc-stacktrace", Traits: model.Traits{WindowsModules: true}, rules: []rule{
		{hint: "+0x", also: '>', pattern: frame},
		{pattern: frame},
	}}
}
