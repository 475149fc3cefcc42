// Package msvc demangles the names that Microsoft's C++ compiler gives to symbols.
// They start with a question mark, and list their scopes innermost first:
// ?ring_up@Till@shop@@QEAAXH@Z is shop::Till::ring_up(int).
//
// String literals, type information, hashed names, and template arguments that
// are floats or objects are not read.
package msvc

import "strings"

// A Style is a way to spell a name.
type Style uint8

const (
	// Plain is the name and parameters, as GCC's would be spelled.
	Plain Style = iota
	// Full is the whole declaration, as llvm-undname spells it.
	Full
)

const (
	maxInput = 16 << 10
	maxDepth = 128
	// maxText bounds all the text that is made, which back references can make exponential.
	maxText = 4 << 20
)

// Demangle reports false for a name that it cannot read to its end, or within its bounds.
func Demangle(symbol string, style Style) (string, bool) {
	if len(symbol) > maxInput {
		return "", false
	}
	r := reader{rest: symbol, style: style}
	text := r.symbol()
	if r.failed || r.rest != "" {
		return "", false
	}
	return text, true
}

// A reader spells a name as it reads it. Once it has failed, it finds no more input.
type reader struct {
	rest        string
	style       Style
	failed      bool
	depth, made int
	seen        references
}

// references are what the digits stand for. Each template has its own.
type references struct {
	names      []name
	parameters []string
}

const maxReferences = 10

func (r *reader) fail() { r.rest, r.failed = "", true }

// next returns 0 at the end.
func (r *reader) next() byte {
	if r.rest == "" {
		r.fail()
		return 0
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	return c
}

func (r *reader) has(prefix string) bool { return strings.HasPrefix(r.rest, prefix) }

func (r *reader) hasOneOf(set string) bool {
	return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0
}

func (r *reader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reader) expect(prefix string) {
	if !r.take(prefix) {
		r.fail()
	}
}

// goesOn reports whether a list has another item, and otherwise takes its end.
func (r *reader) goesOn() bool { return !r.failed && !r.take("@") }

func (r *reader) enter() {
	r.depth++
	if r.depth > maxDepth {
		r.fail()
	}
}

func (r *reader) leave() { r.depth-- }

// spend counts text against the bound, before it is copied again.
func (r *reader) spend(text string) string {
	r.made += len(text)
	if r.made > maxText {
		r.fail()
		return ""
	}
	return text
}

// ifFull returns text that only the full style has.
func (r *reader) ifFull(text string) string { return r.either("", text) }

func (r *reader) either(plain, full string) string {
	if r.style == Full {
		return full
	}
	return plain
}

const digits = "0123456789"

// number reads a digit, which stands for one more than itself, or hexadecimal in the letters A to P.
func (r *reader) number() (n int64) {
	sign := int64(1)
	if r.take("?") {
		sign = -1
	}
	if r.hasOneOf(digits) {
		return sign * int64(r.next()-'0'+1)
	}
	for r.goesOn() {
		digit := r.next() - 'A'
		if digit > 15 {
			r.fail()
		}
		n = n<<4 | int64(digit)
	}
	return sign * n
}

// spaced adds a blank if a word that follows would otherwise run into text.
func spaced(text string) string {
	if text == "" || strings.IndexByte(" *&(", text[len(text)-1]) >= 0 {
		return text
	}
	return text + " "
}
