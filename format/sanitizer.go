package format

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

type sanitizerWriter struct {
	marker
	splicer
	painter
	w        io.Writer
	inserted int // frames added to the current stack, by which later ones are renumbered
	// shown is the start of the batch's first line, if a pause left that in earlier ones.
	shown []byte
}

// Sanitizer returns the format that rewrites a sanitizer's frames and SUMMARY
// lines as it would have printed them with symbols. All else passes through.
func Sanitizer(w io.Writer, options Options) Writer {
	return &sanitizerWriter{w: w, painter: newPainter(options)}
}

func (s *sanitizerWriter) Begin(string) { s.shown = nil }
func (*sanitizerWriter) Close() error   { return nil }

func (s *sanitizerWriter) Write(batch *resolve.Batch) error {
	s.start(batch)
	for _, m := range s.marks(batch) {
		start, end := m.site.Line+int64(m.site.Start), m.site.Line+int64(m.site.End)
		if parse.TraitsOf(m.trace.Logged).Layout != parse.SanitizerLayout || m.site.Line < s.done || start == end {
			continue
		}
		if m.trace.Logged.Excerpt {
			s.summary(m, start, end)
		} else {
			s.frame(m, start, end)
		}
	}
	s.copyTo(s.end())
	s.rememberShown(batch.Text)
	return s.flush(s.w)
}

func (s *sanitizerWriter) rememberShown(text []byte) {
	const maxPrefix = 4 << 10
	if end := bytes.LastIndexAny(text, "\r\n"); end >= 0 {
		s.shown = s.shown[:0]
		text = text[end+1:]
	}
	s.shown = append(s.shown, text[:min(len(text), maxPrefix-len(s.shown))]...)
}

// prefix returns what stands before a frame on its line.
func (s *sanitizerWriter) prefix(site *parse.Site) []byte {
	prefix := s.text(site.Line, site.Line+int64(site.Start))
	if site.Line == s.batch.Start {
		return slices.Concat(withoutLeadingColor(s.shown), prefix)
	}
	return prefix
}

// withoutLeadingColor starts a line where its [parse.Site] would.
func withoutLeadingColor(line []byte) []byte {
	for bytes.HasPrefix(line, []byte("\x1b[")) {
		_, line, _ = bytes.Cut(line, []byte("m"))
	}
	return line
}

func (s *sanitizerWriter) summary(m mark, start, end int64) {
	f := m.frame()
	module := bytes.IndexAny(s.text(start, end), "({")
	if len(f.Locations) == 0 || module < 0 {
		return
	}
	s.copyTo(start + int64(module))
	from := len(s.out)
	at := &f.Locations[0]
	s.where(f, at)
	s.out = appendPrintable(append(s.out, " in "...), nameOf(at, "??"))
	s.wrap(from, m.site)
	s.done = end
	if string(s.text(end, lineEnd(m.site))) == " " {
		s.done++ // it stood before the missing name
	}
}

func (s *sanitizerWriter) frame(m mark, start, end int64) {
	f := m.frame()
	logged := s.text(start, end)
	numberEnd := len(logged) - len(bytes.TrimLeft(logged[1:], "0123456789"))
	number := m.index
	address := fmt.Sprintf("%#x", f.Logged.Address)
	indent := ""
	switch {
	case logged[0] == '#':
		number, _ = strconv.Atoi(string(logged[1:numberEnd]))
		if words := bytes.Fields(logged); len(words) > 1 && bytes.HasPrefix(words[1], []byte("0x")) {
			address = string(words[1]) // with its padding
		}
	case logged[0] != '{':
		return // word wrap has parted it from its number
	case len(s.prefix(m.site)) == 0:
		indent = "    "
	}
	if number == 0 {
		s.inserted = 0
	}

	if len(f.Locations) == 0 {
		if logged[0] == '#' && s.inserted > 0 {
			s.copyTo(start)
			s.out = fmt.Appendf(s.out, "#%d", number+s.inserted)
			s.done = start + int64(numberEnd)
		}
		return
	}
	s.copyTo(start)
	for i := range f.Locations {
		if i > 0 { // an inlined call's caller gets a line of its own, with the same prefix
			s.inserted++
			s.out = append(s.out, '\n')
			s.wrap(len(s.out)-1, m.site)
			s.out = append(s.out, s.prefix(m.site)...)
		}
		from := len(s.out)
		s.out = fmt.Appendf(s.out, "%s#%d ", indent, number+s.inserted)
		s.describe(f, i, address)
		s.wrap(from, m.site)
	}
	s.done = end
}

func (s *sanitizerWriter) describe(f *resolve.Frame, index int, address string) {
	at := &f.Locations[index]
	if f.Logged.HasAddress {
		s.out = fmt.Appendf(s.out, "%s in %s ", address, Printable(nameOf(at, "??")))
		s.where(f, at)
		return
	}
	// ThreadSanitizer has no address, and always names the module.
	s.out = fmt.Appendf(s.out, "%s ", Printable(nameOf(at, "<null>")))
	if at.Line == 0 {
		s.out = append(s.out, "<null>"...)
	} else {
		s.where(f, at)
	}
	s.out = append(s.out, ' ')
	s.module(f, index == 0)
}

// nameOf calls an interceptor by the function that it stands in for.
func nameOf(at *parse.Location, unknown string) string {
	for _, prefix := range [...]string{"__interceptor_trampoline_", "__interceptor_", "___interceptor_"} {
		if name, found := strings.CutPrefix(at.Function, prefix); found {
			return name
		}
	}
	return cmp.Or(at.Function, unknown)
}

func (s *sanitizerWriter) where(f *resolve.Frame, at *parse.Location) {
	if at.Line == 0 {
		s.module(f, true)
		return
	}
	s.out = s.place(s.out, at)
	if at.Column != 0 {
		s.out = fmt.Appendf(s.out, ":%d", at.Column)
	}
}

func (s *sanitizerWriter) module(f *resolve.Frame, withBuildID bool) {
	object := f.Object
	if f.Logged.Machine != "" {
		object += ":" + f.Logged.Machine
	}
	s.out = fmt.Appendf(s.out, "(%s+%#x)", Printable(object), f.ELFAddress)
	if withBuildID && f.Logged.BuildID != "" {
		s.out = fmt.Appendf(s.out, " (BuildId: %s)", f.Logged.BuildID)
	}
}
