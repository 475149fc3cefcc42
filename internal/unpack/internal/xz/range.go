package xz

// A probability is the chance, out of 2048, that the next bit in some context is 0.
type probability uint16

const (
	probabilityBits = 11
	evenChance      = 1 << (probabilityBits - 1)
	adaptShift      = 5
	// zeroTarget is where a run of zeros takes a probability, allowing for a shift that rounds down.
	zeroTarget = 1<<probabilityBits - 1<<adaptShift + 1
)

// A packedChunk is as long as a uint16 can count, so reading it needs no bounds check.
type packedChunk [1 << 16]byte

// A rangeDecoder turns packed bytes into bits. It is passed and returned by
// value, which keeps it in registers. Each bit needs a fill before it: the two
// are apart so that the compiler inlines both.
type rangeDecoder struct {
	width, code uint32
	used        int // bytes of the chunk
}

func (r rangeDecoder) fill(in *packedChunk) rangeDecoder {
	if r.width < 1<<24 {
		r.width <<= 8
		r.code = r.code<<8 | uint32(in[uint16(r.used)])
		r.used++
	}
	return r
}

// flag decodes a bit that the caller branches on.
func (r rangeDecoder) flag(p *probability) (rangeDecoder, bool) {
	bound := r.width >> probabilityBits * uint32(*p)
	if r.code < bound {
		r.width = bound
		*p += (1<<probabilityBits - *p) >> adaptShift
		return r, false
	}
	r.width -= bound
	r.code -= bound
	*p -= *p >> adaptShift
	return r, true
}

// bit decodes a bit of a number without a branch, which would often be
// mispredicted. It returns a mask that is all ones for 0, and empty for 1.
func (r rangeDecoder) bit(p uint32) (_ rangeDecoder, zero uint32) {
	bound := r.width >> probabilityBits * p
	zero = uint32((uint64(r.code) - uint64(bound)) >> 32)
	width, code := r.width-bound, r.code-bound
	if r.code < bound {
		width, code = bound, r.code
	}
	return rangeDecoder{width, code, r.used}, zero
}

// adapted returns p, moved toward the bit that was decoded with it.
func adapted(p, zero uint32) probability {
	return probability(int32(p) - int32(p-zero&zeroTarget)>>adaptShift)
}

// tree decodes a number below len(nodes), high bit first. Node 1 is the root,
// and the children of n are 2n and 2n+1.
func (r rangeDecoder) tree(in *packedChunk, nodes []probability) (rangeDecoder, uint32) {
	node := uint32(1)
	for uint(node) < uint(len(nodes)) {
		var zero uint32
		p := uint32(nodes[node])
		r, zero = r.fill(in).bit(p)
		nodes[node] = adapted(p, zero)
		node = 2*node + 1 + zero
	}
	return r, node - uint32(len(nodes))
}

// A literalTree is the tree of a byte, then two more for a byte that has so far
// agreed with an expected one, whose next bit is 0 or 1. The rest is padding.
type literalTree [0x400]probability

// literal is tree for a byte. It loads both children before it knows which it needs.
func (r rangeDecoder) literal(in *packedChunk, nodes *literalTree) (rangeDecoder, uint32) {
	node, p := uint32(1), uint32(nodes[1])
	for node < 0x100 {
		var zero uint32
		left, right := uint32(nodes[2*uint(node)]), uint32(nodes[2*uint(node)+1])
		r, zero = r.fill(in).bit(p)
		nodes[node] = adapted(p, zero)
		node = 2*node + 1 + zero
		p = right ^ (left^right)&zero
	}
	return r, node
}

// literalAfterMatch decodes a byte, given the one with which the match would have gone on.
func (r rangeDecoder) literalAfterMatch(in *packedChunk, nodes *literalTree, expected uint32) (rangeDecoder, uint32) {
	node, agreeing := uint32(1), uint32(0x100)
	for node < 0x100 {
		var zero uint32
		expected <<= 1
		at := (agreeing + expected&agreeing + node) % uint32(len(nodes))
		p := uint32(nodes[at])
		r, zero = r.fill(in).bit(p)
		nodes[at] = adapted(p, zero)
		node = 2*node + 1 + zero
		agreeing &= expected ^ zero
	}
	return r, node
}

// evenBits decodes bits that are as likely 0 as 1.
func (r rangeDecoder) evenBits(in *packedChunk, count uint32) (_ rangeDecoder, number uint32) {
	for range count {
		r = r.fill(in)
		r.width >>= 1
		r.code -= r.width
		zero := uint32(int32(r.code) >> 31)
		r.code += r.width & zero
		number = 2*number + 1 + zero
	}
	return r, number
}
