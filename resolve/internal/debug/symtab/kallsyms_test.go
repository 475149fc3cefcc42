package symtab

import (
	"iter"
	"testing"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// A listing is a symbol table in which an end of zero stands for a label.
type listing []struct {
	name       string
	start, end source.Address
}

func (l listing) Len() int { return len(l) }

func (l listing) Name(i image.NameIndex) []byte { return []byte(l[i].name) }

func (l listing) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for i, row := range l {
			s := image.Symbol{Range: source.Range{Start: row.start, End: row.end}, Name: image.NameIndex(i), Sized: row.end != 0}
			if !yield(s) {
				return
			}
		}
	}
}

func TestSpanOf(t *testing.T) {
	table := New([]image.SymbolTable{listing{
		{"padded", 0x00, 0x15}, {"entry", 0x20, 0x60}, {"label", 0x30, 0}, {"far", 0x60, 0x70}, {"__far_veneer", 0x70, 0x80},
		{"last", 0x80, 0x95}, {"init", 0xa0, 0xb0},
	}}, true)
	sections := source.Ranges{{Start: 0, End: 0x95}, {Start: 0xa0, End: 0xb0}}
	for _, c := range []struct {
		why, function string
		end           source.Address
		want          Span
	}{
		{"with its padding", "padded", 0x20, ExactSpan},
		{"without it", "padded", 0x15, PossibleSpan},
		{"with some of it", "padded", 0x18, WrongSpan},
		{"too short", "padded", 0x10, WrongSpan},
		{"with the next function", "padded", 0x60, WrongSpan},
		{"up to a label inside", "entry", 0x30, ExactSpan},
		{"with a linker's stub", "far", 0x80, ExactSpan},
		{"with the rest of its page", "last", 0x1000, PossibleSpan},
		{"last, and too short", "last", 0x90, WrongSpan},
	} {
		if got := table.SpanOf(table.Named(c.function)[0], c.end, sections); got != c.want {
			t.Errorf("%s: got span %d, want %d", c.why, got, c.want)
		}
	}
}
