package names

import "strings"

// Nested Rust closures: _RNCNCNvC3app4main00
//
// A closure's name is empty and is written 0, and the library takes any digit
// after that as more of the same length. It so refuses nested closures, or
// numbers them wrongly.

const base62Digits = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// separateEmptyNames adds the underscore that the v0 grammar allows after a
// length, and moves back references to match.
func separateEmptyNames(symbol string) string {
	body := symbol[len("_R"):]
	w := v0Writer{in: body, moved: make([]int, 0, len(body))}
	w.path()
	if c := w.peek(); c != 0 && c != '.' {
		w.path() // the crate that instantiated it
	}
	if w.failed {
		return symbol
	}
	return "_R" + string(w.out) + w.in
}

// A v0Writer follows the v0 grammar, copying from in to out.
type v0Writer struct {
	in     string
	out    []byte
	moved  []int // for each byte read, its position in out
	failed bool
}

func (w *v0Writer) fail() {
	w.in = ""
	w.failed = true
}

func (w *v0Writer) peek() byte {
	if w.in == "" {
		return 0
	}
	return w.in[0]
}

// next copies one byte.
func (w *v0Writer) next() byte {
	c := w.peek()
	if c == 0 {
		w.fail()
		return 0
	}
	w.moved = append(w.moved, len(w.out))
	w.in, w.out = w.in[1:], append(w.out, c)
	return c
}

func (w *v0Writer) accept(c byte) bool { return w.peek() == c && w.next() == c }

// list copies items up to an E.
func (w *v0Writer) list(item func()) {
	for !w.failed && !w.accept('E') {
		item()
	}
}

// number copies digits up to an underscore.
func (w *v0Writer) number() {
	for !w.failed && !w.accept('_') {
		w.next()
	}
}

// tagged copies an optional number that begins with tag.
func (w *v0Writer) tagged(tag byte) {
	if w.accept(tag) {
		w.number()
	}
}

func (w *v0Writer) identifier() {
	w.tagged('s')
	w.accept('u')
	if w.accept('0') {
		if !w.accept('_') && isDigit(w.peek()) {
			w.out = append(w.out, '_')
		}
		return
	}
	length := 0
	for isDigit(w.peek()) && length <= maxMangled {
		length = 10*length + int(w.next()-'0')
	}
	w.accept('_')
	for ; length > 0 && !w.failed; length-- {
		w.next()
	}
}

// backReference rewrites the position after a B. Zero is written as no digits,
// and any other position as one less than it is.
func (w *v0Writer) backReference() {
	start := len(w.out)
	if w.accept('_') {
		return
	}
	target := 0
	for !w.accept('_') {
		digit := strings.IndexByte(base62Digits, w.next())
		target = target*len(base62Digits) + digit
		if digit < 0 || target+1 >= len(w.moved) {
			w.fail()
			return
		}
	}
	w.out = append(appendBase62(w.out[:start], w.moved[target+1]-1), '_')
}

func appendBase62(out []byte, n int) []byte {
	if n >= len(base62Digits) {
		out = appendBase62(out, n/len(base62Digits))
	}
	return append(out, base62Digits[n%len(base62Digits)])
}

func (w *v0Writer) path() {
	kind := w.next()
	switch kind {
	case 'C':
		w.identifier()
	case 'N':
		w.next()
		w.path()
		w.identifier()
	case 'M', 'X':
		w.tagged('s')
		w.path()
		w.typeName()
		if kind == 'X' {
			w.path()
		}
	case 'Y':
		w.typeName()
		w.path()
	case 'I':
		w.path()
		w.list(w.genericArgument)
	case 'B':
		w.backReference()
	default:
		w.fail()
	}
}

func (w *v0Writer) genericArgument() {
	switch {
	case w.accept('L'):
		w.number()
	case w.accept('K'):
		w.constant()
	default:
		w.typeName()
	}
}

func (w *v0Writer) constant() {
	if w.accept('B') {
		w.backReference()
	} else if !w.accept('p') {
		w.number()
	}
}

func (w *v0Writer) typeName() {
	switch {
	case isLower(w.peek()):
		w.next()
	case w.accept('A'):
		w.typeName()
		w.constant()
	case w.accept('S'), w.accept('P'), w.accept('O'), w.accept('R'), w.accept('Q'):
		w.tagged('L')
		w.typeName()
	case w.accept('T'):
		w.list(w.typeName)
	case w.accept('F'):
		w.tagged('G')
		w.accept('U')
		if w.accept('K') && !w.accept('C') {
			w.identifier()
		}
		w.list(w.typeName)
		w.typeName()
	case w.accept('D'):
		w.tagged('G')
		w.list(w.dynamicTrait)
		w.tagged('L')
	default:
		w.path()
	}
}

func (w *v0Writer) dynamicTrait() {
	w.path()
	for w.accept('p') {
		w.identifier()
		w.typeName()
	}
}
