package names

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rustHashLength is the length of a legacy name's last part: h and 16 digits.
const rustHashLength = 17

// decodeLegacyRust reads Rust's older mangling, a C++ nested name that ends in
// a hash.
func decodeLegacyRust(symbol string, style Style) (string, bool) {
	rest, ok := strings.CutPrefix(symbol, "_ZN")
	if !ok || !strings.Contains(rest, "17h") {
		return "", false
	}
	var path []string
	for !strings.HasPrefix(rest, "E") {
		tail := strings.TrimLeft(rest, digits)
		length, err := strconv.Atoi(rest[:len(rest)-len(tail)])
		if err != nil || length == 0 || length > len(tail) {
			return "", false
		}
		path = append(path, unescapeRust(tail[:length]))
		rest = tail[length:]
	}
	if len(path) < 2 || !isRustHash(path[len(path)-1]) || rest != "E" && rest[1] != '.' {
		return "", false
	}
	if style != Verbose {
		path = path[:len(path)-1]
	}
	return strings.Join(path, "::"), true
}

func isRustHash(s string) bool {
	return len(s) == rustHashLength && s[0] == 'h' && consistsOf(s[1:], digits+"abcdef")
}

// unescapeRust decodes one part of a legacy path.
func unescapeRust(part string) string {
	if strings.HasPrefix(part, "_$") {
		part = part[1:] // only there because a part cannot begin with $
	}
	part = strings.ReplaceAll(part, "..", "::")
	var out strings.Builder
	for {
		plain, escaped, _ := strings.Cut(part, "$")
		code, rest, closed := strings.Cut(escaped, "$")
		char, known := rustEscape(code)
		if !closed || !known {
			return out.String() + part
		}
		out.WriteString(plain)
		out.WriteRune(char)
		part = rest
	}
}

// rustEscape returns the character that $code$ stands for.
func rustEscape(code string) (rune, bool) {
	switch code {
	case "SP":
		return '@', true
	case "BP":
		return '*', true
	case "RF":
		return '&', true
	case "LT":
		return '<', true
	case "GT":
		return '>', true
	case "LP":
		return '(', true
	case "RP":
		return ')', true
	case "C":
		return ',', true
	}
	hex, ok := strings.CutPrefix(code, "u")
	n, err := strconv.ParseUint(hex, 16, 31)
	char := rune(n)
	return char, ok && err == nil && utf8.ValidRune(char) && !unicode.IsControl(char)
}
