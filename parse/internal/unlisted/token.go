// Package unlisted reads addresses out of lines whose layout no dialect describes.
// It only says what the numbers could be; whether they are a trace at all is for
// the object's code to confirm.
//
// It reads the first 64 KiB of a line and 4,096 tokens of it, in linear time.
package unlisted

import "bytes"

const (
	maxText   = 64 << 10
	maxTokens = 4096
)

type tokenKind uint8

const (
	// number is digits, with or without 0x.
	number tokenKind = iota
	// word is an identifier, with its scope and parameters if it has them.
	word
	// objectPath has a slash, or the ending of a library.
	objectPath
	// sourcePath has the ending of a source file, and perhaps a line.
	sourcePath
)

// A token is a number or a name. The punctuation between them is no token.
type token struct {
	kind tokenKind
	text []byte // a number's is without its 0x
	// gap is the punctuation before it.
	gap        []byte
	start, end int

	prefixed  bool // by 0x
	qualified bool // the word can only be a function
	enclosed  bool // in parentheses
	line      int  // of a source path
}

// follows reports whether the last mark before the token, blanks aside, is the given one.
func (t *token) follows(mark byte) bool {
	gap := bytes.TrimRight(t.gap, " \t")
	return len(gap) > 0 && gap[len(gap)-1] == mark
}

// isValue reports whether the token before it could be its key, as in `pc=`, `"pc": "` or `pc `.
func (t *token) isValue() bool { return len(bytes.Trim(t.gap, " \t:=\"'")) == 0 }

// A lexer splits one line.
type lexer struct {
	text   []byte
	at     int
	depth  int // of parentheses
	budget int // for looking ahead to closing brackets
}

func split(text []byte, tokens []token) []token {
	l := lexer{text: text[:min(len(text), maxText)], budget: 4 * maxText}
	gapStart := 0
	for l.at < len(l.text) && len(tokens) < maxTokens {
		start := l.at
		t, found := l.next()
		if found {
			t.start, t.end = start, l.at
			t.gap = l.text[gapStart:start]
			t.enclosed = l.depth > 0
			tokens = append(tokens, t)
			gapStart = l.at
		}
	}
	return tokens
}

func (l *lexer) next() (t token, found bool) {
	c := l.text[l.at]
	if l.has("0x0x") { // from printf("0x%p")
		l.at += len("0x")
	}
	if digits := pascalNumberAt(l.text[l.at:]); digits != nil {
		l.at += len("$") + len(digits)
		return token{kind: number, text: digits, prefixed: true}, true
	}
	if t, found := l.windowsToken(); found {
		return t, true
	}
	if isHexDigit(c) {
		if digits, prefixed := numberAt(l.text[l.at:]); digits != nil && l.isNumber(digits, prefixed) {
			return l.number(digits, prefixed)
		}
	}
	if isWordByte(c) || c == '/' || c == '.' && (l.has("./") || l.has("../")) || c == '(' && l.has(anonymous) {
		return l.name(), true
	}
	switch c {
	case '(':
		l.depth++
	case ')':
		l.depth = max(0, l.depth-1)
	}
	l.at++
	return token{}, false
}

const anonymous = "(anonymous namespace)"

func (l *lexer) has(text string) bool { return bytes.HasPrefix(l.text[l.at:], []byte(text)) }

// peek returns the byte at a distance from the next one, or zero.
func (l *lexer) peek(distance int) byte {
	if at := l.at + distance; at >= 0 && at < len(l.text) {
		return l.text[at]
	}
	return 0
}

// numberAt returns the hexadecimal digits that text starts with, if they are a whole word.
func numberAt(text []byte) (digits []byte, prefixed bool) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text, prefixed = text[2:], true
	}
	n := 0
	for n < len(text) && isHexDigit(text[n]) {
		n++
	}
	end := n
	if prefixed && n < len(text) && (text[n] == 'p' || text[n] == 'L') { // a slip in printf's format, or C's suffix
		end++
	}
	if n == 0 || end < len(text) && isWordByte(text[end]) {
		return nil, false
	}
	return text[:n], prefixed
}

// pascalNumberAt is for "$00000000004010A9".
func pascalNumberAt(text []byte) []byte {
	const shortest = 8
	if text[0] != '$' {
		return nil
	}
	digits, prefixed := numberAt(text[1:])
	if prefixed || len(digits) < shortest {
		return nil
	}
	return digits
}

// isNumber tells digits from words such as "add" and "face".
func (l *lexer) isNumber(digits []byte, prefixed bool) bool {
	before := l.peek(-1)
	return prefixed || bytes.ContainsAny(digits, decimalDigits) || len(digits) >= 8 || before == '+' || before == '@'
}

// number passes over the parts of dates, times, versions, UUIDs and ranges.
func (l *lexer) number(digits []byte, prefixed bool) (t token, found bool) {
	joinedToLast := l.isJoint(-1, -2, prefixed)
	l.at += len(digits)
	if prefixed {
		l.at += len("0x")
		l.skipWord()
	}
	joinedToNext := l.isJoint(0, 1, prefixed || l.peek(2) == 'x') && l.peek(0) != '/'
	return token{kind: number, text: digits, prefixed: prefixed}, !joinedToLast && !joinedToNext
}

// isJoint reports whether the byte at one distance joins a number to the one at another.
func (l *lexer) isJoint(mark, other int, prefixed bool) bool {
	switch l.peek(mark) {
	case '-':
		return isWordByte(l.peek(other))
	case '.':
		return isDigit(l.peek(other)) && !prefixed
	case ':':
		return isDigit(l.peek(other)) && !prefixed && !isHexDigit(l.peek(other*3))
	}
	return false
}

func (l *lexer) name() token {
	start := l.at
	if l.has(anonymous) {
		l.at += len(anonymous)
	}
	l.skipPath()
	text := l.text[start:l.at]
	switch {
	case isSource(text):
		return token{kind: sourcePath, text: text, line: l.lineNumber()}
	case isObject(text) && !l.hasPID(), l.isModule():
		return token{kind: objectPath, text: text}
	}
	plainEnd := l.at
	l.skipSignature()
	text = l.text[start:l.at]
	l.skipVersion()
	mangled := bytes.HasPrefix(text, []byte("_Z")) || bytes.HasPrefix(text, []byte("_R"))
	return token{kind: word, text: text, qualified: start+len(text) > plainEnd || mangled}
}

// hasPID recognises the end of a logger's tag, as in "/usr/bin/shop[812]: ".
func (l *lexer) hasPID() bool {
	end := 1
	for isDigit(l.peek(end)) {
		end++
	}
	return l.peek(0) == '[' && end > 1 && l.peek(end) == ']' && l.peek(end+1) == ':'
}

func (l *lexer) skipPath() {
	for start := l.at; l.at < len(l.text); l.at++ {
		c := l.text[l.at]
		switch {
		case c == '+' || c == '-':
			digits, prefixed := numberAt(l.text[l.at+1 : min(len(l.text), l.at+20)])
			isOffset := prefixed || c == '+' && digits != nil && l.peek(1+len(digits)) != '.'
			if isOffset || l.peek(1) == '>' || l.peek(1) == ' ' {
				return
			}
		case c == '/':
			// In "f+0x1a/0x40" a size follows.
			if l.peek(1) == '0' && l.peek(2) == 'x' && l.at == start {
				l.at++
				l.skipPath()
				return
			}
		case c == '.':
			if next := l.peek(1); !isWordByte(next) && next != '/' && next != '.' && l.at > start {
				return
			}
		case !isWordByte(c) && c != '~':
			return
		}
	}
}

func (l *lexer) lineNumber() (line int) {
	if l.peek(0) != ':' && l.peek(0) != '(' || !isDigit(l.peek(1)) {
		return 0
	}
	l.at++
	for isDigit(l.peek(0)) && line < 1e8 {
		line = line*10 + int(l.peek(0)-'0')
		l.at++
	}
	return line
}

// skipSignature passes over the rest of a C++ or Rust name.
func (l *lexer) skipSignature() {
	for l.peek(0) != ' ' || l.peek(-1) == ')' {
		before := l.at
		switch {
		case bytes.HasSuffix(l.text[:l.at], []byte("operator")) && !l.has("::"):
			l.skipOperator()
		case l.has("::"):
			l.at += len("::")
			l.skipWord()
		case l.has(" const") && l.peek(-1) == ')':
			l.at += len(" const")
		case l.has("<"), l.has("("), l.has("{") && l.peek(-1) == ':', l.has("[abi:"):
			l.skipBrackets()
		}
		if l.at == before {
			return
		}
	}
}

func (l *lexer) skipWord() {
	for isWordByte(l.peek(0)) || l.peek(0) == '~' {
		l.at++
	}
}

func (l *lexer) skipOperator() {
	for range len("<<=") {
		if bytes.IndexByte([]byte("<>=!*/%&|^[]-+"), l.peek(0)) < 0 || l.has("+0x") {
			break
		}
		l.at++
	}
	if l.has("()") {
		l.at += len("()")
	}
}

// skipBrackets leaves those that hold an address or arguments, as in "shop(main+0x1a)" and "add(n=1)".
func (l *lexer) skipBrackets() {
	depth := 0
	for at := l.at; at < len(l.text) && l.budget > 0; at++ {
		l.budget--
		switch c := l.text[at]; c {
		case '(', '<', '{', '[':
			depth++
		case ')', '>', '}', ']':
			depth--
		case '+', '=', '/':
			return
		default:
			startsNumber := c == '0' && at+1 < len(l.text) && l.text[at+1] == 'x'
			if startsNumber || at == l.at+1 && isDigit(c) && l.has("(") {
				return
			}
		}
		if depth == 0 {
			l.at = at + 1
			return
		}
	}
}

// skipVersion passes over the end of "memcpy@@GLIBC_2.14" and "abort@plt".
func (l *lexer) skipVersion() {
	if l.has("@@") || l.has("@GLIBC") || l.has("@plt") {
		for l.peek(0) == '@' || l.peek(0) == '.' || isWordByte(l.peek(0)) {
			l.at++
		}
	}
}

func isSource(name []byte) bool {
	switch string(endingOf(name)) {
	case "c", "cc", "cpp", "cxx", "C", "h", "hh", "hpp", "hxx", "tcc", "inc", "ipp", "inl", "m", "mm", "S", "s", "cu",
		"rs", "go", "zig", "d", "nim", "swift", "f", "f90", "F90", "adb", "pas", "cr", "py", "js", "java", "rb", "lua":
		return true
	}
	return false
}

func isObject(name []byte) bool {
	switch string(endingOf(name)) {
	case "so", "elf", "exe", "bin", "out", "node", "dylib", "dll", "DLL", "EXE", "pyd", "axf":
		return true
	}
	isFolder := bytes.IndexByte(name, '/') >= 0 && len(bytes.Trim(name, "/.")) > 1 && !bytes.HasPrefix(name, []byte("/0x"))
	isAbbreviation := len(name) > 1 && name[1] == '/' && name[0] != '.' // "n/a", "I/O", a log's level in "E/shop"
	return isFolder && !isAbbreviation || bytes.Contains(name, []byte(".so."))
}

func endingOf(name []byte) []byte {
	dot := bytes.LastIndexByte(name, '.')
	if dot <= 0 {
		return nil
	}
	return name[dot+1:]
}

const decimalDigits = "0123456789"

func isDigit(b byte) bool { return b-'0' < 10 }

// isHexDigit has no branch, since digits and letters come in no order.
func isHexDigit(b byte) bool {
	const digits, letters = 0x3ff, 0x3f<<('A'-'0') | 0x3f<<('a'-'0')
	return uint64(digits|letters)>>(b-'0')&1 != 0
}

func isWordByte(b byte) bool { return isDigit(b) || b|0x20-'a' < 26 || b == '_' || b == '$' }
