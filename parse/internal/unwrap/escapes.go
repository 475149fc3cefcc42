package unwrap

import (
	"bytes"
	"strconv"
	"unicode/utf16"
)

const escapeByte = 0x1b

// terminalSequence reads a colour code or another control sequence, which
// stands for nothing.
func terminalSequence(text []byte) (string, int) {
	const maxLength = 2048
	text = text[:min(len(text), maxLength)]
	switch {
	case len(text) < 3:
	case text[1] == '[':
		for i := 2; i < len(text) && text[i] >= ' '; i++ {
			if text[i] >= '@' {
				return "", i + 1
			}
		}
	case text[1] == ']': // a hyperlink or title, ended by BEL or ESC \
		if i := 2 + bytes.IndexAny(text[2:], "\a\x1b"); i >= 2 && text[i] == '\a' {
			return "", i + 1
		} else if i >= 2 && i+1 < len(text) {
			return "", i + 2
		}
	case text[1] == '(':
		return "", 3
	}
	return "", 0
}

// syslogEscape reads rsyslog's octal form of the control characters in traces.
func syslogEscape(text []byte) (string, int) {
	switch string(text[:min(len(text), 4)]) {
	case "#011":
		return "\t", 4
	case "#012":
		return "\n", 4
	case "#015":
		return "\r", 4
	case "#033":
		return "\x1b", 4
	}
	return "", 0
}

// backslashEscape reads the escapes that quoting in most languages shares.
func backslashEscape(text []byte) (string, int) {
	if len(text) >= 2 {
		if i := bytes.IndexByte([]byte(`nrt\"`), text[1]); i >= 0 {
			return "\n\r\t\\\""[i : i+1], 2
		}
	}
	if bytes.HasPrefix(text, []byte(`\x1b`)) || bytes.HasPrefix(text, []byte(`\033`)) {
		return "\x1b", 4
	}
	return "", 0
}

// entity reads a character reference of XML's, or one of the few of HTML's that
// a browser makes of plain text. With all of them, "p = &sum;" would be one.
func entity(text []byte) (string, int) {
	name := entityName(text)
	length := len(name) + len("&;")
	if digits, isNumber := bytes.CutPrefix(name, []byte("#")); isNumber {
		base := 10
		if len(digits) > 0 && (digits[0] == 'x' || digits[0] == 'X') {
			base, digits = 16, digits[1:]
		}
		code, err := strconv.ParseUint(string(digits), base, 21)
		if err != nil {
			return "", 0
		}
		return string(rune(code)), length
	}
	switch string(name) {
	case "lt":
		return "<", length
	case "gt":
		return ">", length
	case "amp":
		return "&", length
	case "quot", "ldquo", "rdquo":
		return `"`, length
	case "apos", "lsquo", "rsquo":
		return "'", length
	case "nbsp", "ensp", "emsp", "thinsp":
		return " ", length
	}
	return "", 0
}

// entityName returns what stands between the & that text starts with and its semicolon, or nil.
func entityName(text []byte) []byte {
	const longest = 64
	text = text[:min(len(text), longest)]
	end := 1
	for end < len(text) && (isNameByte(text[end]) || end == 1 && text[end] == '#') {
		end++
	}
	if end == 1 || end == len(text) || text[end] != ';' {
		return nil
	}
	return text[1:end]
}

// jsonEscape reads an escape in a string that [stringEnd] has checked.
func jsonEscape(text []byte) (string, int) {
	if i := bytes.IndexByte([]byte("/bf"), text[1]); i >= 0 {
		return "/\b\f"[i : i+1], 2
	}
	if text[1] != 'u' {
		return backslashEscape(text)
	}
	unit := func(at int) rune {
		n, _ := strconv.ParseUint(string(text[at+2:at+6]), 16, 16)
		return rune(n)
	}
	if utf16.IsSurrogate(unit(0)) && bytes.HasPrefix(text[6:], []byte(`\u`)) {
		return string(utf16.DecodeRune(unit(0), unit(6))), 12
	}
	return string(unit(0)), 6
}

// hasWindowsPath recognises a path such as C:\new\shop.exe. Had the line been
// escaped, its backslashes would be doubled.
func hasWindowsPath(text []byte) bool {
	isLetter := func(b byte) bool { return b|0x20-'a' < 26 }
	for at := 0; ; at++ {
		n := bytes.Index(text[at:], []byte(`:\`))
		at += n
		if n < 0 || at+3 >= len(text) {
			return false
		}
		isDrive := at > 0 && isLetter(text[at-1]) && (at == 1 || bytes.IndexByte([]byte(" \t([\"'`=:?\\"), text[at-2]) >= 0)
		// In "thread A:\n#0", a line ends.
		isEscape := bytes.IndexByte([]byte(`nrt`), text[at+2]) >= 0 && !isLetter(text[at+3]) || text[at+2] == '\\' || text[at+2] == '"'
		if isDrive && !isEscape {
			return true
		}
	}
}
