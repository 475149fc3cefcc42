package format

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"btfilt/parse"
	"btfilt/resolve"
)

// A splicer copies a batch's text to the output, with changes.
type splicer struct {
	w     io.Writer
	out   []byte
	err   error
	batch *resolve.Batch
	done  int64 // offset in the log up to which text has been copied or skipped
}

const flushSize = 64 << 10

func (s *splicer) start(batch *resolve.Batch) { s.batch, s.done = batch, batch.Start }

func (s *splicer) end() int64 { return s.batch.Start + int64(len(s.batch.Text)) }

// text returns the log between two offsets.
func (s *splicer) text(from, to int64) []byte {
	return s.batch.Text[from-s.batch.Start : to-s.batch.Start]
}

// copyTo copies the log up to an offset.
func (s *splicer) copyTo(offset int64) {
	if offset <= s.done {
		return
	}
	text := s.text(s.done, offset)
	if s.done = offset; len(s.out)+len(text) < flushSize {
		s.out = append(s.out, text...)
		return
	}
	s.flush()
	if len(text) < flushSize {
		s.out = append(s.out, text...)
	} else if s.err == nil {
		_, s.err = s.w.Write(text)
	}
}

func (s *splicer) flush() {
	if s.err == nil && len(s.out) > 0 {
		_, s.err = s.w.Write(s.out)
	}
	s.out = s.out[:0]
}

// finish copies the rest of the batch.
func (s *splicer) finish() error {
	s.copyTo(s.end())
	s.flush()
	return s.err
}

func lineEnd(site *parse.Site) int64 { return site.Line + int64(site.Length) }

// isPlain reports whether a site is on a line of its own in the log.
func isPlain(site *parse.Site) bool {
	return site.Quoted == 0 && site.Break != parse.SyslogBreak && site.Break != parse.BackslashBreak
}

// wrap turns the output from an index on, which is printable text and newlines,
// into what the log's collector would have made of it at the site.
func (s *splicer) wrap(from int, site *parse.Site) {
	if site.Quoted == 0 && site.Break == parse.LF {
		return
	}
	added := bytes.Clone(s.out[from:])
	switch site.Break {
	case parse.SyslogBreak:
		added = bytes.ReplaceAll(added, []byte("#01"), []byte(`\x2301`))
	case parse.BackslashBreak:
		added = quote(added)
	default:
	}
	added = bytes.ReplaceAll(added, []byte("\n"), []byte(site.Break.String()))
	for range site.Quoted {
		added = quote(added)
	}
	s.out = append(s.out[:from], added...)
}

// quote escapes text for the inside of a JSON string.
func quote(text []byte) (quoted []byte) {
	for _, b := range text {
		switch b {
		case '\\', '"':
			quoted = append(quoted, '\\', b)
		case '\n':
			quoted = append(quoted, `\n`...)
		case '\r':
			quoted = append(quoted, `\r`...)
		default:
			quoted = append(quoted, b)
		}
	}
	return quoted
}

// A mark is a frame, or with none a profile entry's heading, and where it is.
type mark struct {
	site  *parse.Site
	trace *resolve.Trace
	index int // of the frame, or -1
}

func (m mark) frame() *resolve.Frame { return &m.trace.Frames[m.index] }

// marks returns those of the batch in the order of the text. Traces of
// different processes can interleave.
func marks(batch *resolve.Batch) []mark {
	count := len(batch.Traces)
	for i := range batch.Traces {
		count += len(batch.Traces[i].Frames)
	}
	all := make([]mark, 0, count)
	for i := range batch.Traces {
		t := &batch.Traces[i]
		if len(t.Types) > 0 {
			all = append(all, mark{&t.Logged.Profile.Heading, t, -1})
		}
		for j := range t.Frames {
			all = append(all, mark{&t.Frames[j].Logged.Site, t, j})
		}
	}
	byLine := func(a, b mark) int { return cmp.Compare(a.site.Line, b.site.Line) }
	if !slices.IsSortedFunc(all, byLine) {
		slices.SortStableFunc(all, byLine)
	}
	return all
}
