package unlisted

import (
	"bytes"
	"slices"
)

// windowsToken reads a path with a drive, or an address with a backquote between its halves.
func (l *lexer) windowsToken() (t token, found bool) {
	switch {
	case l.peek(1) == ':' && l.peek(2) == '\\' && l.peek(0)|0x20-'a' < 26:
		return l.windowsPath(), true
	case l.peek(halfDigits) == '`':
		return l.halves(0)
	case l.peek(len("0x")+halfDigits) == '`' && l.has("0x"):
		return l.halves(len("0x"))
	}
	return token{}, false
}

const halfDigits = 8

func (l *lexer) halves(prefix int) (t token, found bool) {
	high, _ := numberAt(l.text[l.at+prefix:])
	low, _ := numberAt(l.text[l.at+prefix+halfDigits+1:])
	if len(high) != halfDigits || len(low) != halfDigits {
		return token{}, false
	}
	l.at += prefix + 2*halfDigits + 1
	return token{kind: number, text: slices.Concat(high, low), prefixed: true}, true
}

// windowsPath lets folders hold blanks and parentheses, as "Program Files (x86)" does.
func (l *lexer) windowsPath() token {
	const longestPath = 260
	start := l.at
	l.at += len(`C:`)
	rest := l.text[l.at:min(len(l.text), start+longestPath)]
	if end := bytes.IndexAny(rest, ":\"<>|?*\t"); end >= 0 {
		rest = rest[:end]
	}
	l.at += bytes.LastIndexByte(rest, '\\') + 1
	l.skipPath()
	text := l.text[start:l.at]
	if isSource(text) {
		return token{kind: sourcePath, text: text, line: l.lineNumber()}
	}
	return token{kind: objectPath, text: text}
}

// isModule reports whether the name just read is that in "cart!checkout+0x1a".
func (l *lexer) isModule() bool {
	return l.peek(0) == '!' && isWordByte(l.peek(1)) && !isDigit(l.peek(1))
}
