package pe

import (
	"bytes"
	"slices"

	"btfilt/resolve/internal/source"
)

// callees returns in order the x86 functions that direct calls show to exist. With
// no .pdata, nothing else keeps an export from covering the hidden functions after it.
func (f *file) callees() (starts []source.Address) {
	const call = 0xe8
	unread := uint64(len(f.data)) // so that overlapping sections cost no more
	for _, s := range f.sections {
		if !s.isCode() {
			continue
		}
		code := upTo(f.stored(s), 0, unread)
		unread -= uint64(len(code))
		for at, opcode := range code {
			if opcode != call {
				continue
			}
			target := uint64(uint32(at) + jumpSize + uint32At(code, uint64(at)+1))
			if target < uint64(len(code)) && endsFunction(code[:target]) {
				starts = append(starts, f.address(s.start+rva(target)))
			}
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// endsFunction keeps out bytes that only look like a call, as in "movl $16, -0x18(%ebp)".
func endsFunction(code []byte) bool {
	const returnsAndPadding, returnAndPop = "\xc3\xcc\x90", 0xc2
	n := len(code)
	return n >= 3 && (bytes.IndexByte([]byte(returnsAndPadding), code[n-1]) >= 0 || code[n-3] == returnAndPop && code[n-1] == 0)
}
