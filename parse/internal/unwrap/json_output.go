package unwrap

import (
	"bytes"
	"slices"
)

// This file reads the JSON records that hold a piece of a stream, and so a whole
// line only if it ends in a newline:
//
//	{"log":"the start of a long li","stream":"stderr","time":"2026-03-04T05:06:07Z"}
//	{"Action":"output","Package":"shop/cart","Output":"the start of a long li"}

// dockerPart is the length at which Docker cuts lines.
const dockerPart = 16 << 10

// readOutput reports whether a value, which is content decoded, is the text of such a record.
func (w *jsonWalk) readOutput(value, content Line, record *object) bool {
	isDockers := string(w.key.Text) == "log"
	if !isDockers && string(w.key.Text) != "Output" {
		return false
	}
	stream, ok := w.streamOf(content, record, isDockers)
	if !ok {
		return false
	}
	own := w.Source
	if !isDockers && len(stream) > 0 {
		w.Source.Speaker = stream // the packages under test interleave
	}
	stream = append([]byte{'"'}, stream...) // which is no container record's
	endsLine := bytes.HasSuffix(value.Text, []byte("\n"))
	if isDockers && !w.dockerEndsLines && !endsLine && len(content.Text) < dockerPart {
		w.guessPart(stream, value)
	} else {
		w.dockerEndsLines = w.dockerEndsLines || isDockers
		w.readPart(stream, value)
	}
	w.Source = own
	return true
}

// streamOf looks among the members on either side of a record's text.
func (w *jsonWalk) streamOf(content Line, record *object, isDockers bool) (stream []byte, ok bool) {
	const nearby = 4096
	text := w.line.Text
	start := content.start - w.line.start
	end := start + len(content.Text)
	before := text[max(record.start, start-nearby):start]
	after, _, _ := bytes.Cut(text[end:min(len(text), end+nearby)], []byte("}"))
	member := func(key string) []byte {
		if found := stringAfter(before, key); found != nil {
			return found
		}
		return stringAfter(after, key)
	}
	if isDockers {
		stream = member(`"stream":`)
		return stream, stream != nil && member(`"time":`) != nil
	}
	return member(`"Package":`), string(member(`"Action":`)) == "output"
}

// stringAfter returns the string that follows a key, or nil.
func stringAfter(text []byte, key string) []byte {
	_, rest, _ := bytes.Cut(text, []byte(key))
	rest, isString := bytes.CutPrefix(bytes.TrimLeft(rest, blanks), []byte(`"`))
	value, _, closed := bytes.Cut(rest, []byte(`"`))
	if !isString || !closed {
		return nil
	}
	return value
}

// readPart delivers the lines that a part ends, and keeps the start of the next.
func (r *Reader) readPart(stream []byte, part Line) {
	newline := bytes.LastIndexByte(part.Text, '\n')
	if newline >= 0 {
		own := r.Source
		r.split(r.join(stream, part.slice(0, newline+1)), r.unwrap)
		r.Source, part = own, part.from(newline+1)
	}
	if len(part.Text) == 0 {
		return
	}
	begun := r.join(stream, part)
	if !r.keep(stream, begun) {
		r.split(begun, r.unwrap)
	}
}

// guessPart is for while no record has had a newline. Forwarders write the same
// members but drop it, so the text is read as a line, and kept as a part only if it says nothing.
func (r *Reader) guessPart(stream []byte, part Line) {
	const maxGuesses = 8
	framed := r.framed
	r.split(part, r.unwrap)
	r.era++
	begun := r.join(stream, part)
	r.guesses++
	if r.guesses > maxGuesses || r.framed > framed || slices.Contains(part.Text, '\n') {
		return
	}
	if known, _ := r.Classify(part.Text); !known && r.keep(stream, begun) {
		r.begun[len(r.begun)-1].guessed = true
		r.era++
	}
}
