package dialect

import (
	"bytes"

	"btfilt/parse/internal/model"
)

const (
	// plusDecimal is the hint of a frame's distance, which Apple's tools give in decimal.
	plusDecimal = " + 0| + 1| + 2| + 3| + 4| + 5| + 6| + 7| + 8| + 9"
	uuid        = `[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}`

	// paddedNumber is a frame's, in the four columns that tell it from one in a prefix.
	paddedNumber = `(?:^|[\s"])(?:(?<index>\d)   |(?<index>\d\d)  |(?<index>\d{3}) )`
	appleImage   = `(?<object>[^\s:]+(?: [^\s:]+)*?)\s+0x(?<address>[0-9a-f]{8,16}|0)\s+`
	// appleRow is a frame up to its symbol.
	appleRow    = `(?:^\s*"?(?<index>\d{1,4})\s+|` + paddedNumber + `)` + appleImage
	appleSource = ` \((?:(?<file>[^():]+):(?<line>[1-9]\d{0,8})(?::{column})?|[^():]*:0)\)`
	appleEnd    = `(?: \[inlined\])?(?:\s+// .*|",?)?$`
	// addressList is all that a device prints of an exception's stack.
	addressList = `\((?<list>0x[0-9a-f]+(?: 0x[0-9a-f]+)+)\)$`
)

// apple is backtrace_symbols on Apple's systems:
//
//	3   shop                                0x0000000102a6442c main + 36
func apple() *Dialect {
	const place = `{symbol} \+ {decoffset}(?:` + appleSource + `)?` + appleEnd
	return &Dialect{Name: "apple", Traits: model.Traits{FramePointers: true}, rules: []rule{
		{hint: plusDecimal, also: 'x', pattern: paddedNumber + appleImage + place, do: addAppleFrame},
		// A paste can lose the padding, without which LLVM's lines look the same.
		{hint: plusDecimal, also: 'x', pattern: appleRow + place, do: addAppleFrame, fallback: true},
	}}
}

// nsException is an Objective-C exception that nothing caught. Its stack is
// in the lines of [apple], or on one line:
//
//	*** Terminating app due to uncaught exception 'NSRangeException', reason: 'no such item'
//	*** First throw call stack:
//	(0x18a5522ec 0x18a036158 0x102a68070)
func nsException() *Dialect {
	const process = `(?:\[{pid}:\w+\] )?`
	return &Dialect{Name: "nsexception", Extends: "apple", Traits: model.Traits{FramePointers: true}, rules: []rule{
		{hint: "Terminating app due", pattern: process + `(?:\*+ )?(?<title>Terminating app due to uncaught exception .*)`, do: giveReason, crash: "exception"},
		{hint: "First throw call stack", pattern: `First throw call stack:$`, do: keepWaiting},
		{hint: "of type NSException", pattern: `terminating (?:due to|with) uncaught exception of type NSException`, do: nestReason, crash: "exception"},
		{pattern: addressList, each: `0x{address}`},
	}}
}

func addAppleFrame(m *match) { m.yieldAppleFrame() }

func (m *match) yieldAppleFrame() *model.Frame {
	f := &m.yieldFrame(Frame).Frame
	if !f.HasSymbolOffset {
		return f
	}
	// Where there is no symbol, something that stands for the image takes its place.
	// A function can be named as its program is, but then hardly starts a page.
	distance := m.decimal(fDecimalOffset)
	isUUID := new(captures).find(onlyUUID, m.bytes(fSymbol))
	switch symbol := f.Symbol; {
	case symbol == "0x0" || symbol == "0":
		f.Kind = model.Absolute
	case !model.SamePlaceInPage(uint64(f.Address), distance):
		return f
	case isUUID:
		f.Kind, f.Offset, f.BuildID = model.BaseRelative, model.Offset(distance), m.uuid(fSymbol)
	case isNameOfImage(m.bytes(fSymbol), m.bytes(fObject)):
		f.Kind, f.Offset = model.BaseRelative, model.Offset(distance)
	default:
		return f
	}
	f.Symbol, f.SymbolOffset, f.HasSymbolOffset = "", 0, false
	for i := range f.Locations {
		f.Locations[i].Function = ""
	}
	return f
}

var onlyUUID = lazy(`^` + uuid + `$`)

// isNameOfImage recognises its load address, its header, and its name, which its own column may have cut short.
func isNameOfImage(symbol, object []byte) bool {
	const column = 35
	return bytes.HasPrefix(symbol, []byte("0x")) || bytes.HasSuffix(symbol, []byte("_mh_execute_header")) ||
		bytes.Equal(symbol, object) || len(object) >= column && bytes.HasPrefix(symbol, object)
}

// uuid spells one as a build ID. All zeros stand for none.
func (m *match) uuid(f field) string { return m.reader.buildIDOf(m.bytes(f)) }

func (r *Reader) buildIDOf(text []byte) string {
	if len(bytes.Trim(text, "0-")) == 0 {
		return ""
	}
	return r.intern(bytes.ToLower(bytes.ReplaceAll(text, []byte("-"), nil)))
}
