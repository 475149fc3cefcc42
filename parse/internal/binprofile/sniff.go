package binprofile

import (
	"bufio"
	"errors"
	"slices"
)

// A verdict is what the start of a stream shows.
type verdict uint8

const (
	undecided verdict = iota
	isProfile
	isOther
)

// sniffProtobuf has no magic to go by, and a profile can start with a line break or
// an H. So it asks for a byte that no text has, both to say yes and to wait for more.
func sniffProtobuf(in *bufio.Reader) bool {
	for wanted := 1; ; {
		_, err := in.Peek(wanted)
		head, _ := in.Peek(in.Buffered())
		found := judge(head)
		if found != undecided || err != nil || !isBinary(head) {
			return found == isProfile
		}
		wanted = len(head) + 1
	}
}

// isBinary looks for a control character that programs do not write to a terminal.
func isBinary(data []byte) bool {
	const shiftIn, escape = 0x0f, 0x1b
	return slices.ContainsFunc(data, func(b byte) bool { return b < '\a' || b > shiftIn && b < ' ' && b != escape })
}

// judge reads the fields of a Profile, in whichever order, up to the first that is
// proof. Damage after that is then reported, and not passed through as a log.
func judge(head []byte) verdict {
	// A table of strings can come first, and be longer than the head.
	const enoughStrings = 8
	stringCount := 0
	for rest := head; len(rest) > 0; {
		f, after, err := cutField(rest)
		switch {
		case !isProfileTag(tag(rest[0])) || errors.Is(err, errEncoding):
			return isOther
		case err != nil:
			return judgePartial(rest)
		}
		rest = after
		switch {
		case f.tag == stringTag:
			if (stringCount == 0) != (len(f.body) == 0) { // the table starts with the empty string
				return isOther
			}
			stringCount++
			if stringCount == enoughStrings {
				return isProfile
			}
		case isMessage(f.tag):
			count, ok := countFields(f)
			if !ok {
				return isOther
			}
			if count >= 2 && isBinary(f.raw) {
				return isProfile
			}
		}
	}
	return undecided
}

// judgePartial spares a wait for the rest of a message that starts wrongly, as "\nready\x00" does.
func judgePartial(data []byte) verdict {
	t, start, _, err := measureField(data)
	if err == nil && isMessage(t) && start < len(data) && !belongsIn(t, tag(data[start])) {
		return isOther
	}
	return undecided
}

func isMessage(t tag) bool {
	return slices.Contains([]tag{sampleTypeTag, sampleTag, mappingTag, locationTag, functionTag, periodTypeTag}, t)
}

func isProfileTag(t tag) bool {
	const firstNumeric, lastNumeric = 7, 15
	if isMessage(t) || t == stringTag || t == commentsTag {
		return true
	}
	return t.wireType() == varint && t.number() >= firstNumeric && t.number() <= lastNumeric && t.number() != periodTypeTag.number()
}

// countFields fails if a message has one that its type has not.
func countFields(message field) (count int, ok bool) {
	for rest := message.body; len(rest) > 0; count++ {
		f, after, err := cutField(rest)
		if err != nil || !belongsIn(message.tag, f.tag) {
			return 0, false
		}
		rest = after
	}
	return count, true
}

func belongsIn(message, t tag) bool {
	const lineTag = 4<<3 | delimited
	isNumber := t.wireType() == varint
	switch message {
	case sampleTag:
		return t.number() <= 3 && (isNumber || t.wireType() == delimited)
	case mappingTag:
		return isNumber && t.number() <= 10
	case locationTag:
		return isNumber && t.number() <= 5 && t.number() != lineTag.number() || t == lineTag
	case functionTag:
		return isNumber && t.number() <= 5
	}
	return isNumber && t.number() <= 3 // a type, a unit and, from OpenTelemetry, a temporality
}
