package symlist

import (
	"slices"
	"strings"
)

const pprofHeader = "--- symbol"

// readPprof reads the "ADDRESS outer--inner" lines of the symbol section, and
// stops before the binary profile that follows.
func (l *List) readPprof(text string) {
	for _, line := range lines(text) {
		if line == pprofHeader || strings.HasPrefix(line, "binary=") {
			continue
		}
		if strings.HasPrefix(line, "---") {
			return
		}
		field, name := cutField(line)
		address, ok := parseHex(field)
		switch {
		case !ok || name == "":
			l.skipped++
		case name != "??" && !hasHexPrefix(name): // pprof's ways to say "unknown"
			l.add(symbol{address, address + 1, name})
		}
	}
}

// pprofNames splits a chain of inlined calls, and puts the innermost first.
func pprofNames(chain string) []string {
	var names []string
	start := 0
	for i := 1; i+2 < len(chain); i++ {
		// In a longer run of dashes, as in "operator---f", the last two separate.
		if i > start && chain[i:i+2] == "--" && chain[i+2] != '-' && !endsInOperator(chain[start:i]) {
			names = append(names, trimFunctionAddress(chain[start:i]))
			start = i + 2
		}
	}
	names = append(names, trimFunctionAddress(chain[start:]))
	slices.Reverse(names)
	return names
}

func endsInOperator(s string) bool {
	before, ok := strings.CutSuffix(s, "operator")
	return ok && (before == "" || strings.HasSuffix(before, ":") || strings.HasSuffix(before, " "))
}

// trimFunctionAddress removes the "<0000000000001188>" by which pprof tells
// functions of one name apart. Its padding tells it from a template argument.
func trimFunctionAddress(name string) string {
	open := strings.LastIndexByte(name, '<')
	if open <= 0 {
		return name
	}
	digits, closed := strings.CutSuffix(name[open+1:], ">")
	padded := len(digits) == 16 || len(digits) == 8 && digits[0] == '0'
	if _, ok := parseHex(digits); ok && closed && padded {
		return name[:open]
	}
	return name
}
