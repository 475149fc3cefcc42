package dialect

import (
	"cmp"
	"strconv"
	"strings"
)

// This file gives Windows' exceptions the kinds of crash that the same bugs have on Linux.

const (
	// exceptionHex and exceptionDecimal find the codes of [crashOfCode]. An exit
	// status has them signed or unsigned.
	exceptionHex     = "c0000|C0000|80000003|80000002|40000015|e06d7363|E06D7363|e0434352|E0434352"
	exceptionDecimal = "322122|-107374|2147483651|-2147483645|1073741845|3765269347|-529697949"
	// hexCode is the shape of any code.
	hexCode = `(?<exception>[0-9a-fA-F]{8})`
	// otherException is the kind of one that is not listed here, and of C++'s.
	otherException = "exception"
)

// crashOfException takes an exception's name, or its code in any base. It gives ""
// for one that is no crash, such as that of a missing DLL or of Ctrl+C.
func crashOfException(text string) string {
	const hexDigits = 8
	digits, prefixed := strings.CutPrefix(strings.ToLower(text), "0x")
	base := 10
	if prefixed || len(digits) == hexDigits {
		base = 16
	}
	code, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		return crashOfExceptionName(digits)
	}
	if code>>32 > 0 {
		return ""
	}
	return crashOfCode(uint32(code))
}

func crashOfCode(code uint32) string {
	switch code {
	case 0xc0000005, 0xc000008c:
		return "SIGSEGV"
	case 0xc0000006, 0x80000002:
		return "SIGBUS"
	case 0xc000001d, 0xc0000096:
		return "SIGILL"
	case 0xc000008d, 0xc000008e, 0xc000008f, 0xc0000090, 0xc0000091, 0xc0000092, 0xc0000093, 0xc0000094, 0xc0000095, 0xc00002b4, 0xc00002b5:
		return "SIGFPE"
	case 0x80000003:
		return "SIGTRAP"
	case 0xc0000409, 0xc0000602, 0xc0000417, 0x40000015: // the first is named for overruns, but abort raises it too
		return "SIGABRT"
	case 0xc0000420:
		return "assertion"
	case 0xc00000fd:
		return "stack-overflow"
	case 0xc0000374:
		return "heap-corruption"
	case 0xe06d7363, 0xe0434352, 0xc000041d: // of C++, of .NET, and out of a callback
		return otherException
	}
	return ""
}

// crashOfExceptionName takes any spelling in lower case: exception_access_violation, access-violation.
func crashOfExceptionName(name string) string {
	name = strings.NewReplacer("_", " ", "-", " ").Replace(name)
	switch name = strings.TrimPrefix(strings.TrimPrefix(name, "exception "), "status "); name {
	case "access violation", "access violation read", "access violation write", "access violation exec", "array bounds exceeded", "page fault":
		return "SIGSEGV"
	case "in page error", "datatype misalignment":
		return "SIGBUS"
	case "illegal instruction", "priv instruction", "privileged instruction":
		return "SIGILL"
	case "int divide by zero", "integer divide by zero", "divide by zero", "division by zero", "int overflow", "integer overflow":
		return "SIGFPE"
	case "breakpoint":
		return "SIGTRAP"
	case "stack buffer overrun", "fail fast exception", "fatal app exit":
		return "SIGABRT"
	case "assertion failed", "assertion failure":
		return "assertion"
	case "stack overflow":
		return "stack-overflow"
	case "heap corruption":
		return "heap-corruption"
	}
	if strings.HasPrefix(name, "flt ") || strings.HasPrefix(name, "float ") {
		return "SIGFPE"
	}
	return ""
}

// crash returns the kind that a line's fields give, or else its rule's.
func (m *match) crash() string {
	if m.has(fException) {
		return cmp.Or(crashOfException(m.string(fException)), m.rule.crash)
	}
	return crashCalled(cmp.Or(m.string(fCrash), m.rule.crash))
}

// giveException is for a heading that is followed at once by the instruction that raised it.
func giveException(m *match) {
	giveSignal(m)
	markTrampoline(m)
}
