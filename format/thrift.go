package format

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

const thriftPreamble = "Thrift virtual call info:"

// BeginsAsThrift tells from a log's next batch whether the log is a Thrift
// profile. It is not sure yet if the batch holds only lines that could precede one.
func BeginsAsThrift(batch *parse.Batch) (yes, sure bool) {
	offset := batch.Start
	for line := range printedLines(batch.Text) {
		end := offset + int64(len(line))
		switch {
		case isThriftFiller(line):
			offset = end
		case len(batch.Traces) == 0:
			return false, isWhole(line) || !mayBeginThrift(line)
		default:
			first := &batch.Traces[0]
			isEntry := parse.TraitsOf(first).Layout == parse.ThriftLayout && first.Profile != nil
			return isEntry && first.Profile.Heading.Line < end && isPlain(&first.Profile.Heading) && mayBeginThrift(line), true
		}
	}
	return false, false
}

// mayBeginThrift reports whether a line starts, as far as it goes, as a profile's first does.
func mayBeginThrift(line []byte) bool {
	const byteOrderMark = "\ufeff"
	if strings.HasPrefix(byteOrderMark, string(line)) {
		return true
	}
	text := string(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))))
	return slices.ContainsFunc([]string{thriftPreamble, "T_VIRTUAL_CALL:", "T_GENERIC_PROTOCOL:"}, func(start string) bool {
		return strings.HasPrefix(start, text) || strings.HasPrefix(text, start)
	})
}

// printedLines yields lines with their ends, which may be LF, CRLF or CR.
func printedLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			for len(line) > 0 {
				length := firstLineLength(line)
				if !yield(line[:length]) {
					return
				}
				line = line[length:]
			}
		}
	}
}

// firstLineLength takes the CRs that a terminal adds before LF for part of one line end.
func firstLineLength(text []byte) int {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return len(text)
	}
	const mostCRs = 3
	ending := text[end:min(len(text), end+mostCRs+1)]
	if rest, found := bytes.CutPrefix(bytes.TrimLeft(ending, "\r"), []byte("\n")); found {
		return end + len(ending) - len(rest)
	}
	return end + 1
}

func isWhole(line []byte) bool {
	return bytes.HasSuffix(line, []byte("\n")) || bytes.HasSuffix(line, []byte("\r"))
}

// isThriftFiller recognises the lines that Thrift's script drops.
func isThriftFiller(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	return len(line) == 0 || bytes.HasPrefix(line, []byte(thriftPreamble))
}

type thriftWriter struct {
	marker
	splicer
	painter
	w         io.Writer
	number    int    // of the entry's next frame
	owed      string // the empty line that is to follow the entry
	inForeign bool   // the last line was not the profile's
	// unfinished is the start of a line, which is held until the rest tells what it is.
	unfinished *resolve.Batch
}

// Thrift returns the layout of Apache Thrift's contrib/parse_profiling.py.
// Lines that are not part of the profile pass through.
func Thrift(w io.Writer, options Options) Writer {
	return &thriftWriter{w: w, painter: newPainter(options)}
}

func (t *thriftWriter) Begin(string) {
	t.endLog()
	t.inForeign = false
}

func (t *thriftWriter) Close() error {
	t.endLog()
	return t.flush(t.w)
}

func (t *thriftWriter) endLog() {
	if t.unfinished != nil {
		t.start(t.unfinished)
		t.passThrough(t.end(), true)
		t.unfinished = nil
	}
	t.endEntry()
}

func (t *thriftWriter) endEntry() {
	t.out = append(t.out, t.owed...)
	t.owed = ""
}

func (t *thriftWriter) Write(batch *resolve.Batch) error {
	t.start(t.rejoin(batch))
	for _, m := range t.marks(batch) {
		if parse.TraitsOf(m.trace.Logged).Layout != parse.ThriftLayout || !isPlain(m.site) || m.site.Line < t.done {
			continue
		}
		t.passThrough(t.lineStart(m.site.Line), m.index < 0)
		if m.index < 0 {
			t.endEntry()
		}
		from := len(t.out)
		if m.index < 0 {
			t.heading(m.trace)
		} else {
			t.frame(m.frame())
		}
		t.wrap(from, m.site)
		t.owed = m.site.Break.String()
		t.inForeign = false
		t.done = lineEnd(m.site) + int64(firstLineLength(t.text(lineEnd(m.site), t.end())))
	}
	const maxUnfinished = 64 << 10
	whole := t.lineStart(t.end())
	if whole == t.end() || t.end()-whole > maxUnfinished {
		t.passThrough(t.end(), true)
	} else {
		t.passThrough(whole, true)
		t.unfinished = &resolve.Batch{Start: whole, Text: bytes.Clone(t.text(whole, t.end()))}
	}
	return t.flush(t.w)
}

// rejoin returns a batch's text, from the start of its first line.
func (t *thriftWriter) rejoin(batch *resolve.Batch) *resolve.Batch {
	joined := t.unfinished
	if joined == nil {
		return batch
	}
	t.unfinished = nil
	joined.Text = append(joined.Text, batch.Text...)
	return joined
}

// lineStart returns where the line at an offset begins, but nothing that is done.
func (t *thriftWriter) lineStart(offset int64) int64 {
	return t.done + int64(bytes.LastIndexAny(t.text(t.done, offset), "\r\n")) + 1
}

// passThrough copies the lines up to an offset that are not the profile's own.
// If the entry is complete, its empty line goes where the first one was.
func (t *thriftWriter) passThrough(offset int64, complete bool) {
	for line := range printedLines(t.text(t.done, offset)) {
		next := t.done + int64(len(line))
		filler := isThriftFiller(line)
		annotation := bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte(parse.Mark))
		if filler && complete && t.owed != "" {
			t.endEntry()
		} else if !filler && !annotation || t.inForeign {
			t.copyTo(next)
			t.inForeign = true
		}
		t.done = next
	}
}

func (t *thriftWriter) heading(trace *resolve.Trace) {
	count := trace.Logged.Profile.Count
	first := Printable(trace.Types[0])
	t.number = 0
	if len(trace.Types) == 1 {
		t.out = fmt.Appendf(t.out, "T_VIRTUAL_CALL: %d calls on \"%s\"\n", count, first)
	} else {
		t.out = fmt.Appendf(t.out, "T_GENERIC_PROTOCOL: %d calls to \"%s\" with a \"%s\"\n", count, first, Printable(trace.Types[1]))
	}
}

func (t *thriftWriter) frame(f *resolve.Frame) {
	var at parse.Location
	if len(f.Locations) > 0 {
		at = f.Locations[0]
	}
	at.File = cmp.Or(at.File, "??")
	t.out = append(t.place(fmt.Appendf(t.out, "  #%-2d ", t.number), &at), '\n')
	t.number++
	if !t.NoFunctions {
		t.out = append(appendPrintable(append(t.out, "      "...), cmp.Or(at.Function, "??")), '\n')
	}
}
