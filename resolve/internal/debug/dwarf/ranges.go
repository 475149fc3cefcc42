package dwarf

import (
	"fmt"

	"btfilt/resolve/internal/source"
)

// Text is the code that debug info may describe.
type Text struct {
	source.Ranges
	// EndsFromZero, if set, says where a range that starts at address 0 may end.
	// It is called concurrently.
	EndsFromZero func(end source.Address) bool
}

// admits reports whether a range can be live code.
func (t Text) admits(start, end source.Address) bool {
	return start < end && t.Contains(start) && (start != 0 || t.EndsFromZero == nil || t.EndsFromZero(end))
}

// A rangeReader lists the code that entries cover.
//
// A linker that discards a function keeps its debug info, with a dummy address
// near zero that can overlap real code. Such ranges start outside text, so
// only ranges that start inside are kept.
type rangeReader struct {
	text      Text
	ranges    []source.Range
	bytesRead uint64 // of range lists, and of line tables that stand in for them
}

func (r *rangeReader) exhausted(u *unit) bool {
	return isExcessive(r.bytesRead, u.Ranges.Size()+u.RngLists.Size()+u.Line.Size())
}

func (r *rangeReader) add(start, end source.Address) {
	if r.text.admits(start, end) {
		r.ranges = append(r.ranges, source.Range{Start: start, End: end})
	}
}

func (a *abbrev) hasCode() bool { return a.fields.has(atHighPC) || a.fields.has(atRanges) }

// of returns the ranges of an entry of u. They are valid until the next call.
func (r *rangeReader) of(u *unit, e *entry) ([]source.Range, error) {
	r.ranges = r.ranges[:0]
	var err error
	switch list := e.get(atRanges); {
	case !e.fields.has(atRanges):
		err = r.readPair(u, e.get(atLowPC), e.get(atHighPC))
	case r.exhausted(u):
		err = errExcessive
	case u.version < 5:
		c := u.cursorFrom(&u.Ranges, u.rangesBase+list.number)
		r.readList(u, &c)
		err = damage(&u.Ranges, c.origin, c.err)
	default:
		if list.form == formRnglistx {
			list.number, err = u.uintAt(&u.RngLists, u.rngListsBase+list.number*uint64(u.offsetSize), u.offsetSize)
			list.number += u.rngListsBase
		}
		if err == nil {
			c := u.cursorFrom(&u.RngLists, list.number)
			r.readList5(u, &c)
			err = damage(&u.RngLists, c.origin, c.err)
		}
	}
	return r.ranges, err
}

func (r *rangeReader) readPair(u *unit, low, high value) error {
	start, err := u.address(low)
	if err != nil {
		return err
	}
	end, err := u.address(high)
	if !high.isAddress() {
		end += start
	}
	r.add(start, end)
	return err
}

// readList reads a list in .debug_ranges.
func (r *rangeReader) readList(u *unit, c *cursor) {
	base, live := u.base, true
	for {
		start := source.Address(c.uint(u.addressSize))
		end := source.Address(c.uint(u.addressSize))
		switch {
		case start == 0 && end == 0:
			r.bytesRead += c.offset()
			return
		case start == 1<<(8*u.addressSize)-1:
			// A base of 0 makes what follows absolute; a discarded one is 1.
			base = end
			live = base == 0 || r.text.Contains(base)
		case live:
			r.add(base+start, base+end)
		}
	}
}

// readList5 reads a list in .debug_rnglists.
func (r *rangeReader) readList5(u *unit, c *cursor) {
	const (
		endOfList = iota
		baseAddressx
		startxEndx
		startxLength
		offsetPair
		baseAddress
		startEnd
		startLength
	)
	direct := func() source.Address { return source.Address(c.uint(u.addressSize)) }
	offset := func() source.Address { return source.Address(c.uleb()) }
	indexed := func() source.Address {
		a, err := u.indexedAddress(c.uleb())
		if err != nil {
			c.fail(err)
		}
		return a
	}

	base, live := u.base, true
	for {
		kind := c.byte()
		switch kind {
		case endOfList:
			r.bytesRead += c.offset()
			return
		case baseAddressx:
			base = indexed()
			live = r.text.Contains(base)
		case baseAddress:
			base = direct()
			live = r.text.Contains(base)
		case offsetPair:
			start := offset()
			end := offset()
			if live {
				r.add(base+start, base+end)
			}
		case startxEndx:
			r.add(indexed(), indexed())
		case startEnd:
			r.add(direct(), direct())
		case startxLength:
			start := indexed()
			r.add(start, start+offset())
		case startLength:
			start := direct()
			r.add(start, start+offset())
		default:
			c.fail(fmt.Errorf("unknown range list entry %#x", kind))
		}
	}
}
