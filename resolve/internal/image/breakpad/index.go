package breakpad

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// An offset counts from the start of the image, as all of a file's addresses do.
type offset uint64

// A span is the offsets from start up to, but not including, end.
type span struct{ start, end offset }

func (s span) bounds() span { return s }

type spanned interface{ bounds() span }

func sortSpans[T spanned](all []T) {
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(a.bounds().start, b.bounds().start) })
}

// firstAfter returns the index of the first span that starts after at.
func firstAfter[T spanned](sorted []T, at offset) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].bounds().start > at })
}

// holding returns the last span to start by at, if it reaches that far.
func holding[T spanned](sorted []T, at offset) *T {
	i := firstAfter(sorted, at) - 1
	if i < 0 || at >= sorted[i].bounds().end {
		return nil
	}
	return &sorted[i]
}

// A symbol is a FUNC or PUBLIC record. Its name is at a position in the file.
type symbol struct {
	span
	name  int
	sized bool
}

// A numbered name is a FILE or INLINE_ORIGIN record.
type numbered struct {
	number int32
	name   int
}

// An index says where the records are that have names. The lines and inlined calls,
// which are most of a file, are only parsed for a function that is hit.
type index struct {
	functions, publics []symbol   // by address
	files, origins     []numbered // by number
	damage             error      // the first
}

func newIndex(data []byte) *index {
	x := &index{}
	for at := 0; at < len(data); {
		r, next := recordAt(data, at)
		if first := data[at]; first == 'F' || first == 'P' || first == 'I' {
			x.add(r, at)
		}
		at = next
	}
	byNumber := func(a, b numbered) int { return cmp.Compare(a.number, b.number) }
	slices.SortStableFunc(x.files, byNumber)
	slices.SortStableFunc(x.origins, byNumber)
	sortSpans(x.functions)
	sortSpans(x.publics)
	x.endPublics()
	return x
}

func (x *index) add(r record, at int) {
	end := at + len(r.rest)
	addName := func(names *[]numbered) {
		number := r.decimal()
		if !r.bad {
			*names = append(*names, numbered{number, end - len(r.rest)})
		}
	}
	addSymbol := func(symbols *[]symbol, code span, sized bool) {
		r.hex() // the size of its parameters
		if !r.bad && code.start < code.end {
			*symbols = append(*symbols, symbol{code, end - len(r.rest), sized})
		}
	}
	switch {
	case r.skip("FILE"):
		addName(&x.files)
	case r.skip("INLINE_ORIGIN"):
		addName(&x.origins)
	case r.skip("FUNC"):
		r.skip("m") // several functions were folded into it
		addSymbol(&x.functions, r.span(), true)
	case r.skip("PUBLIC"):
		r.skip("m")
		start := offset(min(r.hex(), maxImage))
		addSymbol(&x.publics, span{start, start + 1}, false)
	}
	if r.bad && x.damage == nil {
		x.damage = malformed(at)
	}
}

func malformed(at int) error { return fmt.Errorf("the record at byte %d is malformed", at) }

// endPublics ends each at the next record. The last keeps only its first byte,
// since data follows it: Breakpad itself names a variable "_fini + 0x2b2c".
func (x *index) endPublics() {
	for i := range x.publics {
		p := &x.publics[i]
		if function := holding(x.functions, p.start); function != nil {
			p.end = function.end
			continue
		}
		var ends []offset
		for _, symbols := range [...][]symbol{x.functions, x.publics} {
			if next := firstAfter(symbols, p.start); next < len(symbols) {
				ends = append(ends, symbols[next].start)
			}
		}
		if ends != nil {
			p.end = slices.Min(ends)
		}
	}
}

// nameOf returns "" for a number that no record has.
func (f *file) nameOf(names []numbered, number int32) string {
	i, found := slices.BinarySearchFunc(names, number, func(n numbered, number int32) int { return cmp.Compare(n.number, number) })
	if !found {
		return ""
	}
	return string(nameAt(f.data, names[i].name))
}

// A symbolTable implements [image.SymbolTable]. A name's index is its symbol's.
type symbolTable struct {
	file    *file
	symbols []symbol
}

func (t symbolTable) Len() int { return len(t.symbols) }

func (t symbolTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for i, s := range t.symbols {
			code := source.Range{Start: t.file.base + source.Address(s.start), End: t.file.base + source.Address(s.end)}
			isNamed := s.sized || len(t.Name(image.NameIndex(i))) > 0
			if isNamed && !yield(image.Symbol{Range: code, Name: image.NameIndex(i), Sized: s.sized}) {
				return
			}
		}
	}
}

func (t symbolTable) Name(i image.NameIndex) []byte { return nameAt(t.file.data, t.symbols[i].name) }
