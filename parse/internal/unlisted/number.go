package unlisted

import (
	"encoding/binary"
	"slices"
)

const (
	// A program's code lies below userEnd, and a kernel's from kernelStart on.
	userEnd     = 1 << 48
	kernelStart = 0xffff << 48
	// Offsets into an object lie below offsetEnd.
	offsetEnd = 1 << 32
)

// parseHex and parseDecimal take hexadecimal digits.
func parseHex(digits []byte) (n uint64, ok bool) {
	for _, digit := range digits {
		n = n<<4 | uint64(digit&15+9*(digit>>6))
	}
	return n, len(digits) <= 16
}

func parseDecimal(digits []byte) (n uint64, ok bool) {
	for _, digit := range digits {
		n = n*10 + uint64(digit-'0')
	}
	return n, len(digits) <= 19 && isDecimal(digits)
}

func isDecimal(digits []byte) bool {
	return !slices.ContainsFunc(digits, func(digit byte) bool { return digit > '9' })
}

// bareAddress returns the address that digits with no 0x can be. Most such
// numbers are counts, times and hashes.
func bareAddress(digits []byte) (uint64, bool) {
	const shortest, longest = 6, 16
	if len(digits) < shortest || len(digits) > longest {
		return 0, false
	}
	n, _ := parseHex(digits)
	if isDecimal(digits) && digits[0] != '0' {
		switch len(digits) {
		case 9, 10, 11, 13: // seconds or milliseconds since 1970
			return 0, false
		case 14, 15: // where Linux loads a program, in decimal
			n, _ = parseDecimal(digits)
			return n, n >= 0x55<<40 && n < userEnd/2
		}
	}
	return n, n < userEnd || n >= kernelStart
}

// isOnStack recognises the main thread's stack on x86-64. With no ASLR, libraries lie just below it.
func isOnStack(n uint64) bool {
	return n >= 0x7ffc<<32 && n < 0x7ffff<<28 || n >= 0x7ffffff<<20 && n < 0x8000<<32
}

// NextBareAddress returns a place inside the first address from at on that has
// no 0x and eight digits or more, or -1. It looks at eight bytes at a time.
func NextBareAddress(text []byte, at int) int {
	const firstHalf, secondHalf = 0x80808080, 0x80808080 << 32
	for ; at < len(text); at += 8 {
		var hexBytes uint64
		if len(text)-at >= 8 {
			hexBytes = hexDigitsIn(binary.LittleEndian.Uint64(text[at:]))
		} else {
			hexBytes = hexDigitsIn(padded(text[at:]))
		}
		inside := at
		switch {
		case hexBytes&firstHalf == firstHalf:
		case hexBytes&secondHalf == secondHalf:
			inside += 4
		default:
			continue
		}
		start, end := digitsAround(text, inside)
		if isBareAddressAt(text, start, end) {
			return inside
		}
		at = max(at, end-8)
	}
	return -1
}

func padded(text []byte) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}

// hexDigitsIn sets the top bit of each byte that is a hexadecimal digit.
func hexDigitsIn(word uint64) uint64 {
	const ones = 0x0101010101010101
	ascii := word & (0x7f * ones)
	lower := ascii | 0x20*ones
	digits := (ascii + (0x80-'0')*ones) &^ (ascii + (0x80-'9'-1)*ones)
	letters := (lower + (0x80-'a')*ones) &^ (lower + (0x80-'f'-1)*ones)
	return (digits | letters) &^ word
}

func digitsAround(text []byte, at int) (start, end int) {
	const reach = 17 // which is too many for an address
	start, end = at, at+4
	for start > max(0, at-reach) && isHexDigit(text[start-1]) {
		start--
	}
	for end < len(text) && isHexDigit(text[end]) {
		end++
	}
	return start, end
}

func isBareAddressAt(text []byte, start, end int) bool {
	const shortest = 8
	isJoined := func(at int) bool {
		return at >= 0 && at < len(text) && (isWordByte(text[at]) || text[at] == '-' || text[at] == '.')
	}
	if end-start < shortest || isJoined(start-1) || isJoined(end) && text[end] != '.' {
		return false
	}
	_, ok := bareAddress(text[start:end])
	return ok
}
