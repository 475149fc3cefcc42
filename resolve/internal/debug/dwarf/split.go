package dwarf

import (
	"cmp"
	"errors"
	"fmt"

	"btfilt/resolve/internal/section"
)

// ErrMissing marks debug info that is sound, but refers to a file that was not found.
var ErrMissing = errors.New("not found")

func noSupplement() (*file, error) {
	return nil, errors.New("a reference to a supplementary file where none can be")
}

// withEntries returns the unit that holds u's functions: u itself, unless it is
// the skeleton of a split unit that can be found.
func (d *Data) withEntries(u *unit) (*unit, error) {
	if !u.root.fields.has(atDWOName) {
		return u, nil
	}
	split, err := d.splits.get(u, func() (*unit, error) { return d.findSplit(u) })
	return cmp.Or(split, u), err
}

func (d *Data) findSplit(skeleton *unit) (*unit, error) {
	name, nameErr := skeleton.text(skeleton.root.get(atDWOName))
	compDir, dirErr := skeleton.text(skeleton.root.get(atCompDir))
	if err := cmp.Or(nameErr, dirErr); err != nil {
		return nil, err
	}
	var firstErr error
	for sections := range d.companions.Split(compDir, name) {
		split, err := splitIn(*sections, skeleton)
		if split != nil {
			return split, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return nil, fmt.Errorf("%s: %w", name, firstErr)
	}
	return nil, fmt.Errorf("%s of this build was %w", name, ErrMissing)
}

// splitIn returns the skeleton's other half from a package or .dwo file, or nil.
func splitIn(sections Sections, skeleton *unit) (*unit, error) {
	if sections.CUIndex.Exists() {
		found, err := sections.narrowTo(skeleton.dwoID)
		if !found {
			return nil, err
		}
	}
	// Addresses need relocating, so they stay in the object.
	sections.Addr, sections.Ranges = skeleton.Addr, skeleton.Ranges
	f := newFile(&sections, noSupplement)
	starts, firstErr := f.starts()
	for _, offset := range starts {
		u, err := f.unit(offset)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		u.base = skeleton.base
		u.addrBase = skeleton.addrBase
		u.rangesBase = skeleton.root.get(atRangesBase).number
		if u.version >= 5 {
			// Each table's base is just past its header.
			u.strOffsetsBase = 2 * uint64(u.offsetSize)
			u.rngListsBase = u.strOffsetsBase + 4
		}
		if u.dwoID == skeleton.dwoID {
			return u, nil
		}
	}
	return nil, firstErr
}

// narrowTo replaces a package's sections by one unit's share of them, if it has that unit.
func (s *Sections) narrowTo(id uint64) (found bool, err error) {
	const headerSize = 16
	c := s.cursorFrom(&s.CUIndex, 0)
	at := func(offset uint64, size uint8) uint64 {
		c.seek(offset)
		return c.uint(size)
	}
	version5 := at(0, 2) == 5
	columns := at(4, 4)
	units := at(8, 4)
	buckets := at(12, 4)

	// A hash table leads from the ID to a row of the tables of offsets and sizes (DWARF 5, 7.3.5.3).
	var row uint64
	for probe := uint64(0); probe < buckets && c.err == nil; probe++ {
		bucket := (id + probe*(id>>32|1)) & (buckets - 1)
		row = at(headerSize+8*buckets+4*bucket, 4)
		if row == 0 || at(headerSize+8*bucket, 8) == id {
			found = row != 0
			break
		}
	}
	table := headerSize + 12*buckets
	for column := uint64(0); found && column < columns && c.err == nil; column++ {
		if sec := s.packageColumn(at(table+4*column, 4), version5); sec != nil {
			offset := at(table+4*(row*columns+column), 4)
			size := at(table+4*((units+row)*columns+column), 4)
			*sec = sec.Part(offset, size)
		}
	}
	return found && c.err == nil, damage(&s.CUIndex, 0, c.err)
}

func (s *Sections) packageColumn(id uint64, version5 bool) *section.Section {
	switch {
	case id == 1:
		return &s.Info
	case id == 3:
		return &s.Abbrev
	case id == 6:
		return &s.StrOffsets
	case id == 8 && version5:
		return &s.RngLists
	}
	return nil
}
