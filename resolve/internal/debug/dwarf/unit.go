package dwarf

import (
	"errors"
	"fmt"
	"sort"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/source"
)

// A file is one set of sections: the object's, a supplement's or a split unit's.
type file struct {
	*Sections
	supplement func() (*file, error)
	// starts returns the offset of every unit up to the first unreadable one.
	starts  func() ([]uint64, error)
	units   memo[uint64, *unit]
	abbrevs memo[abbrevKey, *abbrevTable]
	// abbrevBytes counts the tables in abbrevs that are larger than the unit that they were read for.
	abbrevBytes atomic.Uint64
}

type abbrevKey struct {
	offset uint64
	encoding
}

func newFile(s *Sections, supplement func() (*file, error)) *file {
	f := &file{Sections: s, supplement: supplement}
	f.starts = sync.OnceValues(func() (starts []uint64, err error) {
		for offset := uint64(0); offset < s.Info.Size(); {
			var size uint64
			if err := s.decode(&s.Info, offset, func(c *cursor) { size, _ = tableSize(c, s.Info.Size()-offset) }); err != nil {
				return starts, err
			}
			if size > 4 { // else padding
				starts = append(starts, offset)
			}
			offset += size
		}
		_, err = s.Info.Read(0, 0) // a broken section has no size
		return starts, err
	})
	return f
}

// tableSize reads a table's length and returns its whole size, which must fit in room.
func tableSize(c *cursor, room uint64) (size uint64, offsetSize uint8) {
	start := c.offset()
	length, offsetSize := c.length()
	size = length + c.offset() - start
	if length > room || size > room {
		c.fail(fmt.Errorf("length %#x runs past the end of the section", length))
	}
	return size, offsetSize
}

// refAt returns the entry at an offset in the file's .debug_info.
func (f *file) refAt(offset uint64) (ref, error) {
	starts, err := f.starts()
	i := sort.Search(len(starts), func(i int) bool { return starts[i] > offset })
	if i == 0 {
		return ref{}, errors.Join(err, damage(&f.Info, offset, errors.New("a reference leads to no unit")))
	}
	u, err := f.unit(starts[i-1])
	if err != nil {
		return ref{}, err
	}
	return ref{u, offset - u.offset}, nil
}

// A unit is a header and a root entry. The rest is loaded when it is needed.
type unit struct {
	*Sections
	encoding
	file         *file
	kind         unitKind
	offset, size uint64
	abbrevOffset uint64
	rootOffset   uint64 // like every entry's offset, from the start of the unit
	dwoID        uint64

	root entry

	base                                               source.Address // of range lists
	strOffsetsBase, addrBase, rngListsBase, rangesBase uint64

	abbrevs    func() (*abbrevTable, error)
	scopes     memo[uint64, *scopes]
	scopeCount atomic.Int64

	// These are only for the one worker that is answering from this unit.
	outline outline
	charged int64 // to [Data.kept]
}

func (f *file) unit(offset uint64) (*unit, error) {
	return f.units.get(offset, func() (*unit, error) { return f.readUnit(offset) })
}

func (f *file) readUnit(offset uint64) (*unit, error) {
	u := &unit{Sections: f.Sections, file: f, offset: offset}
	u.abbrevs = sync.OnceValues(u.allAbbrevs)
	err := f.decode(&f.Info, offset, func(c *cursor) {
		u.readHeader(c)
		if c.err == nil {
			u.readRoot(c)
		}
	})
	if err != nil {
		return nil, err
	}
	u.strOffsetsBase = u.root.get(atStrOffsetsBase).number
	u.addrBase = u.root.get(atAddrBase).number
	u.rngListsBase = u.root.get(atRngListsBase).number
	if u.version < 5 {
		u.dwoID = u.root.get(atDWOID).number
	}
	u.base, err = u.address(u.root.get(atLowPC))
	return u, err
}

func (u *unit) readHeader(c *cursor) {
	u.size, u.offsetSize = tableSize(c, u.Info.Size()-u.offset)
	u.version = uint8(min(c.uint(2), 0xff))
	if u.version >= 5 {
		u.kind = unitKind(c.byte())
		u.addressSize = c.byte()
		u.abbrevOffset = c.uint(u.offsetSize)
	} else {
		u.kind = unitCompile
		u.abbrevOffset = c.uint(u.offsetSize)
		u.addressSize = c.byte()
	}
	switch u.kind {
	case unitSkeleton, unitSplitCompile:
		u.dwoID = c.uint(8)
	case unitType, unitSplitType:
		c.skip(8 + uint64(u.offsetSize))
	}
	if err := u.check(); err != nil {
		c.fail(err)
	}
	u.rootOffset = c.offset()
}

func (u *unit) readRoot(c *cursor) {
	code := c.uleb()
	// Indexing reads every root. Where it has to (clang and Go write no
	// aranges) the root's shape comes first, so the rest can stay unread.
	table, err := u.firstAbbrev()
	if err == nil && table.lookup(code) == nil {
		table, err = u.allAbbrevs()
	}
	if err != nil {
		c.fail(err)
		return
	}
	a := table.lookup(code)
	if a == nil {
		c.fail(fmt.Errorf("unknown abbreviation %d", code))
		return
	}
	u.read(c, a, &u.root)
}

func (u *unit) firstAbbrev() (table *abbrevTable, err error) {
	err = u.decode(&u.Abbrev, u.abbrevOffset, func(c *cursor) { table = u.readAbbrevs(c, 1) })
	return table, err
}

func (u *unit) abbrevKey() abbrevKey { return abbrevKey{u.abbrevOffset, u.encoding} }

// owns reports whether a table is cheap to read for each visit to u. One that dwz shares among all units is not.
func (u *unit) owns(table *abbrevTable) bool { return table.size <= u.size }

func (u *unit) allAbbrevs() (*abbrevTable, error) {
	return u.file.abbrevs.get(u.abbrevKey(), func() (table *abbrevTable, err error) {
		if isExcessive(u.file.abbrevBytes.Load(), u.Abbrev.Size()) {
			return nil, errExcessive
		}
		err = u.decode(&u.Abbrev, u.abbrevOffset, func(c *cursor) { table = u.readAbbrevs(c, maxAbbrevs) })
		if table != nil && !u.owns(table) {
			u.file.abbrevBytes.Add(table.size)
		}
		return table, err
	})
}

// cursorAt returns a cursor at an entry of the unit.
func (u *unit) cursorAt(offset uint64) (cursor, *abbrevTable) {
	c := u.cursorIn(&u.Info, u.offset, u.size)
	table, err := u.abbrevs()
	if err != nil {
		c.fail(err)
		return c, new(abbrevTable)
	}
	c.seek(offset)
	return c, table
}

func (u *unit) damage(err error) error { return damage(&u.Info, u.offset, err) }
