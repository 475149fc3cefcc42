package dwarf

// These helpers write DWARF by hand. They and the tests take every number from
// the DWARF 5 standard or from debug/dwarf, and none from const.go.

import (
	std "debug/dwarf"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

func cat(parts ...[]byte) []byte { return slices.Concat(parts...) }
func u8(n ...byte) []byte        { return n }
func u16(n uint16) []byte        { return binary.LittleEndian.AppendUint16(nil, n) }
func u32(n uint32) []byte        { return binary.LittleEndian.AppendUint32(nil, n) }
func u64(n uint64) []byte        { return binary.LittleEndian.AppendUint64(nil, n) }
func uleb(n uint64) []byte       { return binary.AppendUvarint(nil, n) }
func str(s string) []byte        { return append([]byte(s), 0) }

// sized puts a 32-bit length before the parts.
func sized(parts ...[]byte) []byte {
	data := cat(parts...)
	return cat(u32(uint32(len(data))), data)
}

// An attr is an attribute of a node.
type attr struct {
	name   std.Attr
	form   form
	data   []byte
	target string // the label of a node, whose offset is the data
}

func named(name string) attr   { return attr{name: std.AttrName, form: 0x08, data: str(name)} }
func linkage(name string) attr { return attr{name: std.AttrLinkageName, form: 0x08, data: str(name)} }

func number(name std.Attr, n uint64) attr { return attr{name: name, form: 0x0f, data: uleb(n)} }
func offset(name std.Attr, n uint32) attr { return attr{name: name, form: 0x17, data: u32(n)} }
func address(name std.Attr, a uint64) attr {
	return attr{name: name, form: 0x01, data: u64(a)}
}

// refer links to a node of the same unit (DW_FORM_ref4).
func refer(name std.Attr, label string) attr { return attr{name: name, form: 0x13, target: label} }

// A node is a debugging information entry.
type node struct {
	tag      std.Tag
	label    string
	attrs    []attr
	children []node
	raw      []byte // written in place of all the above
}

func die(tag std.Tag, attrs ...attr) node { return node{tag: tag, attrs: attrs} }

func (n node) as(label string) node {
	n.label = label
	return n
}

func (n node) with(attrs ...attr) node {
	n.attrs = slices.Concat(n.attrs, attrs)
	return n
}

func (n node) holding(children ...node) node {
	n.children = children
	return n
}

func (n node) covering(start, end uint64) node {
	return n.with(address(std.AttrLowpc, start), number(std.AttrHighpc, end-start))
}

func subprogram(attrs ...attr) node { return die(std.TagSubprogram, attrs...) }

// call is an inlined call of the labelled function, made from a line of a.c.
func call(label string, line uint64) node {
	return die(std.TagInlinedSubroutine, refer(std.AttrAbstractOrigin, label), number(std.AttrCallFile, 1), number(std.AttrCallLine, line))
}

const (
	languageC   = 0x0c
	languageCXX = 0x04
)

// root is a unit that covers all of liveCode, with the first line table.
func root(language uint64, children ...node) node {
	unit := die(std.TagCompileUnit, number(std.AttrLanguage, language), offset(std.AttrStmtList, 0))
	return unit.covering(0x1000, 0x2000).holding(children...)
}

// A writer lays out DWARF 4 units, and gives each node an abbreviation of its own.
type writer struct {
	info, abbrev []byte
	codes        uint64
	unitStart    int
	labels       map[string]int // offsets in info
}

func writeUnits(roots ...node) (info, abbrev []byte) {
	labels := map[string]int{}
	var w writer
	for range 2 { // the first pass only finds the labels
		w = writer{labels: labels}
		for _, root := range roots {
			w.unitStart = len(w.info)
			w.info = cat(w.info, u32(0), u16(4), u32(0), u8(8))
			w.write(root)
			copy(w.info[w.unitStart:], u32(uint32(len(w.info)-w.unitStart-4)))
		}
	}
	return w.info, append(w.abbrev, 0)
}

func (w *writer) write(n node) {
	if n.raw != nil {
		w.info = append(w.info, n.raw...)
		return
	}
	w.codes++
	w.labels[n.label] = len(w.info)
	w.info = append(w.info, uleb(w.codes)...)
	w.abbrev = append(w.abbrev, cat(uleb(w.codes), uleb(uint64(n.tag)), u8(byte(min(len(n.children), 1))))...)
	for _, a := range n.attrs {
		w.abbrev = append(w.abbrev, cat(uleb(uint64(a.name)), uleb(uint64(a.form)))...)
		w.info = append(w.info, w.dataOf(a)...)
	}
	w.abbrev = append(w.abbrev, 0, 0)
	for _, child := range n.children {
		w.write(child)
	}
	if len(n.children) > 0 {
		w.info = append(w.info, 0)
	}
}

func (w *writer) dataOf(a attr) []byte {
	switch {
	case a.target == "":
		return a.data
	case a.form == 0x10: // DW_FORM_ref_addr
		return u32(uint32(w.labels[a.target]))
	}
	return u32(uint32(w.labels[a.target] - w.unitStart))
}

// Opcodes of a line program (6.2.5).
func setAddress(a uint64) []byte { return cat(u8(0, 9, 2), u64(a)) }
func endSequence() []byte        { return u8(0, 1, 1) }
func copyRow() []byte            { return u8(1) }
func advancePC(n uint64) []byte  { return cat(u8(2), uleb(n)) }

// advanceLine takes a step from -64 to 63.
func advanceLine(n int8) []byte { return u8(3, byte(n)&0x7f) }

// sequence gives one line to all of a range.
func sequence(start, end uint64, line int8) []byte {
	return cat(setAddress(start), advanceLine(line-1), copyRow(), advancePC(end-start), endSequence())
}

// A lineHeader is what a line table says before its program.
type lineHeader struct {
	version        uint16
	minInstruction byte
	paths          []byte
}

func plainHeader() lineHeader {
	return lineHeader{4, 1, cat(u8(0), str("a.c"), u8(0, 0, 0), str("b.h"), u8(0, 0, 0), u8(0))}
}

// table has the line_base of -3 and line_range of 12 of the standard's example
// in D.5.2. Its opcode_base is 14: opcode 13 is a vendor's, with two operands.
func (h lineHeader) table(program ...[]byte) []byte {
	var sizes, operations []byte
	if h.version >= 5 {
		sizes = u8(8, 0)
	}
	if h.version >= 4 {
		operations = u8(1)
	}
	operandCounts := u8(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 2)
	header := sized(u8(h.minInstruction), operations, u8(1, 0xfd, 12, 14), operandCounts, h.paths)
	return sized(u16(h.version), sizes, header, cat(program...))
}

func plain(name string, parts ...[]byte) section.Section { return section.Plain(name, cat(parts...)) }

// sectionsWith holds the units, and a line table that puts all code at a.c:7.
func sectionsWith(roots ...node) *Sections {
	info, abbrev := writeUnits(roots...)
	return &Sections{
		Info:   plain(".debug_info", info),
		Abbrev: plain(".debug_abbrev", abbrev),
		Line:   plain(".debug_line", plainHeader().table(sequence(0x1000, 0x2000, 7))),
	}
}

func liveCode() source.Ranges { return source.Ranges{{Start: 0x1000, End: 0x2000}} }

// otherFiles are the companions of a test's sections.
type otherFiles struct {
	supplement *Sections
	splits     []*Sections
}

func (o otherFiles) Supplement() (*Sections, error) {
	if o.supplement == nil {
		return nil, ErrMissing
	}
	return o.supplement, nil
}

func (o otherFiles) Split(_, _ string) iter.Seq[*Sections] { return slices.Values(o.splits) }

func open(s *Sections, text source.Ranges, others otherFiles) *Data {
	return New(s, Text{Ranges: text}, others, cache.In(""))
}

// answers holds a chain for each address, as spell writes it.
type answers map[source.Address]string

// spell writes a chain as "inner a.c:7 < outer a.c:9".
func spell(q source.Query) string {
	var chain []string
	for _, at := range q.Chain {
		text := at.Function
		if at.Line != 0 {
			text += fmt.Sprintf(" %s:%d", at.File, at.Line)
		}
		if at.Column != 0 {
			text += fmt.Sprintf(":%d", at.Column)
		}
		chain = append(chain, strings.TrimSpace(text))
	}
	text := strings.Join(chain, " < ")
	if q.Plain {
		text += " (plain)"
	}
	if q.Damaged {
		text += " (damaged)"
	}
	return strings.TrimSpace(text)
}

// check asks for the wanted addresses often enough that units get their
// outlines. wantErr is part of the error's text, or empty for no error.
func check(t *testing.T, d *Data, want answers, wantErr string) {
	t.Helper()
	for pass := range 4 {
		var queries []source.Query
		for _, a := range slices.Sorted(maps.Keys(want)) {
			queries = append(queries, source.Query{Address: a})
		}
		checkError(t, d.Answer(queries), wantErr)
		got := answers{}
		for _, q := range queries {
			got[q.Address] = spell(q)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("pass %d (-want +got):\n%s", pass, diff)
		}
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}
