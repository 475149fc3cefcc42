// Package spool is a queue of batches that overflows to disk, so that waiting
// for a profile's memory map takes no more memory however long the profile is.
package spool

import (
	"encoding/gob"
	"fmt"
	"os"

	"btfilt/parse"
)

// A Queue holds batches in order.
type Queue struct {
	// MaxInMemory is roughly how many bytes it takes before further batches go to disk.
	MaxInMemory int

	front []*parse.Batch // in memory, and older than any on disk
	size  int            // of front

	file    *os.File
	encoder *gob.Encoder
	decoder *gob.Decoder
	onDisk  int
}

func sizeOf(b *parse.Batch) int {
	const perFrame, perTrace = 200, 300
	size := len(b.Text) + perTrace
	for i := range b.Traces {
		size += perTrace + perFrame*len(b.Traces[i].Frames)
	}
	for i := range b.Candidates {
		for _, clues := range b.Candidates[i].Readings {
			size += perTrace + perFrame*len(clues)
		}
	}
	return size
}

// Push adds a batch at the back.
func (q *Queue) Push(b *parse.Batch) error {
	spills := q.onDisk > 0
	if !spills && q.size > q.MaxInMemory {
		// With nowhere to spill to, holding on is better than losing the log.
		spills = q.createFile()
	}
	if !spills {
		q.front = append(q.front, b)
		q.size += sizeOf(b)
		return nil
	}
	if err := q.encoder.Encode(b); err != nil {
		return fmt.Errorf("holding traces until their memory map: %w", err)
	}
	q.onDisk++
	return nil
}

func (q *Queue) createFile() bool {
	file, err := os.CreateTemp("", "btfilt-*")
	if err != nil {
		return false
	}
	os.Remove(file.Name()) // where that works, not even a kill leaves it behind
	q.file = file
	q.encoder = gob.NewEncoder(file)
	q.decoder = gob.NewDecoder(&follower{file: file})
	return true
}

// A follower reads a file that still grows. It does not report the end along
// with data, since a buffer would keep that until after more has been written.
type follower struct {
	file   *os.File
	offset int64
}

func (f *follower) Read(p []byte) (int, error) {
	n, err := f.file.ReadAt(p, f.offset)
	f.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

// Pop removes the batch at the front, of which there must be one.
func (q *Queue) Pop() (*parse.Batch, error) {
	if len(q.front) > 0 {
		b := q.front[0]
		q.front[0] = nil
		q.front = q.front[1:]
		q.size -= sizeOf(b)
		return b, nil
	}
	b := new(parse.Batch)
	if err := q.decoder.Decode(b); err != nil {
		return nil, fmt.Errorf("reading back held traces: %w", err)
	}
	q.onDisk--
	if q.onDisk == 0 {
		q.Close()
	}
	return b, nil
}

// Close removes the file, if there is one.
func (q *Queue) Close() {
	if q.file != nil {
		q.file.Close()
		os.Remove(q.file.Name())
		q.file = nil
	}
}
