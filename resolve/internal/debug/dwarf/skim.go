package dwarf

import (
	"encoding/binary"
	"math"
)

// Skimming passes over the entries that need no decoding, which is most of them. It
// stops at any other, and near the end of the cursor's window, and leaves those to its caller.

// A stride says how to skim an entry.
type stride struct {
	size    uint8 // of its attributes, or unskimmable
	sibling uint8 // the offset among them of a link that can be followed, or unskimmable
	opens   uint8 // 1 if it has children
	// If size is unskimmable, one attribute may vary, as clang's locations and addresses do.
	// It is a number that stands between so many bytes, and may count bytes that follow it.
	before, after uint8
	varying       varying
	// hasLateSibling is set if its link comes after that. Its reader can follow it, which is quicker than skimming.
	hasLateSibling bool
}

type varying uint8

const (
	otherwise varying = iota
	byNumber
	byBlock
)

const (
	unskimmable = math.MaxUint8
	// skimMargin has room for a code of two bytes, and any stride.
	skimMargin = 2 + math.MaxUint8 + 4
)

func stridesOf(abbrevs []abbrev) []stride {
	narrow := func(n int32) uint8 { return uint8(min(uint32(n), unskimmable)) }
	strides := make([]stride, len(abbrevs))
	for i := range abbrevs {
		a, s := &abbrevs[i], &strides[i]
		*s = stride{size: unskimmable, sibling: unskimmable}
		if a.tag == tagSubprogram && a.hasCode() || a.tag == tagNamespace || a.tag == tagModule {
			continue
		}
		s.size = narrow(a.size)
		if a.size < 0 {
			s.measureVarying(a.attributes)
		}
		if a.hasChildren {
			s.opens, s.sibling = 1, narrow(a.sibling)
			s.hasLateSibling = a.fields.has(atSibling) && a.sibling < 0
		}
	}
	return strides
}

func (s *stride) measureVarying(attributes []attribute) {
	var before, after int
	how := otherwise
	for _, at := range attributes {
		switch {
		case at.size != variable && how == otherwise:
			before += int(at.size)
		case at.size != variable:
			after += int(at.size)
		case how != otherwise:
			return
		case at.form == formExprloc:
			how = byBlock
		case at.form == formUdata, at.form == formSdata, at.form == formAddrx, at.form == formLoclistx, at.form == formRnglistx:
			how = byNumber
		default:
			return
		}
	}
	if before+after < unskimmable {
		s.before, s.after, s.varying = uint8(before), uint8(after), how
	}
}

// end returns where the attributes that start at an index of data end, or 0 if they cannot be skimmed.
func (s *stride) end(data []byte, start int) int {
	if s.size != unskimmable {
		return start + int(s.size)
	}
	return s.varyingEnd(data, start)
}

func (s *stride) varyingEnd(data []byte, start int) int {
	at := start + int(s.before)
	number, size := shortNumber(data[at], data[at+1])
	if s.varying == otherwise || number >= longNumber {
		return 0
	}
	at += size + int(s.after)
	if s.varying == byBlock {
		at += int(number)
	}
	if at > len(data) {
		return 0
	}
	return at
}

// longNumber is larger than any table of abbreviations.
const longNumber = 1 << 31

// shortNumber decodes an LEB128 of one or two bytes, with no branch. A longer one is at least longNumber.
func shortNumber(first, second byte) (number uint32, size int) {
	more := uint32(first >> 7)
	rest := uint32(second)<<7 | uint32(second>>7)*longNumber
	return uint32(first&0x7f) | rest&-more, 1 + int(more)
}

// skimLeaves passes over entries that have no children.
func (t *abbrevTable) skimLeaves(c *cursor) {
	data, at := c.data, c.at
	for at < len(data)-skimMargin {
		code, size := shortNumber(data[at], data[at+1])
		next := at + size
		if code-1 >= uint32(len(t.strides)) {
			break
		}
		s := &t.strides[code-1]
		end := s.end(data, next)
		if end == 0 || s.opens != 0 {
			break
		}
		at = end
	}
	c.at = at
}

// skim passes over all but namespaces and functions with code, and with mayLeap
// over whole subtrees. It returns how many entries it has gone into and not left.
func (t *abbrevTable) skim(c *cursor, mayLeap bool) (opened int, leapt bool) {
	data, at := c.data, c.at
	mayLeap = mayLeap && !c.bigEndian
	for at < len(data)-skimMargin {
		code, size := shortNumber(data[at], data[at+1])
		next := at + size
		if code-1 >= uint32(len(t.strides)) {
			if code != 0 || opened == 0 {
				break
			}
			at = next
			opened--
			continue
		}
		s := &t.strides[code-1]
		if mayLeap && s.sibling != unskimmable {
			target := uint64(binary.LittleEndian.Uint32(data[next+int(s.sibling):])) - c.before
			if target > uint64(len(data)) || int(target) < next+int(s.sibling)+4 {
				break
			}
			at, leapt = int(target), true
			continue
		}
		end := s.end(data, next)
		if end == 0 || mayLeap && s.hasLateSibling {
			break
		}
		at = end
		opened += int(s.opens)
	}
	c.at = at
	return opened, leapt
}
