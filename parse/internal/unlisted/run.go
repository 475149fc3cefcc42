package unlisted

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/model"
)

// MaxRows is the longest run of rows that is taken as one trace.
const MaxRows = 1024

// A Stack is what a run of rows could be.
type Stack struct {
	// Readings each have a clue for every frame. They differ in which number of a row they take.
	Readings [][]model.Clue
	// Regular is set if the rows are numbered or alike, as no other lines of a report would be.
	Regular bool
	// Numbered is set if they are numbered.
	Numbered bool
	// Descending is set if the frames' numbers count down.
	Descending bool
}

// StackOf reads a run of rows, each with one frame or each with a list. It has no
// readings if they are plainly something else.
func (r *Reader) StackOf(rows []Row, lists bool) (stack Stack) {
	if lists {
		stack.Readings = [][]model.Clue{r.listed(rows)}
		if r.isSparse(&rows[0]) {
			return Stack{}
		}
		stack.Regular = len(stack.Readings[0]) >= 3
		if r.holdsPairs(&rows[0]) {
			stack.Readings = halves(stack.Readings[0])
		}
	} else {
		rows, stack = numbered(rows)
		t := r.tableOf(rows)
		stack.Readings = t.readings()
		stack.Regular = stack.Regular || t.isAlike()
		if t.isListing() {
			return Stack{}
		}
	}
	stack.Readings = slices.DeleteFunc(stack.Readings, isData)
	return stack
}

// FrameOf reads one row that stands among the frames of a dialect. Where it has an
// address, an offset beside that could count from anything, and is left out.
func (r *Reader) FrameOf(row *Row) model.Frame {
	t := r.tableOf([]Row{*row})
	e := &t.entries[0]
	f := t.clue(e, &e.items[0]).Frame
	// One row cannot show which plain words before its number are only the layout's.
	if f.Symbol != "" && !row.Named && !f.HasSymbolOffset && !bytes.Contains(row.Text[row.Start:], []byte(f.Symbol)) {
		f.Symbol = ""
	}
	if f.HasAddress && f.Object != "" {
		f.Kind, f.Offset = model.Absolute, 0
		f.SymbolOffset, f.HasSymbolOffset = 0, false
	}
	return f
}

// numbered drops what comes before the first of numbered rows, such as the fault's address.
func numbered(rows []Row) ([]Row, Stack) {
	first, steps, direction := -1, 0, 0
	for i := 1; i < len(rows); i++ {
		step := rows[i-1].Indexes.StepTo(rows[i].Indexes)
		if step == 0 {
			continue
		}
		if first < 0 {
			first = i - 1
		}
		steps++
		direction += step
	}
	if steps == 0 || 2*steps < len(rows)-1 {
		return rows, Stack{}
	}
	if !rows[0].Indexes.Any() {
		rows = rows[first:]
	}
	return rows, Stack{Regular: true, Numbered: true, Descending: direction < 0}
}

func (r *Reader) listed(rows []Row) (clues []model.Clue) {
	for i := range rows {
		r.Read(rows[i].Text)
		for _, it := range r.items {
			clue := it.clue(&rows[i])
			clue.Frame.Locations = nil
			if it.object == nil && it.wordBefore != nil {
				clue.Words = []string{string(it.wordBefore)}
			}
			clues = append(clues, clue)
		}
	}
	return clues
}

// isSparse recognises a paragraph with numbers in it.
func (r *Reader) isSparse(row *Row) bool {
	const wordsToItem = 6
	r.Read(row.Text)
	first, last := r.items[0].start, r.last().start
	words := 0
	for i := range r.tokens {
		if t := &r.tokens[i]; t.start > first && t.start < last && t.kind == word && !t.qualified {
			words++
		}
	}
	return words > wordsToItem*(len(r.items)-1)
}

// holdsPairs recognises a list such as "0x4011:0x3ffb1f40 0x4022:0x3ffb1f60".
func (r *Reader) holdsPairs(row *Row) bool {
	r.Read(row.Text)
	items := r.items
	return len(items) >= 4 && bytes.Equal(items[1].gap, items[3].gap) && !bytes.Equal(items[1].gap, items[2].gap) && items[1].isPlain() &&
		(len(items) == 4 || bytes.Equal(items[2].gap, items[4].gap))
}

// halves returns the first of each pair, and the second.
func halves(clues []model.Clue) [][]model.Clue {
	both := make([][]model.Clue, 2)
	for i, clue := range clues {
		both[i%2] = append(both[i%2], clue)
	}
	return both
}

func (it *item) clue(row *Row) model.Clue {
	f := model.Frame{
		Address: model.Address(it.address), HasAddress: it.hasAddress, Object: string(it.object),
		Site: row.Site, Annotated: row.Annotated, Locations: row.Locations,
	}
	if it.hasInFunction {
		f.Kind, f.Symbol = model.SymbolRelative, string(it.function)
		f.SymbolOffset, f.HasSymbolOffset = model.Size(it.inFunction), true
	}
	if it.hasOffset {
		f.Kind, f.Offset = model.ELFAddress, model.Offset(it.offset)
	}
	return model.Clue{Frame: f}
}

// isData recognises pointers to the heap and to functions, which are aligned as
// return addresses seldom all are, and one number said again and again.
func isData(clues []model.Clue) bool {
	var bits uint64
	distinct := map[uint64]bool{}
	for i := range clues {
		f := &clues[i].Frame
		n := uint64(f.Address) | uint64(f.Offset) | uint64(f.SymbolOffset)
		bits |= n
		distinct[n] = true
	}
	const manyFrames = 10
	return len(distinct) < 2 || bits%16 == 0 && len(distinct) > 2 || bits%8 == 0 && len(distinct) >= manyFrames
}
