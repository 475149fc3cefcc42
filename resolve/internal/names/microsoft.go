package names

import (
	"strconv"
	"strings"

	"btfilt/resolve/internal/msvc"
)

// isMicrosofts tells ?add@cart@@YAHH@Z from the ?? that stands for no name.
func isMicrosofts(name string) bool {
	return strings.HasPrefix(name, "?") && strings.Contains(name, "@")
}

func decodeMicrosofts(symbol string, style Style) (string, bool) {
	if style == Verbose {
		return msvc.Demangle(symbol, msvc.Full)
	}
	return msvc.Demangle(symbol, msvc.Plain)
}

// respellMicrosofts gives the scopes in a readable name GCC's spelling, so that
// `main'::`2'::<lambda_1> and main::__l2::<lambda_1> are both main::{lambda#1}.
func respellMicrosofts(text string) string {
	if !strings.ContainsAny(text, "`?") && !strings.Contains(text, "<lambda_") && !strings.Contains(text, "::__l") {
		return text
	}
	var out []byte
	var open []int // where in out each backquote is
	for rest := text; rest != ""; {
		if gnu, length := microsoftsScope(rest); length > 0 {
			out, rest = append(out, gnu...), rest[length:]
			continue
		}
		last := len(open) - 1
		switch {
		case rest[0] == '`', last >= 0 && rest[0] == '\'' && out[len(out)-1] == ' ': // `dynamic initializer for 'till''
			open = append(open, len(out))
			out = append(out, rest[0])
		case rest[0] == '\'' && last >= 0:
			out = closeQuote(out, open[last], last > 0 || strings.HasPrefix(rest, "'::"))
			open = open[:last]
		default:
			out = append(out, rest[0])
		}
		rest = rest[1:]
	}
	return strings.ReplaceAll(string(out), " dtor}", " destructor}")
}

// closeQuote takes the quotes off a scope. Any other words in them go in braces,
// which keep their blanks: Till::{scalar deleting destructor}.
func closeQuote(out []byte, start int, isScope bool) []byte {
	if isScope {
		return append(out[:start], out[start+1:]...)
	}
	out[start] = '{'
	return append(out, '}')
}

// microsoftsScope returns GCC's spelling of the scope that text starts with, and its length there.
func microsoftsScope(text string) (gnu string, length int) {
	const hexDigits = digits + "abcdef"
	prefix := longestPrefix(text, "`anonymous namespace'", "`anonymous-namespace'", "?A0x", "<lambda_", "::__l", "::`")
	if prefix == "" {
		return "", 0
	}
	after := strings.TrimLeft(text[len(prefix):], hexDigits)
	number := text[len(prefix) : len(text)-len(after)]
	end := len(prefix) + len(number)
	switch {
	case prefix[0] == '`':
		return anonymousNamespace, len(prefix)
	case number == "":
	case prefix == "?A0x":
		return anonymousNamespace, end
	case prefix == "<lambda_" && strings.HasPrefix(after, ">"):
		// Older releases have a hash, which changes from build to build.
		ordinal, _ := strconv.ParseUint(number, 10, 16)
		if len(number) > len("999") {
			ordinal = 1
		}
		return "{lambda#" + strconv.FormatUint(max(ordinal, 1), 10) + "}", end + len(">")
	case !consistsOf(number, digits):
	case prefix == "::__l" && strings.HasPrefix(after, "::"):
		return "", end
	case prefix == "::`" && strings.HasPrefix(after, "'::"):
		return "", end + len("'")
	}
	return "", 0
}
