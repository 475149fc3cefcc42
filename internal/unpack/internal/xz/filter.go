package xz

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// A filter undoes a change that made data easier to compress. Most are for
// machine code, whose relative calls were made absolute so that they repeat.
type filter struct {
	// undo works in place, and returns how far it got: it stops at half an instruction.
	undo     func(data []byte, position uint32) int
	position uint32
	buffer   []byte
	held     []byte // the end of buffer, which undo has yet to finish
}

func newFilter(id int64, properties []byte) (*filter, error) {
	const deltaID, x86ID, armID, arm64ID = 3, 4, 7, 10
	f := new(filter)
	switch id {
	case deltaID:
		if len(properties) != 1 {
			return nil, errHeader
		}
		f.undo = (&delta{distance: properties[0] + 1}).undo
		return f, nil
	case x86ID:
		f.undo = new(x86).undo
	case armID:
		f.undo = eachWord(undoARM)
	case arm64ID:
		f.undo = eachWord(undoARM64)
	default:
		return nil, fmt.Errorf("xz: filter %d is not supported, only those for x86, ARM, ARM64 and delta", id)
	}
	if len(properties) == 4 {
		f.position = binary.LittleEndian.Uint32(properties)
	} else if len(properties) != 0 {
		return nil, errHeader
	}
	return f, nil
}

// next leaves piece as it is, since later matches copy from it.
func (f *filter) next(piece []byte, last bool) []byte {
	f.buffer = append(f.buffer[:0], f.held...)
	f.buffer = append(f.buffer, piece...)
	done := f.undo(f.buffer, f.position)
	if last {
		done = len(f.buffer)
	}
	f.position += uint32(done)
	f.held = f.buffer[done:]
	return f.buffer[:done]
}

// A delta has each byte as its difference from an earlier one.
type delta struct {
	distance byte // 0 for 256
	history  [256]byte
}

func (d *delta) undo(data []byte, position uint32) int {
	for i := range data {
		at := byte(position) + byte(i)
		data[i] += d.history[at-d.distance]
		d.history[at] = data[i]
	}
	return len(data)
}

func eachWord(undo func(word, position uint32) uint32) func([]byte, uint32) int {
	return func(data []byte, position uint32) (at int) {
		for ; at+4 <= len(data); at += 4 {
			word := binary.LittleEndian.Uint32(data[at:])
			binary.LittleEndian.PutUint32(data[at:], undo(word, position+uint32(at)))
		}
		return at
	}
}

func undoARM(word, position uint32) uint32 {
	const bl, target = 0xeb000000, 0x00ffffff
	if word&^target != bl {
		return word
	}
	return bl | (word-(position+8)/4)&target
}

func undoARM64(word, position uint32) uint32 {
	const bl, target = 0x94000000, 0x03ffffff
	const adrp, adrpMask, register = 0x90000000, 0x9f000000, 0x1f
	if word&^target == bl {
		return bl | (word-position/4)&target
	}
	// Only pages within 512 MiB were changed: those that fit 18 bits with their sign.
	page := word>>29&3 | word>>3&0x1ffffc
	if word&adrpMask != adrp || (page+0x20000)&0x1c0000 != 0 {
		return word
	}
	page = uint32(int32(page-position>>12) << 14 >> 14)
	return adrp | page&3<<29 | page&0x1ffffc<<3 | word&register
}

// An x86 remembers the bytes that looked like a call or a jump, but were left
// alone. Bit n of each set stands for the byte n before the present one.
type x86 struct{ passed, passedNear uint8 }

func (x *x86) undo(data []byte, position uint32) (at int) {
	const call, size, lastThree = 0xe8, 5, 0b1110
	for at+size <= len(data) {
		if data[at]&^1 == call {
			near := isSignByte(data[at+4])
			if near && x.passedNear == 0 && bits.OnesCount8(x.passed) <= 1 {
				x.restore(data[at+1:], position+uint32(at+size))
				*x = x86{}
				at += size
				continue
			}
			x.passed |= 1
			if near {
				x.passedNear |= 1
			}
		}
		x.passed, x.passedNear = x.passed<<1&lastThree, x.passedNear<<1&lastThree
		at++
	}
	return at
}

func (x *x86) restore(operand []byte, next uint32) {
	target := binary.LittleEndian.Uint32(operand) - next
	if x.passed != 0 {
		// The packer flipped bits rather than make the call that it had passed look near.
		overlap := 32 - 8*bits.TrailingZeros8(x.passed)
		if isSignByte(byte(target >> (overlap - 8))) {
			target = target ^ (1<<overlap - 1) - next
		}
	}
	binary.LittleEndian.PutUint32(operand, uint32(int32(target)<<7>>7))
}

func isSignByte(b byte) bool { return b == 0 || b == 0xff }
