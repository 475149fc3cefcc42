package pattern

import (
	"iter"
	"math/bits"
)

// A Set holds small numbers, which stand for patterns. It grows as it has to.
type Set []uint64

// Add puts n in the set.
func (s *Set) Add(n int) {
	word := uint(n) / 64
	if word >= uint(len(*s)) {
		s.grow(int(word) + 1)
	}
	(*s)[word] |= 1 << (uint(n) % 64)
}

// Has reports whether n is in the set.
func (s Set) Has(n int) bool { return n/64 < len(s) && s[n/64]&(1<<(n%64)) != 0 }

// Merge adds everything in other.
func (s *Set) Merge(other Set) {
	s.grow(len(other))
	words := (*s)[:len(other)]
	for i, word := range other {
		words[i] |= word
	}
}

func (s *Set) grow(length int) {
	for len(*s) < length {
		*s = append(*s, 0)
	}
}

// Clear empties the set, and keeps its length.
func (s Set) Clear() { clear(s) }

// All yields the numbers in ascending order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
