package pdb

import "iter"

// The operations of an inline site's annotations.
const (
	opEnd = iota
	opSetOffset
	opSetPart
	opStep
	opLength
	opSetFile
	opAddLines
	opLineEnd
	opRangeKind
	opColumnStart
	opColumnEndDelta
	opStepAndAddLines
	opLengthAndStep
	opColumnEnd
)

// A stretch is code of an inline site that comes from one line.
type stretch struct {
	code Span
	// lines counts from the start of the inlined function, whose file holds unless hasFile is set.
	lines   int32
	file    uint32
	hasFile bool
}

// from returns the stretch's position in a function that starts at a given one.
func (s stretch) from(start position) position {
	line := int64(start.line) + int64(s.lines)
	if start.line == 0 || line < 0 {
		return position{}
	}
	if s.hasFile {
		start.file = s.file
	}
	return position{file: start.file, line: uint32(line)}
}

// annotations is the state of the little program that lists a site's stretches.
type annotations struct {
	part   Span // of the outermost function
	offset uint32
	// next is what a stretch that began now would be. If isOpen is set, open began
	// at openedAt, and has no end yet.
	next, open stretch
	openedAt   uint32
	isOpen     bool
}

// step moves on and begins a stretch. It returns the one that this ends.
func (a *annotations) step(distance uint32) stretch {
	a.offset += distance
	ended := a.end(a.offset - a.openedAt)
	a.open, a.openedAt, a.isOpen = a.next, a.offset, true
	return ended
}

// end returns the open stretch with a size, or an empty one if none is open.
func (a *annotations) end(size uint32) stretch {
	if !a.isOpen || a.openedAt >= a.part.Size {
		return stretch{}
	}
	a.isOpen = false
	a.open.code = Span{a.part.Start + RVA(a.openedAt), min(size, a.part.Size-a.openedAt)}
	return a.open
}

// stretches runs the annotations at c, for a function that has the given parts.
func stretches(c *cursor, parts []Span) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		a := annotations{part: parts[0]}
		emit := func(s stretch) bool { return s.code.Size == 0 || yield(s) }
		for more := true; more && c.more(); {
			op := c.u8()
			if op == opEnd {
				return
			}
			n := c.compressed()
			switch op {
			case opSetOffset:
				a.offset = n
			case opSetPart:
				a = annotations{next: a.next}
				if uint64(n) < uint64(len(parts)) {
					a.part = parts[n]
				}
			case opStep:
				more = emit(a.step(n))
			case opLength:
				more = emit(a.end(n))
				a.offset += n
			case opSetFile:
				a.next.file, a.next.hasFile = n, true
			case opAddLines:
				a.next.lines += signed(n)
			case opStepAndAddLines:
				a.next.lines += signed(n >> 4)
				more = emit(a.step(n & 0xf))
			case opLengthAndStep:
				// Unlike opLength, this leaves the offset at the start of the stretch.
				more = emit(a.step(c.compressed())) && emit(a.end(n))
			case opLineEnd, opRangeKind, opColumnStart, opColumnEndDelta, opColumnEnd:
			default:
				c.fail()
			}
		}
	}
}

// compressed reads a big-endian number of one, two or four bytes.
func (c *cursor) compressed() uint32 {
	first := uint32(c.u8())
	switch {
	case first < 0x80:
		return first
	case first < 0xc0:
		return first&0x3f<<8 | uint32(c.u8())
	case first < 0xe0:
		return first&0x1f<<24 | uint32(c.u8())<<16 | uint32(c.u8())<<8 | uint32(c.u8())
	}
	c.fail()
	return 0
}

// signed takes the sign from the lowest bit.
func signed(n uint32) int32 {
	if n&1 != 0 {
		return -int32(n >> 1)
	}
	return int32(n >> 1)
}
