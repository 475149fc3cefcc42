package dwarf

import (
	"slices"

	"btfilt/resolve/internal/source"
)

// A row is the position of an address.
type row struct {
	position
	distance uint32 // 1 more than its sequence's from the function's declaration; 0 if not found
}

// A rowFinder fills in the row of each sorted address.
//
// When a linker folds identical functions, several sequences cover an address.
// The one that starts nearest to declLine(i), where the function chosen for that
// address is declared, is that function's.
type rowFinder struct {
	table     *lineTable
	text      Text
	addresses []source.Address
	rows      []row
	declLine  func(i int) uint32

	next int // the address that the program is to reach
	sure int // how many rows cannot be bettered
}

// find runs as little of the program as it can. Known is nil unless the table has an outline.
func (f *rowFinder) find(known *pieces, g *group) error {
	if known != nil {
		return f.inPieces(known.holding(f.addresses))
	}
	// With more addresses than that, nearly every sequence is needed.
	const bytesPerAddress = 4 << 10
	if count := uint64(len(f.addresses)); count <= min(maxSought, f.table.size/bytesPerAddress) {
		err := f.inPieces(f.table.sequencesOf(g.ranges()))
		if err == nil && !slices.Contains(f.rows, row{}) {
			return nil
		}
		clear(f.rows)
		f.sure = 0
	}
	return f.inAll()
}

func (f *rowFinder) inAll() error {
	return f.table.run(nil, f.text, f.begin, func(s stretch) (source.Address, bool) {
		next := f.visit(&s)
		return next, f.sure < len(f.rows)
	})
}

// inPieces takes them in the program's order.
func (f *rowFinder) inPieces(pieces []stretch) error {
	var reached uint64
	for i := range pieces {
		piece := &pieces[i]
		if piece.resume < reached {
			continue
		}
		err := f.table.run(piece, f.text, f.begin, func(s stretch) (source.Address, bool) {
			reached = s.resume
			next := f.visit(&s)
			return next, next < piece.End
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *rowFinder) wanted() source.Address {
	if f.next == len(f.addresses) {
		return nowhere
	}
	return f.addresses[f.next]
}

func (f *rowFinder) begin(start source.Address) source.Address {
	f.next, _ = slices.BinarySearch(f.addresses, start)
	return f.wanted()
}

// visit returns the first address past the stretch.
func (f *rowFinder) visit(s *stretch) source.Address {
	for ; f.wanted() < s.End; f.next++ {
		distance := uint32(1)
		if declared := f.declLine(f.next); declared != 0 {
			distance += max(s.firstLine, declared) - min(s.firstLine, declared)
		}
		if r := &f.rows[f.next]; r.distance == 0 || distance < r.distance {
			*r = row{s.position, distance}
			if distance == 1 {
				f.sure++
			}
		}
	}
	return f.wanted()
}
