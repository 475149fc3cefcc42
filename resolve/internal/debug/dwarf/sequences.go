package dwarf

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"btfilt/resolve/internal/source"
)

// A line program has no index, and running it is most of the work on a few addresses.
// But it has a sequence for each section that was linked in, which starts by setting
// an address in one of the unit's ranges. Searching for that is ten times quicker.

const (
	// maxPrelude is the most bytes that can stand between the start of a sequence and its address.
	maxPrelude = 16
	// maxSought bounds the addresses, their ranges and their sequences.
	maxSought = 64
)

// sequencesOf returns, in order, the sequences that start in any of some ranges; gcc's
// cold code can have its first row some bytes in. It returns nil if it is unsure of any.
func (t *lineTable) sequencesOf(ranges []source.Range) (found []stretch) {
	if len(ranges) > maxSought {
		return nil
	}
	opening := []byte{opExtended, 1 + t.unit.addressSize, opSetAddress}
	for at := range t.search(opening) {
		c := t.cursor()
		c.seek(at + uint64(len(opening)))
		address := source.Address(c.uint(t.unit.addressSize))
		i := slices.IndexFunc(ranges, func(r source.Range) bool { return r.Contains(address) })
		if i < 0 {
			continue
		}
		start, isFirst := t.sequenceAround(at)
		switch {
		case len(found) == maxSought:
			return nil
		case isFirst:
			found = append(found, stretch{Range: source.Range{Start: address, End: ranges[i].End}, resume: start, isSequence: true})
		case !slices.ContainsFunc(found, func(s stretch) bool { return s.Contains(address) }):
			return nil // gas can set the address again, but only after the first time
		}
	}
	return found
}

// search yields the offsets of some bytes in the program, whether or not they are an opcode there.
func (t *lineTable) search(opening []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		c := t.cursor()
		for c.seek(t.program); c.slide(uint64(len(opening))); c.skip(uint64(len(c.data) - len(opening) + 1)) {
			// Its second byte is the rarest.
			for at := 1; ; at++ {
				n := bytes.IndexByte(c.data[at:], opening[1])
				if n < 0 {
					break
				}
				at += n
				if bytes.HasPrefix(c.data[at-1:], opening) && !yield(c.before+uint64(at-1)) {
					return
				}
			}
		}
	}
}

// sequenceAround returns where a sequence starts, if nothing but a prelude lies between that and an offset.
func (t *lineTable) sequenceAround(offset uint64) (start uint64, found bool) {
	end := []byte{opExtended, 1, opEndSequence}
	from := max(t.program, offset-min(offset, maxPrelude+uint64(len(end))))
	before, err := t.unit.Line.Read(t.offset+from, offset-from)
	if at := bytes.LastIndex(before, end); at >= 0 {
		before = before[at+len(end):]
	} else if from > t.program {
		return 0, false
	}
	return offset - uint64(len(before)), err == nil && isPrelude(before)
}

// isPrelude reports whether opcodes only set a file, a column or a flag.
func isPrelude(ops []byte) bool {
	for len(ops) > 0 {
		operandSize := 0
		switch ops[0] {
		case opSetFile, opSetColumn:
			_, operandSize = binary.Uvarint(ops[1:])
			if operandSize <= 0 {
				return false
			}
		case opNegateStmt, opSetPrologueEnd:
		default:
			return false
		}
		ops = ops[1+operandSize:]
	}
	return true
}
