package source

import "math/bits"

// Sort orders items by address, keeping equal ones in order. It is a radix
// sort: a program's addresses differ in few bits, and with tens of thousands of
// them slices.SortFunc takes as long as reading their debug info.
func Sort[T any](items []T, addressOf func(*T) Address) {
	const digitBits = 11
	if len(items) < 2 {
		return
	}
	var differing Address
	for i := range items {
		differing |= addressOf(&items[i]) ^ addressOf(&items[0])
	}
	from, to := items, make([]T, len(items))
	for shift := 0; shift < bits.Len64(uint64(differing)); shift += digitBits {
		var next [1 << digitBits]int32
		for i := range from {
			next[addressOf(&from[i])>>shift%(1<<digitBits)]++
		}
		var start int32
		for digit, count := range next {
			next[digit] = start
			start += count
		}
		for i := range from {
			place := &next[addressOf(&from[i])>>shift%(1<<digitBits)]
			to[*place] = from[i]
			*place++
		}
		from, to = to, from
	}
	copy(items, from)
}
