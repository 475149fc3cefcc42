package unlisted

import (
	"bytes"
	"slices"
)

// This file is about lines that hold addresses of code, and are no frames.

func (r *Reader) isListing(text []byte) bool {
	first := slices.IndexFunc(r.tokens, func(t token) bool { return t.kind == number && len(t.text) >= 4 })
	if first < 0 || first == len(r.tokens)-1 {
		return false
	}
	own, rest := &r.tokens[first], r.tokens[first+1:]
	return isDisassembly(rest) || isMemory(own, rest) || isBreakpoint(r.tokens[:first]) || isTracedCall(text)
}

// isDisassembly takes what follows the address in:
//
//	11b5:	e8 96 fe ff ff       	call   1050 <backtrace@plt>
func isDisassembly(rest []token) bool {
	const longestEncoding = 10
	return slices.ContainsFunc(rest[:min(len(rest), longestEncoding)], func(t token) bool {
		return isInstruction(t.text) && len(bytes.Trim(t.gap, "> \t:")) == 0 && len(t.gap) > 1
	})
}

// isMemory recognises a line of a dump, which starts with its own address:
//
//	0x7ffd1c0de440:	0x000055d0c1a0121a	0x0000000000000000
//	0x7ffd1c0de440:	0x40129c <add+12>	0x0
func isMemory(own *token, rest []token) bool {
	at, _ := parseHex(own.text)
	words := 0
	for words < len(rest) && rest[words].kind == number && len(rest[words].text) == len(rest[0].text) {
		words++
	}
	hasColon := bytes.HasPrefix(rest[0].gap, []byte(":")) && len(rest[0].gap) > 1
	isValue := func(t token) bool { return t.prefixed && !t.follows('+') && bytes.IndexByte(t.gap, '\t') >= 0 }
	if hasColon && isValue(rest[0]) && slices.ContainsFunc(rest[1:], isValue) {
		words = 2
	}
	isLabel := hasColon || isOnStack(at) || own.prefixed && !rest[0].prefixed && words >= 4
	return isLabel && at%8 == 0 && words >= 2 && (own.prefixed || len(own.text) > 4)
}

// isBreakpoint takes what precedes the address in "Breakpoint 2 at 0x40129c: file cart.c, line 27."
// In optimised code, most lines start where a call returns.
func isBreakpoint(lead []token) bool {
	return slices.ContainsFunc(lead, func(t token) bool { return bytes.EqualFold(t.text, []byte("breakpoint")) })
}

// isTracedCall recognises a call with its result, as in ltrace's "[0x401164] malloc(3) = 0x4052a0".
func isTracedCall(text []byte) bool {
	equals := bytes.LastIndex(text, []byte(" = "))
	return equals >= 0 && bytes.HasSuffix(bytes.TrimRight(text[:equals], " "), []byte(")"))
}
