package dwarf

import "btfilt/resolve/internal/source"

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
	opSetPrologueEnd = 10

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
	// isSequence is set if it stands for a whole sequence, which starts at resume.
	isSequence bool
}

// pieces returns the code that the table covers, as stretches that are each a
// short run of the program.
func (t *lineTable) pieces(text Text) (pieces []stretch, err error) {
	const programBytes, codeBytes = 512, 64
	isFirst := false // of its sequence
	begin := func(start source.Address) source.Address {
		isFirst = true
		return start
	}
	err = t.run(nil, text, begin, func(s stretch) (source.Address, bool) {
		last := len(pieces) - 1
		switch {
		case s.End <= s.Start && isFirst:
		case isFirst:
			pieces, isFirst = append(pieces, s), false
		case s.resume-pieces[last].resume < programBytes:
			pieces[last].End = max(pieces[last].End, s.End)
		default:
			pieces[last].End = max(pieces[last].End, s.Start)
			pieces = append(pieces, s)
		}
		return s.End + codeBytes, true
	})
	return pieces, err
}

// run executes the line program from its start, or from a stretch to the end of its
// sequence. It calls visit for each stretch that holds the next address of interest, and for
// a sequence's last if that address lies further on. A sequence's first such address comes
// from begin, and each further one from visit, which also says whether to go on at all.
// Sequences that start outside text were discarded by the linker.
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
	}
	if from != nil && !from.isSequence {
		address = from.Start
		at = from.position
		at.discriminator = 0
		last = *from
		next = begin(from.Start)
		started = true
	}
	for !c.done() {
		if started && at.discriminator == 0 {
			t.hurry(&c, &address, &at, &last, next)
		}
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
		case address > next, ends && next != nowhere:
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
		if ends && from != nil {
			break
		}
		if ends {
			address = 0
			at = position{file: 1, line: 1}
			started = false
		}
	}
	return damage(&t.unit.Line, t.offset, c.err)
}

// hurry executes the commonest opcodes, in their shortest forms, for as long as no row lies past an address.
func (t *lineTable) hurry(c *cursor, address *source.Address, at *position, last *stretch, limit source.Address) {
	data, i := c.data, c.at
	now, line, file, column := *address, at.line, at.file, at.column
common:
	for i < len(data)-3 {
		op, operand := data[i], data[i+1]
		if op >= t.opcodeBase || op == opCopy {
			step := t.steps[op]
			if now+source.Address(step.address) > limit {
				break
			}
			now += source.Address(step.address)
			line += uint32(step.line)
			i++
			last.Start, last.position, last.resume = now, position{file, line, column, 0}, c.before+uint64(i)
			continue
		}
		if op == opNegateStmt {
			i++
			continue
		}
		number, size := shortNumber(operand, data[i+2])
		switch {
		case number >= longNumber:
			break common
		case op == opSetColumn:
			column = number
		case op == opAdvanceLine:
			spare := 32 - 7*size
			line += uint32(int32(number<<spare) >> spare)
		case op == opSetFile:
			file = number
		default:
			break common
		}
		i += 1 + size
	}
	c.at = i
	*address, at.line, at.file, at.column = now, line, file, column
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
