package parse

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unwrap"
)

// A field is a named part of a line. A pattern writes {name} for its usual
// shape, or (?<name>...) for another.
type field int

const (
	fIndex field = iota
	fAddress
	fFixed
	fELF
	fBase
	fFileOffset
	fSymbol
	fSymbolOffset
	fDecimalOffset
	fSymbolSize
	fObject
	fWord
	fBuildID
	fFile
	fLine
	fColumn
	fDoubt
	fList
	fTitle
	fCrash
	fPID
	fThread
	fParent
	fTime
	fCount
	fType
	fOtherType
	fStart
	fEnd
	fSize
	fPermissions
	fModule
	fSpeaker
	fieldCount
)

const (
	hex     = `[0-9a-fA-F]{1,16}`
	decimal = `\d{1,19}`
	digits  = "0123456789"
)

type fieldSyntax struct{ name, shape string }

func fields() [fieldCount]fieldSyntax {
	return [...]fieldSyntax{
		fIndex:         {"index", `\d{1,7}`},           // the frame's number
		fAddress:       {"address", hex},               // in the running process
		fFixed:         {"fixed", hex},                 // the same, in an object that was not relocated
		fELF:           {"elf", hex},                   // a link-time address
		fBase:          {"base", hex},                  // from the object's lowest mapping
		fFileOffset:    {"fileoffset", hex},            // from the start of the file
		fSymbol:        {"symbol", `.+?`},              // mangled or not
		fSymbolOffset:  {"symoffset", hex},             // from the symbol
		fDecimalOffset: {"decoffset", decimal},         // the same, in decimal
		fSymbolSize:    {"symsize", hex},               //
		fObject:        {"object", `.+?`},              // a path or base name
		fWord:          {"word", `\S+`},                // the last word of an object's name
		fBuildID:       {"buildid", `[0-9a-fA-F]{4,}`}, //
		fFile:          {"file", `\S+?`},               // where the log says the frame or crash is
		fLine:          {"line", `\d{1,9}`},
		fColumn:        {"column", `\d{1,9}`},
		fDoubt:         {"doubt", `\?`},
		fList:          {"list", `.+`},
		fTitle:         {"title", `.+`},
		fCrash:         {"crash", `SIG[A-Z]+`},
		fPID:           {"pid", `\d{1,9}`},
		fThread:        {"thread", `\d{1,9}`},
		fParent:        {"parent", `\d{1,9}`},
		fTime:          {"time", `\d{1,9}\.\d{6,9}`},
		fCount:         {"count", decimal},
		fType:          {"type", `\S+`},
		fOtherType:     {"othertype", `\S+`},
		fStart:         {"start", hex},
		fEnd:           {"end", hex},
		fSize:          {"size", hex},
		fPermissions:   {"permissions", `[-r][-w][-x][ps]`},
		fModule:        {"module", `\w+`},
		fSpeaker:       {"speaker", `\S+`},
	}
}

// place is a file and line, and perhaps a column.
const place = `{file}:{line}(?::{column})?`

func expandFields(expr string) string {
	for _, f := range fields() {
		if strings.Contains(expr, f.name) {
			expr = strings.ReplaceAll(expr, "{"+f.name+"}", "(?<"+f.name+">"+f.shape+")")
		}
	}
	return expr
}

func slotOf(name string) int {
	all := fields()
	slot := slices.IndexFunc(all[:], func(f fieldSyntax) bool { return f.name == name })
	if slot < 0 {
		panic(fmt.Sprintf("parse: no field is called %q", name))
	}
	return slot
}

// captures are the fields that a pattern found in some text.
type captures struct {
	text  []byte
	whole pattern.Span
	spans [fieldCount]pattern.Span
}

// find leaves c without fields if it fails, provided that it had none before.
func (c *captures) find(p lazyPattern, text []byte) (found bool) {
	c.text = text
	c.whole, found = p().Match(text, c.spans[:])
	return found
}

// A match is a line that a rule has recognised.
type match struct {
	captures
	above captures // of the line before, if the rule looks there
	rule  *compiledRule
	line  *unwrap.Line
	shift int // where in the line the matched text starts
}

func (m *match) has(f field) bool { return !m.spans[f].Empty() || !m.above.spans[f].Empty() }

func (m *match) bytes(f field) []byte {
	c := &m.captures
	if c.spans[f].Empty() {
		c = &m.above
	}
	return c.text[c.spans[f].Start:c.spans[f].End]
}

func (m *match) string(f field) string { return string(m.bytes(f)) }

// hex and decimal read fields whose shape has been checked, and give 0 for an absent one.
func (m *match) hex(f field) (n uint64) {
	for _, digit := range m.bytes(f) {
		n = n<<4 | uint64(digit&15+9*(digit>>6))
	}
	return n
}

func (m *match) decimal(f field) (n uint64) {
	for _, digit := range m.bytes(f) {
		n = n*10 + uint64(digit-'0')
	}
	return n
}

func (m *match) int(f field) int { return int(m.decimal(f)) }

// items yields each match of the rule's each pattern in the list field.
func (m *match) items() iter.Seq[*match] {
	return func(yield func(*match) bool) {
		list, item := m.spans[fList], match{rule: m.rule, line: m.line}
		for at := list.Start; item.find(m.rule.one, m.text[at:list.End]); item.captures = (captures{}) {
			if item.shift = m.shift + int(at); !yield(&item) {
				return
			}
			at += item.whole.End
		}
	}
}

func (m *match) location() Location {
	return Location{File: m.string(fFile), Line: m.int(fLine), Column: m.int(fColumn)}
}
