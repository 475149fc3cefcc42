package resolve

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/debug/symlist"
	"btfilt/resolve/internal/space"
)

// takenOnTrust is how much of a list is held before anything is known of it.
const takenOnTrust = 16 << 20

// readList returns the text of a file named with --map, which has size bytes on disk.
// One that reaches the limit, or is of no known kind, is refused without being held.
func readList(contents io.Reader, size, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("larger than the limit of %d GiB", limit>>30)
	if size >= limit {
		return nil, tooLarge
	}
	decoded, err := parse.Decode(contents)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: decoded, N: limit}
	text, err := io.ReadAll(io.LimitReader(limited, takenOnTrust))
	if err != nil || len(text) < takenOnTrust {
		return text, err
	}
	if !isMemoryMap(text) {
		err = symlist.Check(string(text))
	}
	if err != nil {
		return nil, err
	}
	onDisk := max(0, size-takenOnTrust)
	text, err = appendUpTo(slices.Grow(text, int(onDisk)+bytes.MinRead), limited, onDisk)
	if err != nil {
		return nil, err
	}
	text, err = appendRest(text, limited)
	if limited.N == 0 {
		return nil, tooLarge
	}
	return text, err
}

func isMemoryMap(text []byte) bool {
	const head = 64 << 10
	return len(space.Parse(text[:min(len(text), head)])) > 0
}

func appendUpTo(text []byte, from io.Reader, most int64) ([]byte, error) {
	all := bytes.NewBuffer(text)
	_, err := all.ReadFrom(io.LimitReader(from, most))
	return all.Bytes(), err
}

// appendRest is for what a pipe or a decoder gives, whose size only its end shows. It waits
// in a temporary file, if one can be made, and is dropped if it reaches the limit.
func appendRest(text []byte, from *io.LimitedReader) ([]byte, error) {
	file, err := os.CreateTemp("", "btfilt-*")
	if err != nil {
		return appendUpTo(text, from, from.N)
	}
	_ = os.Remove(file.Name()) // where an open file cannot be removed, that is done last
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := io.Copy(file, from)
	if err != nil || from.N == 0 {
		return nil, err
	}
	return appendUpTo(slices.Grow(text, int(size)+bytes.MinRead), io.NewSectionReader(file, 0, size), size)
}
