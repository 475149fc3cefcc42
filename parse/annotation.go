package parse

import (
	"bytes"
	"strconv"
	"strings"
)

// Mark begins each line that btfilt adds to a log, after at least four blanks.
const Mark = "-> "

func isOurs(line []byte) bool {
	indent := indentOf(line)
	return indent > 0 && bytes.HasPrefix(line[indent:], []byte(Mark))
}

func indentOf(line []byte) (n int) {
	for n < len(line) && (line[n] == ' ' || line[n] == '\t') {
		n++
	}
	return n
}

// readAnnotation reports whether line, which follows the latest frames,
// was added by an earlier run. It keeps what that run found, for when the
// objects are gone.
func (f *finder) readAnnotation(line []byte) bool {
	if bytes.IndexByte(line, '>') < 0 {
		return false
	}
	text, marked := bytes.CutPrefix(line[indentOf(line):], []byte(Mark))
	if !marked { // perhaps behind a prefix
		if _, text, marked = bytes.Cut(line, []byte("    "+Mark)); !marked {
			return false
		}
	}
	d := f.justFound
	if len(d.Frames) == 0 {
		if d.Profile != nil && !d.taken {
			d.Profile.Annotated = true
		}
		return true
	}
	last := &d.Frames[len(d.Frames)-1]
	// One line can hold several traces.
	onLine := d.markAnnotated(last.Site.Line)
	for i := len(f.drafts) - 1; i >= 0 && (f.drafts[i] == d || f.drafts[i].heard == d.heard); i-- {
		onLine += f.drafts[i].markAnnotated(last.Site.Line)
	}
	// Source lines are indented further. On a line of many frames, each
	// annotation starts with its address.
	if onLine <= 1 && len(text) > 0 && text[0] != ' ' && !bytes.HasPrefix(text, []byte("0x")) {
		last.Locations = append(last.Locations, annotatedLocation(string(text)))
	}
	return true
}

// markAnnotated returns how many frames on a line it had yet to mark.
func (d *draft) markAnnotated(line int64) (count int) {
	for i := len(d.Frames) - 1; i >= 0 && d.Frames[i].Site.Line == line && !d.Frames[i].Annotated; i-- {
		d.Frames[i].Annotated = true
		count++
	}
	return count
}

func annotatedLocation(text string) Location {
	text = strings.TrimSuffix(strings.TrimSuffix(text, " (load address inferred)"), " (inlined)")
	at, colon := strings.LastIndex(text, " at "), strings.LastIndexByte(text, ':')
	if line, err := strconv.Atoi(text[colon+1:]); err == nil && at >= 0 && colon > at {
		return Location{Function: text[:at], File: text[at+len(" at ") : colon], Line: line}
	}
	if plus := strings.LastIndex(text, "+0x"); plus > 0 {
		text = text[:plus]
	}
	return Location{Function: text}
}
