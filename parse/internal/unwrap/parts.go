package unwrap

import (
	"bytes"
	"slices"
)

// This file joins the lines that a collector has cut into parts.

const (
	// maxBegun is how many streams can be in the middle of a line.
	maxBegun = 64
	// maxJoined is the longest line that is put together.
	maxJoined = 1 << 20
)

// parts are the lines that have begun and not ended.
type parts struct {
	begun []begunLine // the latest to grow is last
	// era changes whenever the raw lines so far can no longer be pointed into:
	// when they are released, or a later line is delivered.
	era int
	// lastPart is where the latest part starts, while a line of container records is delivered.
	lastPart int
	// dockerEndsLines is set once one of Docker's records has ended in a newline.
	dockerEndsLines bool
	// guesses counts the records before that.
	guesses int
}

// A begunLine is the parts so far of one stream's line.
type begunLine struct {
	Line
	stream string
	source Source // which its origins count from
	era    int    // when it last grew
	// guessed is set if the parts were delivered too, since they may have been whole lines.
	guessed bool
}

// join returns a part with the parts before it, and makes the Source theirs.
func (r *Reader) join(stream []byte, part Line) Line {
	i := slices.IndexFunc(r.begun, func(b begunLine) bool { return b.stream == string(stream) })
	if i < 0 {
		return part
	}
	begun := r.begun[i]
	r.begun = slices.Delete(r.begun, i, i+1)
	if begun.era != r.era {
		begun.forgetOrigins()
		begun.source = r.Source
	}
	origins := begun.origins[:len(begun.Text)]
	shift := int(r.Source.Offset - begun.source.Offset)
	for i := range len(part.Text) + 1 {
		origins = append(origins, int32(shift+part.Origin(i)))
	}
	r.Source = begun.source
	part.Text, part.origins = append(begun.Text, part.Text...), origins
	part.Scattered = true
	return part
}

// forgetOrigins stops at those that are gone already.
func (b *begunLine) forgetOrigins() {
	for i := len(b.origins) - 1; i >= 0 && b.origins[i] != gone; i-- {
		b.origins[i] = gone
	}
}

// keep reports whether there was room for a line to wait for its next part.
func (r *Reader) keep(stream []byte, l Line) bool {
	if len(r.begun) == maxBegun || len(l.Text) > maxJoined {
		return false
	}
	l.origins = l.ownOrigins()
	r.begun = append(r.begun, begunLine{Line: l, stream: string(stream), source: r.Source, era: r.era})
	return true
}

// finishAll delivers the lines whose last part never came.
func (r *Reader) finishAll(end int64) {
	for len(r.begun) > 0 {
		begun := r.begun[len(r.begun)-1]
		r.begun = r.begun[:len(r.begun)-1]
		if begun.guessed {
			continue
		}
		r.Source, r.started = begun.source, false
		if begun.era != r.era {
			begun.forgetOrigins()
			r.Source.Offset = end
		}
		if begun.Quoted > 0 {
			r.split(begun.Line, r.unwrap)
		} else {
			r.readWhole(begun.Line)
		}
	}
}

// endsInEarlierPart reports whether text that was added to a line would be out of
// reach, or would break a container record in two.
func (r *Reader) endsInEarlierPart(l *Line) bool {
	end := l.Origin(len(l.Text))
	breaksRawLine := l.Quoted == 0 && l.Markup != XMLValue && (l.Break == LF || l.Break == CRLF || l.Break == CR)
	return end == gone || end < r.lastPart && breaksRawLine
}

func partHints() []string {
	return []string{" stdout P", " stderr P", `"stream":"std`, `"stream": "std`, `"Action":"output"`, `"Action": "output"`}
}

// A containerRecord is a line in the format of Kubernetes' container runtimes:
//
//	2026-03-04T05:06:07.123456789Z stderr P the start of a long li
type containerRecord struct {
	stream    []byte
	isPartial bool
	start     int // of what was printed
}

// containerRecordOf gives no stream for any other line.
func containerRecordOf(raw []byte) containerRecord {
	if len(raw) < len("2026-03-04T05:06:07Z stderr P") || raw[4] != '-' || raw[10] != 'T' {
		return containerRecord{}
	}
	_, rest, _ := bytes.Cut(raw, []byte(" "))
	stream, rest, _ := bytes.Cut(rest, []byte(" "))
	flag, printed, _ := bytes.Cut(rest, []byte(" "))
	if string(stream) != "stdout" && string(stream) != "stderr" || string(flag) != "P" && string(flag) != "F" {
		return containerRecord{}
	}
	return containerRecord{stream, flag[0] == 'P', len(raw) - len(printed)}
}

// readContainerRecord reports whether a raw line is a part of a line. The first part keeps its prefix.
func (r *Reader) readContainerRecord(l Line) bool {
	record := containerRecordOf(l.Text)
	continues := record.stream != nil && r.hasBegun(record.stream)
	if !continues && (!record.isPartial || record.start == len(l.Text)) {
		return false
	}
	own := r.Source
	if continues {
		l = r.join(record.stream, l.from(record.start))
	}
	if !record.isPartial || !r.keep(record.stream, l) {
		r.lastPart = int(own.Offset - r.Source.Offset)
		r.readWhole(l)
		r.lastPart = 0
	}
	return true
}

func (r *Reader) hasBegun(stream []byte) bool {
	return slices.ContainsFunc(r.begun, func(b begunLine) bool { return b.stream == string(stream) })
}
