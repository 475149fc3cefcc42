// Package itanium demangles the common kinds of C++ name quickly, and declines
// the rest. What it does print is what github.com/ianlancetaylor/demangle prints
// by default or in its LLVM style, which a test checks over real libraries. Around
// expressions it leaves out the parentheses and commas that only that package has.
//
// That package copies a subtree for each back reference, and on a large C++
// program took half of btfilt's time. This one shares nodes and allocates only
// the result; BenchmarkDemangle compares them.
package itanium

import (
	"strings"
	"sync"
)

// Longer, deeper or larger names are declined.
const (
	maxDepth  = 128
	maxOutput = 32 << 10
	maxSteps  = 1 << 16
)

type kind uint8

const (
	plain         kind = iota // text
	nested                    // a::b
	template                  // a<list>
	tagged                    // a[abi:text]
	constructor               // text and then a, which is the class's name
	closure                   // {lambda(list)#text}
	suffixed                  // a and then text, such as " const"
	pointer                   // to a
	lvalue                    // reference to a
	rvalue                    // reference to a
	function                  // returning a, taking list
	array                     // of text times a
	encoding                  // function b, returning a if that is not none, taking list, qualified by text
	pack                      // list
	element                   // of the pack a that is being expanded
	expansion                 // of a, for each element of the pack b
	cast                      // (a)text
	operation                 // text on b, and on a if that is not none
	parenthesized             // (a)
)

// A ref is an index into demangler.nodes, whose first element stands for none.
type ref int32

const none ref = 0

type node struct {
	text     string
	a, b     ref
	from, to int32 // its list, in demangler.lists
	kind     kind
}

// A Style is a tool whose spelling is followed.
type Style uint8

// The styles.
const (
	GNU Style = iota
	LLVM
)

// A demangler's memory is reused from name to name.
type demangler struct {
	style    Style
	rest     string // of the input
	declined bool
	depth    int

	nodes    []node
	lists    []ref
	unclosed []ref // elements of the lists being read
	earlier  []candidate

	template ref // whose arguments parameters refer to
	uses     int // counts those references
	lastPack ref // that one was made to

	out   []byte
	steps int
	index int // of the pack element being printed, or -1
}

// A candidate is something that a back reference can name.
type candidate struct {
	node     ref
	template ref // whose arguments it uses, if any
	pack     ref // that it needs expanded, if any
}

var demanglers = sync.Pool{New: func() any { return new(demangler) }}

// Demangle returns the readable form of a function's name, or false if it declines.
func Demangle(name string, style Style) (string, bool) {
	rest, mangled := strings.CutPrefix(name, "_Z")
	if !mangled {
		return "", false
	}
	d := demanglers.Get().(*demangler)
	defer demanglers.Put(d)
	*d = demangler{
		style: style, rest: rest, index: -1, nodes: append(d.nodes[:0], node{}),
		lists: d.lists[:0], unclosed: d.unclosed[:0], earlier: d.earlier[:0], out: d.out[:0],
	}
	root := d.encoding(true)
	if d.declined || d.rest != "" || d.nodes[root].kind != encoding {
		return "", false
	}
	d.print(root)
	if d.declined {
		return "", false
	}
	return string(d.out), true
}

// decline gives up. With no input left, every loop ends.
func (d *demangler) decline() ref {
	d.declined = true
	d.rest = ""
	return none
}

func (d *demangler) add(n node) ref {
	d.nodes = append(d.nodes, n)
	return ref(len(d.nodes) - 1)
}

func (d *demangler) word(text string) ref { return d.add(node{text: text}) }

func (d *demangler) list(n *node) []ref { return d.lists[n.from:n.to] }

func (d *demangler) peek() byte {
	if d.rest == "" {
		return 0
	}
	return d.rest[0]
}

func (d *demangler) take(prefix string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, prefix)
	return found
}

func (d *demangler) expect(prefix string) {
	if !d.take(prefix) {
		d.decline()
	}
}

func (d *demangler) digits() (text string) {
	n := 0
	for n < len(d.rest) && isDigit(d.rest[n]) {
		n++
	}
	text, d.rest = d.rest[:n], d.rest[n:]
	return text
}

func isDigit(b byte) bool { return b-'0' < 10 }

// number reads an index in the given base and its closing _. With no digits it is 0.
func (d *demangler) number(base int) (n int) {
	for i := 0; !d.take("_"); i++ {
		digit := strings.IndexByte("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:base], d.peek())
		if digit < 0 || i == 4 {
			return int(d.decline())
		}
		n = max(n-1, 0)*base + digit + 1
		d.rest = d.rest[1:]
	}
	return n
}

// listOf reads items into n's list, up to an E or the end of the input.
func (d *demangler) listOf(n node, item func(*demangler) ref) node {
	base := len(d.unclosed)
	for d.rest != "" && d.rest[0] != 'E' {
		next := item(d)
		d.unclosed = append(d.unclosed, next)
	}
	n.from = int32(len(d.lists))
	d.lists = append(d.lists, d.unclosed[base:]...)
	d.unclosed = d.unclosed[:base]
	n.to = int32(len(d.lists))
	return n
}

// remember makes r a candidate. It was read since d.uses had the given value.
func (d *demangler) remember(r ref, uses int) ref {
	c := candidate{node: r}
	if d.uses != uses {
		c.template = d.template
		c.pack = d.lastPack
	}
	d.earlier = append(d.earlier, c)
	return r
}
