// Package machine reads just enough machine code to recognise a return address,
// a signal trampoline and a trap.
package machine

import (
	"bytes"
	"cmp"
	"iter"
	"runtime"
	"slices"

	"btfilt/resolve/internal/source"
)

// A Piece is a stretch of instructions.
type Piece struct {
	Start source.Address
	Bytes []byte
}

func (p Piece) end() source.Address { return p.Start + source.Address(len(p.Bytes)) }

// A call is what is known of a call instruction.
type call struct {
	direct   bool
	distance int64 // of a direct call's target from its return address
}

// An architecture describes one instruction set.
type architecture struct {
	// callEnding decodes the call that code ends with, if it does.
	callEnding func(code []byte) (call, bool)
	// alignment is that of every instruction.
	alignment source.Address
	// maxStepBack is the furthest that any producer moves a return address.
	maxStepBack source.Address
	// sigreturns are the ways to make the system call that ends a signal handler.
	sigreturns []string
	// traps are what compilers emit to stop a program. A signal shows their own address.
	traps []string
	// breakpoint is an instruction whose signal shows the address after it.
	breakpoint string
	// calls are the first bytes of call instructions, where a stack has those and no return addresses.
	calls []string
	// tagged says that a pointer to code can have a tag or a signature in its top bits.
	tagged bool
}

// An InstructionSet says how to read code.
type InstructionSet uint8

// No code is read of the first two. Big-endian ARM has two byte orders for it.
const (
	Unknown InstructionSet = iota
	BigEndianARM
	AMD64
	I386
	ARM64
	ARM
	RISCV
	WebAssembly
)

func architectureOf(set InstructionSet) architecture {
	const int3, ud2, ud1 = "\xcc", "\x0f\x0b", "\x67\x0f\xb9"
	switch set {
	case AMD64:
		return architecture{
			callEnding: x86Call, alignment: 1, maxStepBack: 1, traps: []string{ud2, ud1}, breakpoint: int3,
			sigreturns: []string{"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", "\xb8\x0f\x00\x00\x00\x0f\x05"},
		}
	case I386:
		return architecture{
			callEnding: x86Call, alignment: 1, maxStepBack: 1, traps: []string{ud2}, breakpoint: int3,
			sigreturns: []string{"\x58\xb8\x77\x00\x00\x00\xcd\x80", "\xb8\xad\x00\x00\x00\xcd\x80"},
		}
	case ARM64:
		return architecture{
			callEnding: aarch64Call, alignment: 4, maxStepBack: 4, tagged: true,
			traps:      []string{"\x00\x00\x20\xd4", "\x20\x00\x20\xd4", "\x00\x7d\x20\xd4", "\x00\x00\x3e\xd4"}, // brk 0, 1, 1000 and 0xf000
			sigreturns: []string{"\x68\x11\x80\xd2\x01\x00\x00\xd4"},
		}
	case RISCV:
		return architecture{
			callEnding: riscvCall, alignment: 2, maxStepBack: 4,
			traps:      []string{"\x73\x00\x10\x00", "\x02\x90", "\x73\x10\x00\xc0", "\x00\x00"}, // ebreak and unimp, long and short
			sigreturns: []string{"\x93\x08\xb0\x08\x73\x00\x00\x00"},
		}
	case ARM:
		return architecture{
			callEnding: armCall, alignment: 2, maxStepBack: 4,
			traps: []string{"\xfe\xde", "\xff\xde", "\xf0\x00\xf0\xe7"}, // udf
			sigreturns: []string{
				"\x77\x70\xa0\xe3\x00\x00\x00\xef", "\xad\x70\xa0\xe3\x00\x00\x00\xef", "\x4f\xf0\x77\x07\x00\xdf", "\x4f\xf0\xad\x07\x00\xdf",
			},
		}
	case WebAssembly:
		return architecture{calls: []string{"\x10", "\x11", "\x14"}} // call, call_indirect and call_ref
	default:
		return architecture{}
	}
}

// Code is the instructions of one object.
type Code struct {
	architecture
	pieces   []Piece
	thumbBit source.Address // zero on other machines than ARM
}

// New returns the code that is made of pieces.
func New(set InstructionSet, pieces []Piece) Code {
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Start, b.Start) })
	code := Code{architecture: architectureOf(set), pieces: pieces}
	if set == ARM || set == BigEndianARM {
		code.thumbBit = 1
	}
	return code
}

// WithoutThumbBit clears the bit by which a pointer to ARM code selects the instruction set.
func (c *Code) WithoutThumbBit(a source.Address) source.Address { return a &^ c.thumbBit }

// Present reports whether there are any instructions.
func (c *Code) Present() bool { return len(c.pieces) > 0 }

// Readable reports whether there are instructions of a known architecture.
// If not, the other methods find nothing.
func (c *Code) Readable() bool { return c.Present() && c.callEnding != nil }

// Equal reports whether two objects have the same instructions in the same places.
func (c *Code) Equal(other *Code) bool {
	return c.Present() && slices.EqualFunc(c.pieces, other.pieces, func(a, b Piece) bool {
		return a.Start == b.Start && bytes.Equal(a.Bytes, b.Bytes)
	})
}

// Size returns the number of bytes of code.
func (c *Code) Size() (size int) {
	for _, p := range c.pieces {
		size += len(p.Bytes)
	}
	return size
}

// Alignment returns the distance between places where an instruction can start.
func (c *Code) Alignment() int { return int(c.alignment) }

// split returns the instructions before address a and from it on, within the
// piece that holds the address held.
func (c *Code) split(held, a source.Address) (before, after []byte) {
	low, high := 0, len(c.pieces)
	for low < high {
		middle := (low + high) / 2
		if c.pieces[middle].Start <= held {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == 0 || held >= c.pieces[low-1].end() || a < held {
		return nil, nil
	}
	p := c.pieces[low-1]
	return p.Bytes[:a-p.Start], p.Bytes[a-p.Start:]
}

// Fetch loads the instructions at some addresses side by side. Decoding them
// one after another would wait for memory at each.
func (c *Code) Fetch(addresses []source.Address) {
	var sum byte
	for _, a := range addresses {
		if _, code := c.split(a, a); len(code) > 0 {
			sum += code[0]
		}
	}
	runtime.KeepAlive(sum)
}

// callBefore decodes the call that returns to a.
func (c *Code) callBefore(a source.Address) (call, bool) {
	if c.callEnding == nil || a&(c.alignment-1) != 0 {
		return call{}, false
	}
	before, _ := c.split(a-1, a)
	found, ok := c.callEnding(before)
	if ok && found.direct {
		// Bytes that only look like a call rarely aim at code.
		target := a + source.Address(found.distance)
		ok = c.pieces[0].Start <= target && target <= c.pieces[len(c.pieces)-1].end()
	}
	return found, ok
}

// FollowsCall reports whether a can be a return address.
func (c *Code) FollowsCall(a source.Address) bool {
	_, ok := c.callBefore(a)
	return ok
}

// InCall reports whether a can be a return address that was stepped back.
func (c *Code) InCall(a source.Address) bool {
	for step := range c.maxStepBack {
		if c.FollowsCall(a + step + 1) {
			return true
		}
	}
	return false
}

// Callee returns the target of the direct call that returns to a.
func (c *Code) Callee(a source.Address) (source.Address, bool) {
	found, ok := c.callBefore(a)
	return a + source.Address(found.distance), ok && found.direct
}

// IsSigreturn reports whether a is the start of a signal trampoline.
func (c *Code) IsSigreturn(a source.Address) bool { return c.startsWithAny(a, c.sigreturns) }

// StartsCall reports whether a is the first byte of a call. It only knows WebAssembly's.
func (c *Code) StartsCall(a source.Address) bool { return c.startsWithAny(a, c.calls) }

// IsTrap reports whether the instruction at a is there to stop the program.
func (c *Code) IsTrap(a source.Address) bool { return c.startsWithAny(a, c.traps) }

// FollowsBreakpoint reports whether the bytes before a could be x86's int3.
func (c *Code) FollowsBreakpoint(a source.Address) bool {
	before, _ := c.split(a-1, a)
	return c.breakpoint != "" && bytes.HasSuffix(before, []byte(c.breakpoint))
}

// AllowsTags reports whether a pointer to this code can have more in its top bits.
func (c *Code) AllowsTags() bool { return c.tagged }

func (c *Code) startsWithAny(a source.Address, patterns []string) bool {
	_, code := c.split(a, a)
	for _, pattern := range patterns {
		if len(code) >= len(pattern) && string(code[:len(pattern)]) == pattern {
			return true
		}
	}
	return false
}

// ReturnSites yields each address that follows a call and leaves the given
// remainder when divided by stride, a power of two.
func (c *Code) ReturnSites(remainder, stride source.Address) iter.Seq[source.Address] {
	return func(yield func(source.Address) bool) {
		for _, p := range c.pieces {
			for into := (remainder-p.Start-1)%stride + 1; into <= source.Address(len(p.Bytes)); into += stride {
				if c.FollowsCall(p.Start+into) && !yield(p.Start+into) {
					return
				}
			}
		}
	}
}
