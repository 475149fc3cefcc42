package address

import "btfilt/parse"

// A Width is the number of bits in a process's addresses. On AArch64, those above
// can hold a memory tag, or the signature of pointer authentication.
type Width uint8

// Servers have the first, Android and small boards the second, and iPhones the third.
const (
	Wide      Width = 48
	Narrow    Width = 39
	Narrowest Width = 36
)

// Widths lists them, widest first.
func Widths() [3]Width { return [...]Width{Wide, Narrow, Narrowest} }

// IsTagged reports whether a has top bits that neither a process's addresses have nor the kernel's.
func IsTagged(a parse.Address) bool { return a>>Wide != 0 && ^a>>Wide != 0 }

// Strip returns a without the bits above the width.
func (w Width) Strip(a parse.Address) parse.Address { return a & (1<<w - 1) }
