package gsym

import (
	"errors"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// maxChain bounds the functions at one address, and so the text of a frame.
const maxChain = 256

// A position has an index into the file's paths.
type position struct{ path, line uint32 }

// A row holds from its start up to that of the next.
type row struct {
	start source.Address
	position
}

// The operations of a line table. Each higher one advances both the address and
// the line, and adds a row.
const (
	endTable = iota
	setPath
	advanceAddress
	advanceLine
	firstCombined
)

// readRows decodes the line table of a function that starts at start.
func readRows(c cursor, start source.Address) (rows []row, err error) {
	least := c.sleb()
	lineSteps := c.sleb() - least + 1
	now := row{start, position{path: 1, line: uint32(c.uleb())}}
	if lineSteps <= 0 {
		return nil, errors.New("its line table is damaged")
	}
	for {
		switch op := c.uint8(); op {
		case endTable:
			return rows, c.err
		case setPath:
			now.path = uint32(c.uleb())
		case advanceAddress:
			now.start += source.Address(c.uleb())
			rows = append(rows, now)
		case advanceLine:
			now.line += uint32(c.sleb())
		default:
			steps := int64(op - firstCombined)
			now.line += uint32(least + steps%lineSteps)
			now.start += source.Address(steps / lineSteps)
			rows = append(rows, now)
		}
	}
}

// A scope is a function, with those that were inlined into it.
type scope struct {
	code       source.Ranges
	name       image.NameIndex
	calledFrom position
	inner      []scope
}

// readScope decodes a tree whose addresses count from base. A scope with no code ends a list.
func readScope(c *cursor, base source.Address, depth int) (s scope, err error) {
	for left := c.uleb(); left > 0 && c.err == nil; left-- {
		start := base + source.Address(c.uleb())
		s.code = append(s.code, source.Range{Start: start, End: start + source.Address(c.uleb())})
	}
	if s.code == nil {
		return s, c.err
	}
	if depth == maxChain {
		return s, fmt.Errorf("it is over the limit of %d inlined functions", maxChain)
	}
	hasInner := c.uint8() != 0
	s.name = image.NameIndex(c.uint32())
	s.calledFrom.path = uint32(c.uleb())
	s.calledFrom.line = uint32(c.uleb())
	if !hasInner {
		return s, c.err
	}
	for {
		inner, err := readScope(c, s.code[0].Start, depth+1)
		if err != nil || inner.code == nil {
			return s, err
		}
		s.inner = append(s.inner, inner)
	}
}

// innerAt returns the function that was inlined directly into s at a, or nil.
func (s *scope) innerAt(a source.Address) *scope {
	for i := range s.inner {
		if s.inner[i].code.Contains(a) {
			return &s.inner[i]
		}
	}
	return nil
}
