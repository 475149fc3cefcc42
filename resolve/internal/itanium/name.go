package itanium

import (
	"strconv"
	"strings"
)

// encoding reads a function's name and signature. The return type of one that
// only encloses a local name is shown by LLVM alone.
func (d *demangler) encoding(showReturn bool) ref {
	name, qualifiers := d.name()
	if d.rest == "" || d.rest[0] == 'E' {
		return name
	}
	outer, uses := d.template, d.uses
	n := node{kind: encoding, b: name, text: qualifiers}
	last := name
	for d.nodes[last].kind == nested {
		last = d.nodes[last].b
	}
	if t := d.nodes[last]; t.kind == template {
		d.template = last
		if !d.isConstructor(t.a) {
			n.a = d.typ()
			if !showReturn {
				n.a = none
			}
		}
	}
	n = d.parameters(n)
	if d.template != outer {
		d.template, d.uses = outer, uses
	}
	return d.add(n)
}

func (d *demangler) isConstructor(r ref) bool {
	for d.nodes[r].kind == nested {
		r = d.nodes[r].b
	}
	if d.nodes[r].kind == tagged {
		d.decline()
	}
	return d.nodes[r].kind == constructor
}

func (d *demangler) parameters(n node) node {
	if d.rest == "v" || strings.HasPrefix(d.rest, "vE") {
		d.rest = d.rest[1:]
		return n
	}
	n = d.listOf(n, (*demangler).typ)
	if n.from == n.to {
		d.decline()
	}
	return n
}

// name also returns a method's qualifiers.
func (d *demangler) name() (r ref, qualifiers string) {
	d.depth++
	if d.depth > maxDepth {
		return d.decline(), ""
	}
	uses := d.uses
	switch {
	case d.take("N"):
		r, qualifiers = d.nestedName()
	case d.take("Z"):
		r, qualifiers = d.localName()
	default:
		if d.take("St") {
			r = d.add(node{kind: nested, a: d.word("std"), b: d.unqualified(none)})
		} else {
			r = d.unqualified(none)
		}
		if d.peek() == 'I' {
			r = d.arguments(d.remember(r, uses))
		}
	}
	d.depth--
	return r, qualifiers
}

func (d *demangler) localName() (ref, string) {
	outer := d.encoding(d.style == LLVM)
	d.expect("E")
	inner, qualifiers := d.name()
	if len(d.rest) > 1 && d.rest[0] == '_' && isDigit(d.rest[1]) { // which of several of that name
		d.rest = d.rest[1:]
		d.digits()
	}
	return d.add(node{kind: nested, a: outer, b: inner}), qualifiers
}

func (d *demangler) nestedName() (r ref, qualifiers string) {
	if d.take("K") {
		qualifiers = " const"
	}
	if d.take("R") {
		qualifiers += " &"
	} else if d.take("O") {
		qualifiers += " &&"
	}
	uses := d.uses
	for !d.declined {
		switch next := d.peek(); {
		case next == 'S' && r == none:
			r = d.substitution()
			if d.peek() == 'E' {
				d.decline()
			}
			continue
		case next == 'T' && r == none:
			r = d.parameter()
		case next == 'I' && r != none:
			r = d.arguments(r)
		case r == none:
			r = d.unqualified(none)
		default:
			r = d.add(node{kind: nested, a: r, b: d.unqualified(r)})
		}
		if d.take("E") {
			break
		}
		d.remember(r, uses)
	}
	return r, qualifiers
}

// unqualified reads one part of a name, which lies in scope.
func (d *demangler) unqualified(scope ref) (r ref) {
	switch next := d.peek(); {
	case isDigit(next) || d.take("L"):
		text := d.identifier()
		if strings.HasPrefix(text, "_GLOBAL_") {
			if !strings.HasPrefix(text, "_GLOBAL__N") {
				return d.decline()
			}
			text = "(anonymous namespace)"
		}
		r = d.word(text)
	case len(d.rest) < 2:
		return d.decline()
	case (next == 'C' && d.rest[1] != '0' || next == 'D' && d.rest[1] != '3') && d.rest[1] >= '0' && d.rest[1] <= '4':
		d.rest = d.rest[2:]
		n := node{kind: constructor, a: d.className(scope)}
		if next == 'D' {
			n.text = "~"
		}
		r = d.add(n)
	case d.take("Ul"):
		// Here a template parameter would mean auto.
		uses := d.uses
		n := d.parameters(node{kind: closure})
		d.expect("E")
		if d.uses != uses {
			return d.decline()
		}
		n.text = d.closureNumber()
		r = d.add(n)
	default:
		r = d.operator()
	}
	for d.take("B") {
		r = d.add(node{kind: tagged, a: r, text: d.identifier()})
	}
	return r
}

// closureNumber counts from 1 for GNU. LLVM gives the first none, and the second 0.
func (d *demangler) closureNumber() string {
	n := d.number(10)
	switch {
	case d.style == GNU:
		return strconv.Itoa(n + 1)
	case n == 0:
		return ""
	}
	return strconv.Itoa(n - 1)
}

func (d *demangler) identifier() string {
	length, err := strconv.Atoi(d.digits())
	if err != nil || length == 0 || length > len(d.rest) {
		d.decline()
		return ""
	}
	text := d.rest[:length]
	d.rest = d.rest[length:]
	return text
}

// className returns the last identifier of a scope.
func (d *demangler) className(r ref) ref {
	for {
		switch n := &d.nodes[r]; {
		case n.kind == nested:
			r = n.b
		case n.kind == template:
			r = n.a
		case n.kind == plain && r != none && !strings.Contains(n.text, "::"):
			return r
		default:
			return d.decline()
		}
	}
}

func (d *demangler) operator() ref {
	const codes = "cl() ix[] aS= eq== ne!= lt< gt> le<= ge>= ls<< rs>> pp++ mm-- de* pt-> pl+ mi- ml* dv/ rm% " +
		"pL+= mI-= mL*= dV/= an& or| eo^ aN&= oR|= nt! co~ ad& ng- aa&& oo|| "
	for entry := range strings.SplitSeq(codes, " ") {
		if entry != "" && d.take(entry[:2]) {
			return d.word("operator" + entry[2:])
		}
	}
	switch {
	case d.take("cvb"):
		if d.peek() == 'I' { // which would have no return type
			return d.decline()
		}
		return d.word("operator bool")
	case d.take("nw"):
		return d.word("operator new")
	case d.take("dl"):
		return d.word("operator delete")
	}
	return d.decline()
}

// substitution reads a back reference or one of the standard abbreviations.
func (d *demangler) substitution() ref {
	d.expect("S")
	switch {
	case d.take("t"):
		return d.word("std")
	case d.take("a"):
		return d.add(node{kind: nested, a: d.word("std"), b: d.word("allocator")})
	case d.take("o"):
		return d.word("std::ostream")
	case d.take("i"):
		return d.word("std::istream")
	}
	i := d.number(36)
	if i >= len(d.earlier) {
		return d.decline()
	}
	c := d.earlier[i]
	if c.template != none {
		// In another template it would stand for that one's arguments.
		d.uses++
		if c.template != d.template {
			return d.decline()
		}
		if c.pack != none {
			d.lastPack = c.pack
		}
	}
	return c.node
}
