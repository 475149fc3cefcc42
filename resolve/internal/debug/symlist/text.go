package symlist

import (
	"iter"
	"strings"
)

// lines yields the lines that are not blank, trimmed, with their numbers.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimSpace(line)
			if line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// expectedLines is how many entries to make room for. It does not trust the
// count of newlines alone, since a file may hold nothing else.
func expectedLines(text string) int {
	const shortLine = 16
	return min(strings.Count(text, "\n"), len(text)/shortLine) + 1
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// cutField splits s around its first run of blanks.
func cutField(s string) (field, rest string) {
	end := 0
	for end < len(s) && !isBlank(s[end]) {
		end++
	}
	next := end
	for next < len(s) && isBlank(s[next]) {
		next++
	}
	return s[:end], s[next:]
}

func hasHexPrefix(s string) bool {
	return len(s) > 2 && s[0] == '0' && (s[1] == 'x' || s[1] == 'X')
}

const maxHexDigits = 16

// parseHex reads a number with or without 0x. Unlike strconv it does not
// allocate on failure, which is routine while kinds are told apart.
func parseHex(s string) (n Address, ok bool) {
	if hasHexPrefix(s) {
		s = s[2:]
	}
	if s == "" || len(s) > maxHexDigits {
		return 0, false
	}
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			letter := (s[i] | 0x20) - 'a'
			if letter > 5 {
				return 0, false
			}
			digit = letter + 10
		}
		n = n<<4 | Address(digit)
	}
	return n, true
}
