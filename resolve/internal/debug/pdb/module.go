package pdb

import (
	"iter"
	"slices"

	"btfilt/resolve/internal/msf"
)

// A module is what the linker kept of one object file's debug info. Its stream
// holds symbol records, lines in an obsolete form, and subsections.
type module struct {
	name                                   []byte
	stream                                 msf.Number
	symbolsSize, obsoleteSize, subsections uint32
}

func (f *File) readModules(list msf.Stream) error {
	const maxModules = 1 << 16 // a contribution can name no more
	c := view(list, 0, list.Size(), nil)
	for c.more() && len(f.modules) < maxModules {
		before := len(c.rest)
		c.skip(34) // its first contribution, and flags
		m := module{stream: c.stream(), symbolsSize: c.u32(), obsoleteSize: c.u32(), subsections: c.u32()}
		c.skip(16) // about its source files
		m.name = c.text()
		c.text() // its library
		c.skip(padding(uint32(before - len(c.rest))))
		f.modules = append(f.modules, m)
	}
	if c.failed {
		return damaged("list of modules")
	}
	return nil
}

// HasLines is false for a PDB that was stripped, or whose code was compiled without debug info.
func (f *File) HasLines() bool {
	return slices.ContainsFunc(f.modules, func(m module) bool { return m.subsections > 0 })
}

// The kinds of symbol record.
const (
	symThunk         kind = 0x1102
	symPublic        kind = 0x110e
	symLocalProc     kind = 0x110f
	symGlobalProc    kind = 0x1110
	symSeparatedCode kind = 0x1132
	symEnvironment   kind = 0x113d
	symLocalProcID   kind = 0x1146
	symGlobalProcID  kind = 0x1147
	symInlineSite    kind = 0x114d
	symInlineSiteEnd kind = 0x114e
	symInlineSite2   kind = 0x115d
)

func (k kind) isProcedure() bool {
	return k == symLocalProc || k == symGlobalProc || k == symLocalProcID || k == symGlobalProcID
}

// A symbol is a record that is nested in no other. Its body lasts until the next one is read.
type symbol struct {
	kind kind
	body cursor
	// nested is what lies between the record and its end.
	nested msf.Stream
}

// symbolsOf yields a module's outermost records, without touching what is nested
// in them. If damage stops it, the last one's body has failed.
func (f *File) symbolsOf(m *module, spare *msf.Buffer) iter.Seq[symbol] {
	const signatureSize = 4
	return func(yield func(symbol) bool) {
		stream := f.streams.Stream(m.stream)
		for offset := uint32(signatureSize); offset < m.symbolsSize; {
			var s symbol
			s.kind, s.body = record(stream, offset, spare)
			offset += recordHead + uint32(len(s.body.rest))
			if s.kind.isProcedure() || s.kind == symSeparatedCode || s.kind == symThunk {
				s.body.u32() // parent
				end := s.body.u32()
				nested, ok := stream.Part(offset, end-offset)
				if !ok {
					s.body.fail()
				}
				s.nested, offset = nested, end
			}
			if !yield(s) || s.body.failed {
				return
			}
		}
	}
}

// procedure reads the rest of a function's record.
func (f *File) procedure(c *cursor) (code Span, name []byte) {
	c.u32() // next
	size := c.u32()
	c.skip(12) // the ends of its prologue and body, and its type
	start := c.place()
	c.u8() // flags
	return f.spanAt(start, size), c.text()
}

// separatedCode reads the rest of the record of a function's cold part.
func (f *File) separatedCode(c *cursor) (code Span, parent RVA) {
	size := c.u32()
	c.u32() // flags
	var start, parentStart place
	start.offset, parentStart.offset = c.u32(), c.u32()
	start.section, parentStart.section = c.u16(), c.u16()
	return f.spanAt(start, size), f.spanAt(parentStart, 0).Start
}

// The kinds of subsection.
const (
	subLines    = 0xf2
	subFiles    = 0xf4
	subInlinees = 0xf6
	subImports  = 0xf7
	subExports  = 0xf8
)

// eachSubsection visits a module's subsections in order.
func (f *File) eachSubsection(m *module, visit func(kind uint32, contents msf.Stream)) error {
	const headSize = 8
	if m.subsections == 0 {
		return nil
	}
	all, ok := f.streams.Stream(m.stream).Part(m.symbolsSize+m.obsoleteSize, m.subsections)
	for offset := uint32(0); ok && offset < all.Size(); {
		c := view(all, offset, headSize, nil)
		kind, size := c.u32(), c.u32()
		contents, whole := all.Part(offset+headSize, size)
		ok = whole && !c.failed
		if ok {
			visit(kind, contents)
		}
		offset += headSize + size + padding(size)
	}
	if !ok {
		return damaged("line tables")
	}
	return nil
}
