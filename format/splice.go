package format

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"btfilt/parse"
	"btfilt/resolve"
)

// A splicer copies a batch's text, with changes.
type splicer struct {
	out   []byte
	batch *resolve.Batch
	done  int64 // offset in the log up to which text has been copied or skipped
}

func (s *splicer) start(batch *resolve.Batch) {
	s.batch = batch
	s.done = batch.Start
}

func (s *splicer) end() int64 { return s.batch.Start + int64(len(s.batch.Text)) }

// text returns the log between two offsets.
func (s *splicer) text(from, to int64) []byte {
	return s.batch.Text[from-s.batch.Start : to-s.batch.Start]
}

// copyTo copies the log up to an offset.
func (s *splicer) copyTo(offset int64) {
	if offset > s.done {
		s.out = append(s.out, s.text(s.done, offset)...)
		s.done = offset
	}
}

// flush writes what has been copied and added.
func (s *splicer) flush(w io.Writer) error {
	defer func() { s.out = s.out[:0] }()
	return write(w, s.out)
}

func write(w io.Writer, text []byte) (err error) {
	if len(text) > 0 {
		_, err = w.Write(text)
	}
	return err
}

func lineEnd(site *parse.Site) int64 { return site.Line + int64(site.Length) }

// isPlain reports whether a site is on a line of its own in the log.
func isPlain(site *parse.Site) bool {
	endsLine := site.Break == parse.LF || site.Break == parse.CRLF || site.Break == parse.CR
	return endsLine && site.Quoted == 0 && site.Markup == parse.NoMarkup
}

// wrap turns the output from an index on, which is printable text and newlines,
// into what the log's collector would have made of it at the site.
func (s *splicer) wrap(from int, site *parse.Site) {
	if site.Quoted == 0 && site.Break == parse.LF && site.Markup == parse.NoMarkup {
		return
	}
	added := bytes.Clone(s.out[from:])
	if site.Break == parse.SyslogBreak || site.Break == parse.BackslashBreak {
		added = bytes.ReplaceAll(added, []byte("#01"), []byte(`\x2301`)) // or it could be read as a line break
	}
	switch site.Break {
	case parse.BackslashBreak:
		added = quote(added)
	case parse.JSONMember:
		added = asMember(added)
	case parse.HTMLBreak:
		added = appendWithEntities(nil, added, `"#\`) // the last two could be read as folding
	case parse.Nowhere:
		added = nil
	}
	added = bytes.ReplaceAll(added, []byte("\n"), []byte(site.Break.String()))
	for range site.Quoted {
		added = quote(added)
	}
	s.out = appendInMarkup(s.out[:from], added, site.Markup)
}

// asMember turns lines, each after a newline, into a member that ends a JSON object.
func asMember(lines []byte) (member []byte) {
	if len(lines) == 0 {
		return nil
	}
	member = []byte(`,"` + parse.MemberKey + `":[`)
	for line := range bytes.SplitSeq(lines[1:], []byte("\n")) {
		member = append(member, '"')
		member = append(member, quote(bytes.TrimLeft(line, " "))...)
		member = append(member, `",`...)
	}
	member[len(member)-1] = ']'
	return member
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

// A marker lists marks, in memory that it reuses.
type marker struct{ list []mark }

// marks returns those of the batch in the order of the text. Traces of
// different processes can interleave. They are valid until the next call.
func (m *marker) marks(batch *resolve.Batch) []mark {
	count := len(batch.Traces)
	for i := range batch.Traces {
		count += len(batch.Traces[i].Frames)
	}
	clear(m.list)
	all := slices.Grow(m.list[:0], count)
	for i := range batch.Traces {
		t := &batch.Traces[i]
		if len(t.Types) > 0 {
			all = append(all, mark{&t.Logged.Profile.Heading, t, -1})
		}
		for j := range t.Frames {
			if site := &t.Frames[j].Logged.Site; site.Break != parse.Nowhere {
				all = append(all, mark{site, t, j})
			}
		}
	}
	byLine := func(a, b mark) int { return cmp.Compare(a.site.Line, b.site.Line) }
	if !slices.IsSortedFunc(all, byLine) {
		slices.SortStableFunc(all, byLine)
	}
	m.list = all
	return all
}
