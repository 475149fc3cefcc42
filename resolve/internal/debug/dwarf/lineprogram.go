package dwarf

import (
	"slices"

	"btfilt/resolve/internal/source"
)

// Opcodes of the line program.
const (
	opExtended       = 0
	opCopy           = 1
	opAdvancePC      = 2
	opAdvanceLine    = 3
	opSetFile        = 4
	opSetColumn      = 5
	opNegateStmt     = 6
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	opEndSequence      = 1 // extended
	opSetAddress       = 2 // extended
	opSetDiscriminator = 4 // extended
)

const nowhere = ^source.Address(0)

// A stretch is the code from one row of a line table to the next.
type stretch struct {
	source.Range
	position
	firstLine uint32 // of its sequence
	resume    uint64 // offset of the opcode after its row
}

// A row is the position of an address.
type row struct {
	position
	distance uint32 // 1 more than its sequence's from the function's declaration; 0 if not found
}

// find fills in the row of each sorted address. If the table's pieces are known, it
// reads only those that it needs.
//
// When a linker folds identical functions, several sequences cover an address.
// The one that starts nearest to declLine(i), where the function chosen for that
// address is declared, is that function's.
func (t *lineTable) find(text Text, pieces *pieces, addresses []source.Address, rows []row, declLine func(i int) uint32) error {
	next := 0
	unsure := len(addresses)
	wanted := func() source.Address {
		if next == len(addresses) {
			return nowhere
		}
		return addresses[next]
	}
	begin := func(start source.Address) source.Address {
		next, _ = slices.BinarySearch(addresses, start)
		return wanted()
	}
	visit := func(s stretch) (source.Address, bool) {
		for ; wanted() < s.End; next++ {
			distance := uint32(1)
			if declared := declLine(next); declared != 0 {
				distance += max(s.firstLine, declared) - min(s.firstLine, declared)
			}
			if r := &rows[next]; r.distance == 0 || distance < r.distance {
				*r = row{s.position, distance}
				if distance == 1 {
					unsure--
				}
			}
		}
		return wanted(), unsure > 0
	}
	if pieces == nil {
		return t.run(nil, text, begin, visit)
	}
	for _, i := range pieces.index.holding(addresses) {
		piece := &pieces.all[i]
		err := t.run(piece, text, begin, func(s stretch) (source.Address, bool) {
			next, _ := visit(s)
			return next, next < piece.End
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pieces returns the code that the table covers, as stretches that are each a
// short run of the program.
func (t *lineTable) pieces(text Text) (pieces []stretch, err error) {
	const programBytes = 1024
	everything := func(start source.Address) source.Address { return start }
	err = t.run(nil, text, everything, func(s stretch) (source.Address, bool) {
		if last := len(pieces) - 1; last >= 0 && pieces[last].End == s.Start && s.resume-pieces[last].resume < programBytes {
			pieces[last].End = s.End
		} else {
			pieces = append(pieces, s)
		}
		return s.End, true
	})
	return pieces, err
}

// run executes the line program from its start, or from a stretch that an
// earlier run found. It calls visit for each stretch that holds an
// address of interest. The first of those in a sequence comes from begin, and each
// further one from visit, which also says whether to go on at all. Sequences that
// start outside text were discarded by the linker.
func (t *lineTable) run(from *stretch, text Text, begin func(source.Address) source.Address, visit func(stretch) (source.Address, bool)) error {
	c := t.cursor()
	c.seek(t.program)
	steps := &t.steps
	var (
		address source.Address
		at      = position{file: 1, line: 1}
		last    stretch // starts at the previous row
		next    source.Address
		started bool
	)
	if from != nil {
		c.seek(from.resume)
		address = from.Start
		at = from.position
		at.discriminator = 0
		last = *from
		next = begin(from.Start)
		started = true
	}
	for !c.done() {
		op := c.byte()
		ends := false
		switch {
		case op >= t.opcodeBase:
			address += source.Address(steps[op].address)
			at.line += uint32(steps[op].line)
		case op == opCopy:
		case op == opSetColumn:
			at.column = uint32(c.uleb())
			continue
		case op == opNegateStmt:
			continue
		case op == opAdvanceLine:
			at.line += uint32(c.sleb())
			continue
		case op == opSetFile:
			at.file = uint32(c.uleb())
			continue
		case op == opConstAddPC:
			address += source.Address(steps[255].address)
			continue
		case op == opAdvancePC:
			address += source.Address(c.uleb() * uint64(t.minInstruction))
			continue
		case op == opFixedAdvancePC:
			address += source.Address(c.uint(2))
			continue
		case op == opExtended:
			ends = runExtended(&c, &address, &at)
			if !ends {
				continue
			}
		default:
			for range t.operandCounts[op-1] {
				c.uleb()
			}
			continue
		}

		// The opcode made a row.
		switch {
		case !started:
			started = true
			last.firstLine = at.line
			next = nowhere
			if text.Contains(address) {
				next = begin(address)
			}
		case address > next:
			last.End = address
			var more bool
			next, more = visit(last)
			if !more {
				return nil
			}
		}
		last.Start = address
		last.position = at
		last.resume = c.offset()
		at.discriminator = 0
		if ends {
			address = 0
			at = position{file: 1, line: 1}
			started = false
		}
	}
	return damage(&t.unit.Line, t.offset, c.err)
}

// runExtended executes an extended opcode and reports whether it ends a sequence.
func runExtended(c *cursor, address *source.Address, at *position) bool {
	length := c.uleb()
	if length == 0 {
		return false
	}
	op := c.byte()
	switch {
	case op == opSetAddress && length <= 9:
		*address = source.Address(c.uint(uint8(length - 1)))
	case op == opSetDiscriminator:
		end := c.offset() + length - 1
		at.discriminator = uint32(c.uleb())
		c.seek(max(end, c.offset()))
	default:
		c.skip(length - 1)
	}
	return op == opEndSequence
}
