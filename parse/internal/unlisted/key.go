package unlisted

import (
	"bytes"
	"strings"
)

// A meaning is what a key says of the value after it.
type meaning uint8

const (
	unsaid meaning = iota
	codeAddress
	offset
	objectName
	functionName
	// register is one that seldom holds an address of code.
	register
	// irrelevant is a stack pointer, a size or an ID.
	irrelevant
)

func meaningOf(key []byte) meaning {
	const longestKey = 24
	if len(key) > longestKey {
		return unsaid
	}
	var buffer [longestKey]byte
	lower := buffer[:len(key)]
	for i, b := range key {
		lower[i] = b
		if b >= 'A' && b <= 'Z' {
			lower[i] = b | 0x20
		}
	}
	switch string(lower) {
	case "pc", "ip", "rip", "eip", "epc", "ra", "lr", "ret", "addr", "address", "caller":
		return codeAddress
	case "off", "rva", "rel", "rel_pc", "relative", "vaddr":
		return offset
	case "module", "mod", "object", "obj", "image", "binary", "bin", "lib", "library", "dso", "exe", "elf":
		return objectName
	case "func", "function", "fn", "symbol", "sym", "method", "routine":
		return functionName
	case "sp", "fp", "bp", "rsp", "rbp", "esp", "ebp", "cfa", "tid", "pid", "lwp", "thread", "id", "size", "len", "length",
		"this", "hash", "buildid", "build_id", "build-id", "flags", "errno", "line", "time", "ts", "timestamp":
		return irrelevant
	}
	switch {
	case bytes.HasSuffix(lower, []byte("offset")):
		return offset
	case isRegister(lower):
		return register
	}
	return unsaid
}

// isRegister knows those of x86, ARM, RISC-V and MIPS.
func isRegister(name []byte) bool {
	switch string(name) {
	case "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "eax", "ebx", "ecx", "edx", "esi", "edi", "ax", "bx", "cx", "dx", "si", "di",
		"eflags", "efl", "cr2", "cpsr", "xpsr", "psr", "pstate", "gp", "tp":
		return true
	}
	letter := bytes.TrimRight(name, decimalDigits)
	return len(letter) == 1 && len(name) > 1 && len(name) <= 3 && strings.IndexByte("rxwast", letter[0]) >= 0
}

// isStopWord recognises what stands between the parts of a frame, or in place of a name.
func isStopWord(text []byte) bool {
	const longest = len("unavailable")
	if len(text) > longest {
		return false
	}
	switch strings.ToLower(string(text)) {
	case "in", "at", "from", "by", "of", "is", "to", "on", "line", "frame", "called", "unknown", "null", "nil", "none", "no", "not",
		"found", "unavailable", "inlined", "inline", "void", "int", "bool", "const", "static", "virtual", "n/a", "symbol", "symbols":
		return true
	}
	return meaningOf(text) != unsaid
}

// isInstruction recognises the calls in a disassembly, whose addresses would pass for a trace.
func isInstruction(text []byte) bool {
	switch string(text) {
	case "call", "callq", "calll", "bl", "blr", "blx", "jal", "jalr", "mov", "movl", "movq", "lea", "jmp", "push", "pop", "ldr", "str", "nop":
		return true
	}
	return false
}
