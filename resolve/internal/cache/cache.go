// Package cache keeps disposable entries on disk between runs. No failure here
// is an error: a cache that cannot be used only costs time.
//
// An entry is a list of records, each with a checksum of its own, so that a
// reader checks only those it uses:
//
//	magic | key (32 bytes) | count (4) | count × (end offset (8), CRC-32C (4)) | records
package cache

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"btfilt/resolve/internal/mapped"
)

// magic changes whenever any entry's layout or meaning does.
const magic = "btfilt cache 2\n\x00"

const (
	headerSize = len(magic) + sha256.Size + 4
	rowSize    = 12
)

// A Slot is the place of one entry. The zero Slot keeps nothing.
type Slot struct {
	dir string
	key [sha256.Size]byte
}

// In returns the root slot of a cache folder, from which [Slot.For] derives
// the others. An empty dir turns the cache off.
func In(dir string) Slot { return Slot{dir: dir} }

// For returns a slot that depends on s and on every part.
func (s Slot) For(parts ...[]byte) Slot {
	for _, part := range parts {
		s.key = sha256.Sum256(append(s.key[:], part...))
	}
	return s
}

// Enabled reports whether anything saved in s can be kept.
func (s Slot) Enabled() bool { return s.dir != "" }

func (s Slot) path() string { return filepath.Join(s.dir, hex.EncodeToString(s.key[:16])+suffix) }

// An Entry is a saved list of records. The zero Entry has none.
type Entry struct {
	file  *mapped.File
	count int
}

// Load returns what was saved in s.
func (s Slot) Load() Entry {
	if !s.Enabled() {
		return Entry{}
	}
	file, err := mapped.Open(s.path())
	if err != nil {
		return Entry{}
	}
	entry := Entry{file: file}
	if mapped.Owner(file.Info) == os.Geteuid() {
		entry.count = s.count(file.Data)
		now := time.Now()
		_ = os.Chtimes(file.Path, now, now) // eviction goes by last use
	}
	return entry
}

// count returns the number of records in data, if that is an entry of s.
func (s Slot) count(data []byte) int {
	if len(data) < headerSize || !bytes.HasPrefix(data, append([]byte(magic), s.key[:]...)) {
		return 0
	}
	count := binary.LittleEndian.Uint32(data[headerSize-4:])
	if uint64(count) > uint64(len(data)-headerSize)/rowSize {
		return 0
	}
	return int(count)
}

// Len returns the number of records.
func (e Entry) Len() int { return e.count }

// Record returns record i, or false if it is absent or damaged.
func (e Entry) Record(i int) ([]byte, bool) {
	if i >= e.count {
		return nil, false
	}
	rows, records := e.file.Data[headerSize:], e.file.Data[headerSize+e.count*rowSize:]
	var start uint64
	if i > 0 {
		start = binary.LittleEndian.Uint64(rows[(i-1)*rowSize:])
	}
	end := binary.LittleEndian.Uint64(rows[i*rowSize:])
	sum := binary.LittleEndian.Uint32(rows[i*rowSize+8:])
	if start > end || end > uint64(len(records)) || checksum(i, records[start:end]) != sum {
		return nil, false
	}
	return records[start:end], true
}

// Close invalidates the records.
func (e Entry) Close() {
	if e.file != nil {
		e.file.Close()
	}
}

// checksum is seeded so that neither a moved record nor a zeroed row passes.
func checksum(index int, record []byte) uint32 {
	return crc32.Update(uint32(index)+1, crc32.MakeTable(crc32.Castagnoli), record)
}

func (s Slot) create() (*os.File, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.dir, "new-*"+suffix)
}

// Save replaces the entry in s, atomically, and removes others to make room.
func (s Slot) Save(records [][]byte) {
	if s.Enabled() {
		s.SaveSmall(records)
		s.makeRoom()
	}
}

// SaveSmall is for entries that come by the thousand. It makes no room, since that
// takes a look at every other entry.
func (s Slot) SaveSmall(records [][]byte) {
	if !s.Enabled() {
		return
	}
	file, err := s.create()
	if err != nil {
		return
	}
	defer os.Remove(file.Name())

	head := binary.LittleEndian.AppendUint32(append([]byte(magic), s.key[:]...), uint32(len(records)))
	var end uint64
	for i, record := range records {
		end += uint64(len(record))
		head = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(head, end), checksum(i, record))
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for _, part := range append([][]byte{head}, records...) {
		_, _ = out.Write(part) // an error sticks until Flush
	}
	flushErr := out.Flush()
	closeErr := file.Close()
	if flushErr == nil && closeErr == nil {
		_ = os.Rename(file.Name(), s.path())
	}
}
