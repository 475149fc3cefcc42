package section

import (
	"encoding/binary"
	"sync"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/inflate"
)

// marks are the places where inflating can start: some from the cache, the
// rest noted in this run. Both are held as cache records, one per stride chunks.
type marks struct {
	slot   cache.Slot
	saved  cache.Entry
	stride int

	mu      sync.Mutex
	noted   [][]byte
	damaged bool // a saved mark was
	fresh   bool // something was noted
}

const markHeaderSize = 8 + 8 + 4

func (m *marks) load(slot cache.Slot, compressedSize, chunks int) {
	// Spaced so that together they are smaller than the compressed data.
	m.stride = (inflate.Window+64)*chunks/compressedSize + 1
	m.slot = slot
	m.saved = slot.Load()
	m.noted = make([][]byte, chunks/m.stride+1)
}

// cached returns the number of chunks that the saved marks lead to.
func (m *marks) cached() int { return min(m.saved.Len(), len(m.noted)) * m.stride }

func (m *marks) record(n int) []byte {
	if m.noted[n] != nil {
		return m.noted[n]
	}
	record, _ := m.saved.Record(n)
	return record
}

// nearest returns the last chunk up to i that has a mark, and the mark.
func (m *marks) nearest(i int) (int, inflate.Mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for n := i / m.stride; n > 0; n-- {
		if record := m.record(n); len(record) >= markHeaderSize {
			return n * m.stride, inflate.Mark{
				Block:   binary.LittleEndian.Uint64(record),
				Bit:     binary.LittleEndian.Uint64(record[8:]),
				Ahead:   binary.LittleEndian.Uint32(record[16:]),
				History: record[markHeaderSize:],
			}
		}
		m.damaged = m.damaged || n < m.saved.Len()
	}
	return 0, inflate.Mark{}
}

// note remembers that d stands at chunk i, if a mark is due there.
func (m *marks) note(i int, d *inflate.Decoder) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A saved mark is only checked when it is used.
	if n := i / m.stride; i == 0 || i%m.stride != 0 || m.noted[n] != nil || n < m.saved.Len() && !m.damaged {
		return
	}
	mark := d.Mark()
	record := make([]byte, 0, markHeaderSize+len(mark.History))
	record = binary.LittleEndian.AppendUint64(record, mark.Block)
	record = binary.LittleEndian.AppendUint64(record, mark.Bit)
	record = binary.LittleEndian.AppendUint32(record, mark.Ahead)
	m.noted[i/m.stride] = append(record, mark.History...)
	m.fresh = true
}

func (m *marks) worthSaving() bool { return m.fresh && m.slot.Enabled() }

func (m *marks) save() {
	defer m.saved.Close()
	if !m.worthSaving() {
		return
	}
	records := make([][]byte, len(m.noted))
	used := 0
	for n := range records {
		records[n] = m.record(n)
		if records[n] != nil {
			used = n + 1
		}
	}
	m.slot.Save(records[:used])
}
