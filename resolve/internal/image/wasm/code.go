package wasm

import (
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

// firstInstruction is the lowest address of a body: the count of bodies and its size come first.
const firstInstruction source.Address = 2

// maxFunctions is ten times what browsers run.
const maxFunctions = 10_000_000

func (f *file) readCode(c *cursor) {
	start, code := c.at, c.rest()
	count := c.uint32()
	if count > maxFunctions {
		c.fail(fmt.Errorf("over the limit of %d functions", maxFunctions))
	}
	var bodies []source.Range
	for ; count > 0 && c.err == nil; count-- {
		body := c.part()
		bodies = append(bodies, source.Range{Start: source.Address(body.at - start), End: source.Address(c.at - start)})
	}
	if c.err != nil || bodies == nil {
		return
	}
	size := uint64(len(code))
	f.Module.Bodies = bodies
	f.Code = machine.New(machine.WebAssembly, []machine.Piece{{Bytes: code}})
	f.Text = source.Ranges{{Start: firstInstruction, End: source.Address(size)}}
	f.Segments = []image.Segment{{Size: size, FileOffset: uint64(start), FileSize: size, Executable: true}}
}

// countImportedFunctions reads the import section.
func countImportedFunctions(c *cursor) (functions uint32) {
	const function, table, memory, global, tag = 0, 1, 2, 3, 4
	for count := c.uint32(); count > 0 && c.err == nil; count-- {
		c.part() // the module
		c.part() // the name in it
		switch kind := c.byte(); kind {
		case function:
			c.number()
			functions++
		case table:
			skipType(c)
			skipLimits(c)
		case memory:
			skipLimits(c)
		case global:
			skipType(c)
			c.byte() // whether it is mutable
		case tag:
			c.byte()
			c.number()
		default:
			c.fail(fmt.Errorf("unknown kind of import %#x", kind))
		}
	}
	return functions
}

func skipType(c *cursor) {
	const nullableReference, reference = 0x63, 0x64
	if code := c.byte(); code == nullableReference || code == reference {
		c.number() // what it refers to
	}
}

func skipLimits(c *cursor) {
	const hasMaximum, hasPageSize = 1, 8
	flags := c.byte()
	c.number()
	if flags&hasMaximum != 0 {
		c.number()
	}
	if flags&hasPageSize != 0 {
		c.number()
	}
}
