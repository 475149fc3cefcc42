package unwrap

import "bytes"

// MemberKey is that of the member which btfilt adds to a JSON object that is a frame.
const MemberKey = "btfilt"

// An object is a JSON object whose closing brace has yet to come.
type object struct {
	start  int
	arrays int // how many are open in it
	// It is no frame itself if it holds an object, or a string that has frames.
	holdsMore bool
	hasNumber bool
	// addedAt is where btfilt's own member starts, and added are its strings.
	addedAt int
	added   []Line
}

// A jsonWalk reads the JSON in one line, which can be any part of a document.
type jsonWalk struct {
	*Reader
	line Line
	open []object
	key  Line
	// cutShort is set if the line ends inside a string.
	cutShort bool
}

// unwrapJSON delivers the strings from start on, and each object that may be a frame.
func (r *Reader) unwrapJSON(l Line, start int) {
	const usualDepth = 4
	w := jsonWalk{Reader: r, line: l, open: make([]object, 1, usualDepth)} // the first stands for the line
	for at := start; at < len(l.Text); at++ {
		inner := &w.open[len(w.open)-1]
		switch c := l.Text[at]; {
		case c == '"':
			at = w.readString(at)
		case c == '{':
			inner.holdsMore = true
			w.open = append(w.open, object{start: at})
		case c == '}' && len(w.open) > 1:
			w.closeObject(at)
		case c == '[':
			inner.arrays++
		case c == ']':
			inner.arrays--
		case c >= '0' && c <= '9':
			at = w.readNumber(at)
		}
	}
	// An object that goes on in the next line can gain a member all the same.
	if last := bytes.TrimRight(l.Text, blanks); len(w.open) > 1 && w.open[len(w.open)-1].arrays == 0 && !w.cutShort && last[len(last)-1] == ',' {
		w.closeObject(len(last) - 1)
	}
}

// readString returns where the string that opens at a place closes.
func (w *jsonWalk) readString(open int) int {
	text := w.line.Text
	end, p := stringEnd(text, open)
	content := w.line.slice(open+1, end)
	inner := &w.open[len(w.open)-1]
	if p == unfinished {
		w.cutShort = true
		w.readValue(content, inner)
		return len(text)
	}
	if !bytes.HasPrefix(bytes.TrimLeft(text[end+1:], " \t"), []byte(":")) {
		w.readValue(content, inner)
		return end
	}
	w.key = content
	if string(content.Text) == MemberKey {
		inner.addedAt = max(0, bytes.LastIndexByte(text[:open], ','))
	}
	return end
}

func (w *jsonWalk) readValue(content Line, inner *object) {
	key := w.key.Text
	value := content.decode('\\', jsonEscape)
	value.Break = LF
	value.Quoted++
	isMember := len(w.open) > 1 && inner.arrays == 0
	switch {
	case string(key) == MemberKey && inner.addedAt > 0:
		inner.added = append(inner.added, value)
		return
	case isMember && w.readOutput(value, content, inner):
		inner.holdsMore = true
		return
	case isMessageKey(key) || bytes.IndexByte(value.Text, '\n') >= 0:
	case isMember && isOneNumber(value.Text):
		inner.hasNumber = true
		return
	case string(key) == w.frameKey && !isOneNumber(value.Text):
	case w.Interesting(value.Text):
		w.frameKey = string(key)
	case w.HasNumber(value.Text):
		value.Kind = Value
	default:
		return
	}
	before := w.framed
	w.split(value, w.unwrap)
	inner.holdsMore = inner.holdsMore || w.framed > before || w.HasNumber(value.Text)
}

// readNumber returns the place of its last digit.
func (w *jsonWalk) readNumber(start int) int {
	const shortestOffset = 4
	text := w.line.Text
	end := start
	for end < len(text) && text[end] >= '0' && text[end] <= '9' {
		end++
	}
	if end-start >= shortestOffset {
		w.open[len(w.open)-1].hasNumber = true
	}
	// A crash's record can say "signal":11.
	if keyStart := w.key.start - w.line.start; bytes.HasPrefix(w.key.Text, []byte("sig")) && keyStart >= 0 && start-keyStart < 16 {
		member := w.line.slice(keyStart, end)
		member.Kind = Value
		w.deliver(member)
	}
	return end - 1
}

func (w *jsonWalk) closeObject(end int) {
	closed := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	if closed.holdsMore || !closed.hasNumber {
		return
	}
	if closed.addedAt > closed.start {
		end = closed.addedAt
	}
	record := w.line.slice(closed.start, end)
	record.Kind, record.Break = Record, Member
	w.deliver(record)
	for _, added := range closed.added {
		w.deliver(Line{Text: append([]byte("    "), added.Text...), Kind: Aside})
	}
}

func isOneNumber(text []byte) bool {
	const shortest = 3
	digits := bytes.TrimPrefix(text, []byte("0x"))
	return len(digits) >= shortest && len(bytes.TrimLeft(digits, hexDigits)) == 0 && bytes.ContainsAny(text, "0123456789")
}

// isMessageKey is also true of no key, as in an array.
func isMessageKey(key []byte) bool {
	switch string(key) {
	case "", "log", "msg", "message", "MESSAGE", "Output", "textPayload":
		return true
	}
	return false
}
