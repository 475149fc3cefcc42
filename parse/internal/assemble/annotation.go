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

// FoundOnlyHeading reports whether that line began an entry of a profile instead.
func (a *Assembler) FoundOnlyHeading() bool { return a.justFound.run == nil && a.justFound.count == 0 }

// EndAnnotations is for a line that no earlier run added.
func (a *Assembler) EndAnnotations() {
	if a.justFound != nil { // which spares most lines a write
		a.justFound = nil
	}
}

// Annotate keeps what an earlier run found for the latest frames, for when the
// objects are gone. It takes the text after the mark.
func (a *Assembler) Annotate(text []byte) {
	d := a.justFound
	if d.run != nil {
		d.annotateRow(text)
		return
	}
	if len(d.Frames) == 0 {
		if d.Profile != nil && !d.taken {
			d.Profile.Annotated = true
		}
		return
	}
	last := &d.Frames[len(d.Frames)-1]
	// One line can hold several traces.
	onLine := d.markAnnotated(last.Site.Line)
	for i := len(a.drafts) - 1; i >= 0 && (a.drafts[i] == d || a.drafts[i].lastLine == d.lastLine); i-- {
		onLine += a.drafts[i].markAnnotated(last.Site.Line)
	}
	if onLine <= 1 && isLocation(text) {
		last.Locations = append(last.Locations, annotatedLocation(string(text)))
	}
}

// isLocation is false for a line of source, which is indented further, and on a
// line of many frames, where each annotation starts with its address.
func isLocation(text []byte) bool {
	return len(text) > 0 && text[0] != ' ' && !bytes.HasPrefix(text, []byte("0x"))
}

func (d *draft) annotateRow(text []byte) {
	if d.taken {
		return
	}
	row := d.run.last()
	row.Annotated = true
	if isLocation(text) {
		row.Locations = append(row.Locations, annotatedLocation(string(text)))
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
