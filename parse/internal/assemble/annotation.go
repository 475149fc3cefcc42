package assemble

import (
	"bytes"
	"strconv"
	"strings"

	"btfilt/parse/internal/model"
)

// MayBeAnnotated reports whether the line before had frames, so that this one
// may have been added by an earlier run.
func (a *Assembler) MayBeAnnotated() bool { return a.justFound != nil }

// EndAnnotations is for a line that no earlier run added.
func (a *Assembler) EndAnnotations() { a.justFound = nil }

// Annotate keeps what an earlier run found for the latest frames, for when the
// objects are gone. It takes the text after the mark.
func (a *Assembler) Annotate(text []byte) {
	d := a.justFound
	if len(d.Frames) == 0 {
		if d.Profile != nil && !d.taken {
			d.Profile.Annotated = true
		}
		return
	}
	last := &d.Frames[len(d.Frames)-1]
	// One line can hold several traces.
	onLine := d.markAnnotated(last.Site.Line)
	for i := len(a.drafts) - 1; i >= 0 && (a.drafts[i] == d || a.drafts[i].heard == d.heard); i-- {
		onLine += a.drafts[i].markAnnotated(last.Site.Line)
	}
	// Source lines are indented further. On a line of many frames, each
	// annotation starts with its address.
	if onLine <= 1 && len(text) > 0 && text[0] != ' ' && !bytes.HasPrefix(text, []byte("0x")) {
		last.Locations = append(last.Locations, annotatedLocation(string(text)))
	}
}

// markAnnotated returns how many frames on a line it had yet to mark.
func (d *draft) markAnnotated(line int64) (count int) {
	for i := len(d.Frames) - 1; i >= 0 && d.Frames[i].Site.Line == line && !d.Frames[i].Annotated; i-- {
		d.Frames[i].Annotated = true
		count++
	}
	return count
}

func annotatedLocation(text string) model.Location {
	text = strings.TrimSuffix(text, " (load address inferred)")
	text = strings.TrimSuffix(text, " (inlined)")
	at := strings.LastIndex(text, " at ")
	colon := strings.LastIndexByte(text, ':')
	line, err := strconv.Atoi(text[colon+1:])
	if err == nil && at >= 0 && colon > at {
		return model.Location{Function: text[:at], File: text[at+len(" at ") : colon], Line: line}
	}
	if plus := strings.LastIndex(text, "+0x"); plus > 0 {
		text = text[:plus]
	}
	return model.Location{Function: text}
}
