package inflate

import "math/bits"

const (
	literalSymbols  = 288
	distanceSymbols = 32
	maxCodeLength   = 15

	// Codes up to these lengths take one look-up. Longer ones take a second,
	// in a subtable kept behind the main one.
	literalBits  = 11
	distanceBits = 8
)

// The sizes hold the most subtables that a complete code can need, and are
// powers of two so that indexing needs no bounds check.
type (
	literalTable  [8192]entry
	distanceTable [4096]entry
)

// An entry says what the next bits of input mean:
//
//	bits  0-7   how many bits to consume, extra bits included
//	bits  8-11  the length of the code alone
//	bits 12-15  flags
//	bits 16-31  a literal, the base of a length or distance, or a subtable's index
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isSubtable
	isEndOfBlock
	isInvalid
)

func (e entry) width() uint32 { return uint32(e) & 63 }
func (e entry) value() uint32 { return uint32(e) >> 16 }

// withExtraBits returns a length or distance, given the input at its code.
func (e entry) withExtraBits(input uint64) uint {
	return uint(e.value()) + uint(input&(1<<e.width()-1)>>(e>>8&15))
}

func ranged(base, extraBits int) entry { return entry(base<<16 | extraBits) }

func literalEntry(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return entry(symbol)<<16 | isLiteral
	case symbol == 256:
		return isEndOfBlock
	case n < 8:
		return ranged(n+3, 0)
	case n < 28:
		return ranged((4+n%4)<<(n/4-1)+3, n/4-1)
	case n == 28:
		return ranged(maxMatch, 0)
	}
	return isInvalid
}

func distanceEntry(symbol int) entry {
	switch {
	case symbol < 4:
		return ranged(symbol+1, 0)
	case symbol < 30:
		return ranged((2+symbol%2)<<(symbol/2-1)+1, symbol/2-1)
	}
	return isInvalid
}

// build fills table for the canonical Huffman code with the given lengths, and
// reports whether they form one.
func build(table []entry, mainBits int, lengths []uint8, meaning func(symbol int) entry) bool {
	var counts, nextCode [maxCodeLength + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	code := 0
	for length := 1; length <= maxCodeLength; length++ {
		nextCode[length] = code << 1
		code = nextCode[length] + counts[length]
	}
	// Only a code with no symbol, or with one of one bit, may be incomplete.
	if code != 1<<maxCodeLength && code != 0 && (counts[1] != 1 || code != 1<<(maxCodeLength-1)) {
		return false
	}

	main := table[:1<<mainBits]
	free := 1 << mainBits
	for i := range main {
		main[i] = isInvalid
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		// The stream holds codes with their first bit lowest.
		index := int(bits.Reverse16(uint16(nextCode[length])) >> (16 - length))
		nextCode[length]++
		e := meaning(symbol) + entry(length)<<8 + entry(length)
		target := main
		stride := 1 << length
		if int(length) > mainBits {
			size := 1 << (maxCodeLength - mainBits)
			link := &main[index%len(main)]
			if *link&isSubtable == 0 {
				*link = entry(free)<<16 | isSubtable
				free += size
			}
			target = table[link.value():][:size]
			index >>= mainBits
			stride >>= mainBits
		}
		for ; index < len(target); index += stride {
			target[index] = e
		}
	}
	return true
}
