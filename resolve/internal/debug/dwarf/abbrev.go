package dwarf

import (
	"errors"
	"fmt"
	"slices"
)

// An abbrev is the shape of an entry, with what it takes to skip one quickly.
type abbrev struct {
	attributes  []attribute
	fields      fieldSet
	size        int32 // of all attributes, or -1 if it varies
	sibling     int32 // offset of a four-byte sibling link, or -1
	tag         tag
	hasChildren bool
}

type attribute struct {
	form  form
	field field
	size  uint8
	// constant is an implicit value. Those we use are small.
	constant uint32
}

type fieldSet uint32

func (s fieldSet) has(f field) bool { return s&(1<<f) != 0 }

// An abbrevTable is indexed by code. Every producer numbers from 1 with few
// gaps, so the map is nearly always empty.
type abbrevTable struct {
	dense  []abbrev
	sparse map[uint64]*abbrev
	// strides repeat what skimming needs of dense, in less memory.
	strides []stride
	size    uint64 // in the section
}

func (t *abbrevTable) lookup(code uint64) *abbrev {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	return t.sparse[code]
}

// These limits keep one entry's cost, and one table's, in proportion.
const (
	maxAttributes = 256
	maxAbbrevs    = 1 << 16
)

// readAbbrevs reads a table, or only its first count abbreviations.
func (e encoding) readAbbrevs(c *cursor, count int) *abbrevTable {
	t := new(abbrevTable)
	dense := make([]abbrev, 0, 256) // on the stack, so that growing leaves no garbage
	var pool []attribute
	for range count {
		code := c.uleb()
		if code == 0 {
			break
		}
		if cap(pool)-len(pool) < 16 {
			pool = make([]attribute, 0, min(16*count, 256))
		}
		a := e.readAbbrev(c, pool[len(pool):])
		pool = a.attributes
		if code == uint64(len(dense))+1 {
			dense = append(dense, a)
			continue
		}
		if t.sparse == nil {
			t.sparse = map[uint64]*abbrev{}
		}
		t.sparse[code] = new(a)
	}
	t.size = c.offset()
	t.dense = slices.Clone(dense)
	t.strides = stridesOf(dense)
	return t
}

func (e encoding) readAbbrev(c *cursor, room []attribute) abbrev {
	a := abbrev{attributes: room, sibling: -1}
	a.tag = tag(c.uleb())
	a.hasChildren = c.byte() != 0
	for {
		name := c.uleb()
		f := form(c.uleb())
		if name == 0 && f == 0 {
			return a
		}
		if len(a.attributes) == maxAttributes {
			c.fail(errors.New("an abbreviation has too many attributes"))
		}
		at := attribute{form: f, field: fieldOf(name), size: e.sizeOf(f)}
		if f == formImplicitConst {
			at.constant = uint32(c.sleb())
		}
		if at.field == atSibling && f == formRef4 {
			a.sibling = a.size
		}
		if at.size == variable || a.size < 0 {
			a.size = -1
		} else {
			a.size += int32(at.size)
		}
		a.attributes = append(a.attributes, at)
		a.fields |= 1 << at.field
	}
}

// An entry holds the attributes that symbolizing uses. It is reused, so only
// the values that its abbreviation has are meaningful.
type entry struct {
	*abbrev
	values [fieldCount]value
}

// get returns the zero value for an absent attribute.
func (e *entry) get(f field) value {
	if !e.fields.has(f) {
		return value{}
	}
	return e.values[f]
}

// next reads an entry's code. It returns nil at the end of a list of siblings.
func (t *abbrevTable) next(c *cursor) *abbrev {
	code := c.uleb()
	a := t.lookup(code)
	if a == nil && code != 0 {
		c.fail(fmt.Errorf("unknown abbreviation %d", code))
	}
	return a
}

// read decodes the attributes that follow a's code.
func (e encoding) read(c *cursor, a *abbrev, into *entry) {
	into.abbrev = a
	for _, at := range a.attributes {
		switch {
		case at.size == variable:
			into.values[at.field] = e.variableValue(c, at.form)
		case at.field == ignored:
			c.skip(uint64(at.size))
		default:
			into.values[at.field] = value{at.form, c.uint(at.size) + uint64(at.constant)}
		}
	}
}

// skip passes over the attributes that follow a's code.
func (e encoding) skip(c *cursor, a *abbrev) {
	if a.size >= 0 {
		c.skip(uint64(a.size))
		return
	}
	for _, at := range a.attributes {
		if at.size == variable {
			e.variableValue(c, at.form)
		} else {
			c.skip(uint64(at.size))
		}
	}
}

// leap passes over an entry and all its children at once, if it has a link to
// its sibling. The cursor must stand after a's code.
func (e encoding) leap(c *cursor, a *abbrev) bool {
	if !a.fields.has(atSibling) {
		return false
	}
	start := c.offset()
	var target uint64
	if a.sibling >= 0 {
		c.skip(uint64(a.sibling))
		target = c.uint(4)
	} else {
		var whole entry
		e.read(c, a, &whole)
		target = whole.sibling()
	}
	if target < c.offset() || target > c.size() {
		c.seek(start)
		return false
	}
	c.seek(target)
	return true
}

// sibling returns the offset of the entry after e's children, or 0.
func (e *entry) sibling() uint64 {
	if link := e.get(atSibling); link.form >= formRef1 && link.form <= formRefUdata {
		return link.number
	}
	return 0
}
