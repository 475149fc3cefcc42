package format

import (
	"encoding/binary"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// Printable spells out whatever in text could act on a terminal or break a
// line: control characters, changes of writing direction and invalid UTF-8.
func Printable(text string) string {
	if plainPrefix(text) == len(text) {
		return text
	}
	return string(appendPrintable(nil, text))
}

func appendPrintable(out []byte, text string) []byte {
	for {
		n := plainPrefix(text)
		out = append(out, text[:n]...)
		text = text[n:]
		if text == "" {
			return out
		}
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1:
			out = fmt.Appendf(out, `\x%02x`, text[0])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
}

// plainPrefix returns how much of text is printable ASCII. C++ names make up
// most of the output, so it tests eight bytes at a time.
func plainPrefix(text string) (n int) {
	for ; n+32 <= len(text); n += 32 {
		b := text[n : n+32]
		if unprintable(b)|unprintable(b[8:])|unprintable(b[16:])|unprintable(b[24:]) != 0 {
			break
		}
	}
	for n+8 <= len(text) && unprintable(text[n:]) == 0 {
		n += 8
	}
	for n < len(text) && text[n] >= ' ' && text[n] <= '~' {
		n++
	}
	return n
}

// unprintable is zero if the first eight bytes are printable ASCII.
func unprintable(text string) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64([]byte(text[:8]))
	return (word | (word + ones) | (word - ' '*ones)) & (0x80 * ones)
}
