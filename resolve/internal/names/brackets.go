package names

import "strings"

// matchBrackets returns, for each byte of text that opens a bracket, the index
// just past the byte that closes it. All other entries are zero.
func matchBrackets(text string) []int32 {
	ends := make([]int32, len(text))
	var open []int
	inAngles := func() bool { return len(open) > 0 && text[open[len(open)-1]] == '<' }
	closeAt := func(i int) {
		ends[open[len(open)-1]] = int32(i + 1)
		open = open[:len(open)-1]
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case 'o':
			i += max(len(operatorAt(text, i))-1, 0)
		case '(', '[', '{':
			open = append(open, i)
		case '<':
			if opensAngles(text[:i], text[i+1:]) {
				open = append(open, i)
			}
		case '>':
			if inAngles() && text[i-1] != '-' && !strings.HasPrefix(text[i:], ">=") {
				closeAt(i)
			}
		case ')', ']', '}':
			for inAngles() { // these were comparisons after all
				open = open[:len(open)-1]
			}
			if len(open) > 0 {
				closeAt(i)
			}
		}
	}
	return ends
}

// opensAngles tells a bracket from the < of a comparison or a shift, which
// demanglers write as (a)<(b) or a < b.
func opensAngles(before, after string) bool {
	if strings.HasSuffix(before, "operator()") {
		return true
	}
	return !strings.HasSuffix(strings.TrimSuffix(before, "<"), ")") && !hasAnyPrefix(after, " ", "=", "< ", "<=")
}

const operatorKeyword = "operator"

// operatorAt returns the name of the C++ operator that begins at text[i], if
// one does. For a conversion it returns the keyword and the space after it.
func operatorAt(text string, i int) string {
	rest, ok := strings.CutPrefix(text[i:], operatorKeyword)
	if !ok || i > 0 && (isWordByte(text[i-1]) || text[i-1] == '.') {
		return ""
	}
	symbol := longestPrefix(rest,
		"()", "[]", " new[]", " delete[]", `"" `, `""`, " ", ",", "~", "->", "->*",
		"<", "<<", "<=", "<<=", "<=>", ">", ">>", ">=", ">>=", "=", "==", "!", "!=",
		"+", "++", "+=", "-", "--", "-=", "*", "*=", "/", "/=", "%", "%=",
		"&", "&&", "&=", "|", "||", "|=", "^", "^=")
	if symbol == "" {
		return ""
	}
	// LLVM puts no space between operator< and its template arguments.
	if symbol == "<<" && len(rest) > 2 && (isWordByte(rest[2]) || strings.HasPrefix(rest[2:], anonymousNamespace)) {
		symbol = "<"
	}
	return text[i : i+len(operatorKeyword)+len(symbol)]
}

// longestPrefix returns the longest of the prefixes that s has, or "".
func longestPrefix(s string, prefixes ...string) string {
	longest := ""
	for _, prefix := range prefixes {
		if len(prefix) > len(longest) && strings.HasPrefix(s, prefix) {
			longest = prefix
		}
	}
	return longest
}

func hasAnyPrefix(s string, prefixes ...string) bool { return longestPrefix(s, prefixes...) != "" }
