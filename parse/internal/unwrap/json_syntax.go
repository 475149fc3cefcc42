package unwrap

import (
	"bytes"
	"iter"
)

// This file tells whether a line is a piece of JSON. A document can be broken
// into lines between any two tokens, and be cut short anywhere.

// jsonStart returns where JSON with a string in it starts that runs to the end of text, or -1.
func jsonStart(text []byte) int {
	if bytes.IndexByte(text, '"') < 0 {
		return -1
	}
	start := len(text) - len(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	if isJSON(text[start:], false) {
		return start
	}
	// Go's profiles have `# labels: {"till":"east"}`, which wraps no line.
	if hasPrefix(text, "# labels: ") {
		return -1
	}
	// Behind a prefix, it takes a record.
	const maxTries = 4
	for range maxTries {
		n := bytes.IndexByte(text[start:], '{')
		if n < 0 {
			break
		}
		start += n + 1
		if hasPrefix(bytes.TrimLeft(text[start:], blanks), `"`) && isJSON(text[start-1:], false) {
			return start - 1
		}
	}
	return -1
}

// leavesJSONOpen reports whether a value has to follow a piece of JSON.
func leavesJSONOpen(text []byte) bool {
	text = bytes.TrimRight(text, blanks)
	return len(text) > 0 && bytes.IndexByte([]byte("[,:"), text[len(text)-1]) >= 0
}

// IsJSON reports whether text can be a line inside a JSON document.
func IsJSON(text []byte) bool { return isJSON(text, true) }

// A Span is a part of a line.
type Span struct{ Start, End int }

// JSONTokens yields where the tokens of such a line are, but for one that is cut short.
func JSONTokens(text []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := 0; at < len(text); {
			if c := text[at]; c == ' ' || c == '\t' {
				at++
				continue
			}
			_, end, p := jsonTokenAt(text, at)
			if p != finished || !yield(Span{at, end}) {
				return
			}
			at = end
		}
	}
}

// A jsonToken is the kind of a token.
type jsonToken uint8

const (
	lineStart jsonToken = iota
	opener
	closer
	comma
	colon
	quotedText
	bareWord
)

// isJSON reports whether text is tokens in an order that JSON allows. Unless it is
// known to be inside a document, one that was cut short must have a key or open an array.
func isJSON(text []byte, inside bool) bool {
	last := lineStart
	for at := 0; at < len(text); {
		if c := text[at]; c == ' ' || c == '\t' {
			at++
			continue
		}
		token, end, p := jsonTokenAt(text, at)
		if p == malformed || !token.canFollow(last) {
			return false
		}
		if p == unfinished {
			return inside && last != lineStart
		}
		inside = inside || token == colon && last == quotedText || token == opener
		last, at = token, end
	}
	return last != lineStart
}

func (t jsonToken) canFollow(last jsonToken) bool {
	endsValue := last == closer || last == quotedText || last == bareWord
	switch t {
	case opener:
		return !endsValue || last == closer // records can stand in a row
	case closer:
		return last != colon
	case comma:
		return endsValue || last == lineStart
	case colon:
		return last == quotedText || last == lineStart
	}
	return !endsValue
}

func jsonTokenAt(text []byte, at int) (token jsonToken, end int, p progress) {
	switch text[at] {
	case '{', '[':
		return opener, at + 1, finished
	case '}', ']':
		return closer, at + 1, finished
	case ',':
		return comma, at + 1, finished
	case ':':
		return colon, at + 1, finished
	case '"':
		end, p = stringEnd(text, at)
		return quotedText, end + 1, p
	}
	end = at
	for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '-' || text[end] == '+' || text[end] == '.') {
		end++
	}
	switch {
	case isJSONWord(text[at:end]):
		return bareWord, end, finished
	case end == len(text) && end-at < len("-Infinity"):
		return bareWord, end, unfinished
	}
	return bareWord, end, malformed
}

// isJSONWord also takes the numbers that Python writes, though the standard has none such.
func isJSONWord(word []byte) bool {
	word = bytes.TrimPrefix(word, []byte("-"))
	switch string(word) {
	case "true", "false", "null", "NaN", "Infinity":
		return true
	}
	return len(word) > 0 && isDigit(word[0]) && len(bytes.TrimLeft(word, "0123456789.eE+-")) == 0
}

// stringEnd returns where the string that opens at a place closes. If it is
// unfinished, that is where its last whole character ends.
func stringEnd(text []byte, open int) (end int, p progress) {
	for end = open + 1; end < len(text); end++ {
		switch {
		case text[end] == '"':
			return end, finished
		case text[end] != '\\':
		case end+1 == len(text):
			return end, unfinished
		case text[end+1] == 'u':
			digits := text[end+2 : min(end+len(`\u0000`), len(text))]
			if len(bytes.TrimLeft(digits, hexDigits)) > 0 {
				return end, malformed
			}
			if len(digits) < len("0000") {
				return end, unfinished
			}
		case bytes.IndexByte([]byte(`"\/bfnrt`), text[end+1]) >= 0:
			end++
		default:
			return end, malformed
		}
	}
	return end, unfinished
}

const hexDigits = "0123456789abcdefABCDEF"
