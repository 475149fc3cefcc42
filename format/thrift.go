package format

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"btfilt/parse"
	"btfilt/resolve"
)

const thriftPreamble = "Thrift virtual call info:"

// BeginsAsThrift tells from a log's next batch whether the log is a Thrift
// profile. It is not sure yet if the batch holds only lines that could precede one.
func BeginsAsThrift(batch *parse.Batch) (yes, sure bool) {
	offset := batch.Start
	for line := range bytes.Lines(batch.Text) {
		if !isThriftFiller(line) {
			if len(batch.Traces) == 0 || parse.TraitsOf(&batch.Traces[0]).Layout != parse.ThriftLayout || batch.Traces[0].Profile == nil {
				return false, true
			}
			heading := &batch.Traces[0].Profile.Heading
			return heading.Line == offset && isPlain(heading) && isThriftFiller(line[:heading.Start]), true
		}
		offset += int64(len(line))
	}
	return false, false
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
}

// Thrift returns the layout of Apache Thrift's contrib/parse_profiling.py.
// Lines that are not part of the profile pass through.
func Thrift(w io.Writer, options Options) Writer {
	return &thriftWriter{w: w, painter: newPainter(options)}
}

func (t *thriftWriter) Begin(string) {
	t.endEntry()
	t.inForeign = false
}

func (t *thriftWriter) Close() error {
	t.endEntry()
	return t.flush(t.w)
}

func (t *thriftWriter) endEntry() {
	t.out = append(t.out, t.owed...)
	t.owed = ""
}

func (t *thriftWriter) Write(batch *resolve.Batch) error {
	t.start(batch)
	for _, m := range t.marks(batch) {
		if parse.TraitsOf(m.trace.Logged).Layout != parse.ThriftLayout || !isPlain(m.site) || m.site.Line < t.done {
			continue
		}
		t.passThrough(m.site.Line, m.index < 0)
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
		rest := t.text(lineEnd(m.site), t.end())
		t.done = t.end()
		if newline := bytes.IndexByte(rest, '\n'); newline >= 0 {
			t.done = lineEnd(m.site) + int64(newline) + 1
		}
	}
	t.passThrough(t.end(), true)
	return t.flush(t.w)
}

// passThrough copies the lines up to an offset that are not the profile's own.
// If the entry is complete, its empty line goes where the first one was.
func (t *thriftWriter) passThrough(offset int64, complete bool) {
	for line := range bytes.Lines(t.text(t.done, offset)) {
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
