package standin

import (
	"bytes"
	"os"
	"time"
)

const (
	// maxLine is far longer than a path and a name. The rest of a longer line is dropped.
	maxLine = 128 << 10
	// maxLines bounds one pass.
	maxLines = 200_000
)

// A lineReader tells the lines that have come from those that a client has yet to write.
type lineReader struct {
	file    *os.File
	buffer  []byte
	partial []byte
}

func newLineReader(file *os.File) *lineReader {
	return &lineReader{file: file, buffer: make([]byte, 64<<10)}
}

// waiting blocks until there is a line, and returns all that can be read without blocking again.
func (r *lineReader) waiting() (lines []string, err error) {
	for {
		n, err := r.file.Read(r.buffer)
		for piece := range bytes.Lines(r.buffer[:n]) {
			text, isWhole := bytes.CutSuffix(piece, []byte("\n"))
			r.partial = append(r.partial, text[:min(len(text), maxLine-len(r.partial))]...)
			if isWhole {
				lines, r.partial = append(lines, string(r.partial)), r.partial[:0]
			}
		}
		if err != nil && len(r.partial) > 0 {
			lines = append(lines, string(r.partial))
		}
		if err != nil || len(lines) >= maxLines || len(lines) > 0 && !r.hasMore(n) {
			return lines, err
		}
	}
}

// hasMore gives a writer that has filled a page the time to wake up and go on. Less
// is a question, whose asker waits for the answer.
func (r *lineReader) hasMore(lastRead int) bool {
	const bulk = 4096
	return lastRead >= bulk && isReadable(r.file, 2*time.Millisecond)
}
