package section

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/inflate"
)

// A mark is a place where inflating can start, and the offset of what comes next.
type mark struct {
	offset uint64
	inflate.Mark
	// record is its number in the cache entry, until it is loaded from there. It is 0 for others.
	record int
}

// markOf returns a lasting copy of a decoder's place.
func markOf(d *inflate.Decoder, offset uint64) mark {
	m := mark{offset: offset, Mark: d.Mark()}
	m.History = bytes.Clone(m.History)
	return m
}

// marks are those of one section: some from the cache, the rest noted in this run.
// The cache entry has a record of three numbers for each, and then their histories.
type marks struct {
	slot    cache.Slot
	saved   cache.Entry
	spacing uint64

	mu      sync.Mutex
	all     []mark // by offset, from the start of the stream on
	damaged bool   // a saved mark was
	fresh   bool   // something was noted
}

const markRowSize = 3 * 8

func (m *marks) load(slot cache.Slot, size uint64) {
	m.slot = slot
	m.saved = slot.Load()
	m.all = []mark{{}}
	rows, _ := m.saved.Record(0)
	for ; len(rows) >= markRowSize; rows = rows[markRowSize:] {
		number := func(i int) uint64 { return binary.LittleEndian.Uint64(rows[8*i:]) }
		if number(0) <= m.last().offset || number(0) > size {
			return
		}
		m.all = append(m.all, mark{number(0), inflate.Mark{Block: number(1), Bit: number(2)}, len(m.all)})
	}
}

func (m *marks) last() *mark { return &m.all[len(m.all)-1] }

// indexBefore returns that of the last mark up to an offset.
func (m *marks) indexBefore(offset uint64) int {
	return sort.Search(len(m.all), func(i int) bool { return m.all[i].offset > offset }) - 1
}

// nearest returns the offset of the last mark up to another.
func (m *marks) nearest(offset uint64) uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.all[m.indexBefore(offset)].offset
}

// before returns the last sound mark up to an offset.
func (m *marks) before(offset uint64) mark {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := m.indexBefore(offset); ; i-- {
		if whole, ok := m.withHistory(m.all[i]); ok {
			return whole
		}
		m.all = slices.Delete(m.all, i, i+1)
		m.damaged = true
	}
}

// withHistory checks a saved mark only now, when it is used.
func (m *marks) withHistory(at mark) (whole mark, ok bool) {
	if at.record == 0 {
		return at, true
	}
	at.History, ok = m.saved.Record(at.record)
	return at, ok
}

// note remembers where d stands, if a mark is due there.
func (m *marks) note(d *inflate.Decoder, offset uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if offset < m.last().offset && !m.damaged {
		return
	}
	if i := m.indexBefore(offset); offset-m.all[i].offset >= m.spacing {
		m.all = slices.Insert(m.all, i+1, markOf(d, offset))
		m.fresh = true
	}
}

// adopt takes those of some marks that lie past all others.
func (m *marks) adopt(later []mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, at := range later {
		if at.offset > m.last().offset {
			m.all = append(m.all, at)
			m.fresh = true
		}
	}
}

func (m *marks) worthSaving() bool { return m.fresh && m.slot.Enabled() }

func (m *marks) save() {
	defer m.saved.Close()
	if !m.worthSaving() {
		return
	}
	records := [][]byte{nil}
	for _, at := range m.all[1:] {
		whole, ok := m.withHistory(at)
		if !ok {
			continue
		}
		for _, number := range [...]uint64{at.offset, at.Block, at.Bit} {
			records[0] = binary.LittleEndian.AppendUint64(records[0], number)
		}
		records = append(records, whole.History)
	}
	m.slot.Save(records)
}
