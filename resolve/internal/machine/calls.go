package machine

import "encoding/binary"

// lastWord and lastHalf return zero, which is no call, if code is too short.
func lastWord(code []byte) uint32 {
	if len(code) < 4 {
		return 0
	}
	return binary.LittleEndian.Uint32(code[len(code)-4:])
}

func lastHalf(code []byte) uint16 {
	if len(code) < 2 {
		return 0
	}
	return binary.LittleEndian.Uint16(code[len(code)-2:])
}

func x86Call(code []byte) (call, bool) {
	const relative, indirect = 0xe8, 0xff
	n := len(code)
	// Indirect calls first: a direct one that aims nowhere is rejected later.
	for length := 2; length <= min(7, n); length++ {
		if instruction := code[n-length:]; instruction[0] == indirect && x86IndirectLength(instruction[1:]) == length {
			return call{}, true
		}
	}
	if n >= 5 && code[n-5] == relative {
		return call{true, int64(int32(lastWord(code)))}, true
	}
	return call{}, false
}

// x86IndirectLength returns the length of the call with this operand, or 0.
func x86IndirectLength(operand []byte) int {
	mode, operation, register := operand[0]>>6, operand[0]>>3&7, operand[0]&7
	if operation != 2 {
		return 0
	}
	length := 2
	if mode != 3 && register == 4 { // a scale-index-base byte follows
		if len(operand) < 2 {
			return 0
		}
		length = 3
		register = operand[1] & 7
	}
	switch {
	case mode == 1:
		return length + 1
	case mode == 2, mode == 0 && register == 5:
		return length + 4
	}
	return length
}

func aarch64Call(code []byte) (call, bool) {
	w := lastWord(code)
	if w&0xfc000000 == 0x94000000 { // bl
		return call{true, int64(int32(w<<6)>>4) - 4}, true
	}
	return call{}, w&0xfffffc1f == 0xd63f0000 || w&0xfefff800 == 0xd63f0800 // blr, blraa and kin
}

// armCall accepts both instruction sets, since the Thumb bit is often lost.
func armCall(code []byte) (call, bool) {
	w := lastWord(code)
	return call{}, w&0xc000f800 == 0xc000f000 || // Thumb bl, blx
		lastHalf(code)&0xff87 == 0x4780 || // Thumb blx register
		w&0x0f000000 == 0x0b000000 || w&0xfe000000 == 0xfa000000 || // bl, blx
		w&0x0ffffff0 == 0x012fff30 || // blx register
		lastWord(code[:max(0, len(code)-4)]) == 0xe1a0e00f // mov lr, pc; then any jump
}

func riscvCall(code []byte) (call, bool) {
	w, h := lastWord(code), lastHalf(code)
	links := w>>7&31 == 1 || w>>7&31 == 5
	return call{}, links && (w&0x7f == 0x6f || w&0x707f == 0x67) || // jal, jalr
		h&0xf07f == 0x9002 && h != 0x9002 || h&0xe003 == 0x2001 // c.jalr, c.jal
}
