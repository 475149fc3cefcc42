package macho

import (
	"debug/macho"

	"btfilt/resolve/internal/source"
)

// Since macOS 12, Apple's linker stores no plain pointers in data. Each is packed
// with the distance to the next in its page: see <mach-o/fixup-chains.h>. Go's
// module data is stored so whenever that linker is used, as it is for cgo.

// These are the formats of a pointer that x86-64 and arm64 use.
const (
	holdsAddress = 2 // DYLD_CHAINED_PTR_64
	holdsOffset  = 6 // DYLD_CHAINED_PTR_64_OFFSET
)

// A chainWalk follows the chains of one file.
type chainWalk struct {
	file  *file
	yield func(place, target source.Address) bool
	steps int // that are left, so that chains which overlap cost no more
}

// chainedPointers yields the place and target of each pointer into the file itself.
func (f *file) chainedPointers(yield func(place, target source.Address) bool) {
	if len(f.fixups) < 8 {
		return
	}
	walk := chainWalk{file: f, yield: yield, steps: len(f.data) / 4}
	starts := from(f.fixups, u32(f.fixups[4:]))
	for i := range f.segments {
		if len(starts) < 8+4*i || uint64(i) >= uint64(u32(starts)) {
			return
		}
		offset := u32(starts[4+4*i:])
		if offset != 0 && !walk.segment(&f.segments[i], from(starts, offset)) {
			return
		}
	}
}

// segment walks the chain of each page that a dyld_chained_starts_in_segment lists.
func (w *chainWalk) segment(segment *macho.Segment64, starts []byte) (more bool) {
	const pagesAt, noChain = 22, 0xffff
	if len(starts) < pagesAt {
		return false
	}
	pageSize, format := uint64(u16(starts[4:])), u16(starts[6:])
	if format != holdsAddress && format != holdsOffset {
		return true
	}
	pages := starts[pagesAt:]
	for page := range min(int(u16(starts[20:])), len(pages)/2) {
		first := u16(pages[2*page:])
		if first != noChain && !w.chain(segment, uint64(page)*pageSize+uint64(first), format) {
			return false
		}
	}
	return true
}

func (w *chainWalk) chain(segment *macho.Segment64, at uint64, format uint16) (more bool) {
	const targetMask, nextShift, nextMask, importBit, stride = 1<<36 - 1, 51, 1<<12 - 1, 1 << 63, 4
	for ; w.steps > 0; w.steps-- {
		word, ok := w.file.slice(segment.Offset+at, 8)
		if !ok {
			return false
		}
		packed := u64(word)
		target := source.Address(packed & targetMask)
		if format == holdsOffset {
			target += w.file.base()
		}
		if packed&importBit == 0 && !w.yield(source.Address(segment.Addr+at), target) {
			return false
		}
		next := packed >> nextShift & nextMask
		if next == 0 {
			return true
		}
		at += next * stride
	}
	return false
}
