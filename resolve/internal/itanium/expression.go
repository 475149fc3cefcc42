package itanium

import "strings"

// expression reads the conditions that enable_if is given, such as
// !is_array<T>::value.
func (d *demangler) expression() ref {
	if d.depth > maxDepth {
		return d.decline()
	}
	d.depth++
	defer func() { d.depth-- }()
	switch {
	case d.take("L"):
		if d.style == LLVM {
			return d.literal()
		}
		return d.add(node{kind: parenthesized, a: d.literal()})
	case d.take("nt"):
		return d.add(node{kind: operation, text: "!", b: d.expression()})
	case d.take("aa"):
		return d.binary("&&")
	case d.take("oo"):
		return d.binary("||")
	case d.take("eq"):
		return d.binary("==")
	case d.take("ne"):
		return d.binary("!=")
	// Where other scopes follow sr, compilers differ on what can be referred back to.
	case strings.HasPrefix(d.rest, "srT"), strings.HasPrefix(d.rest, "srS"):
		d.expect("sr")
		return d.add(node{kind: nested, a: d.typ(), b: d.unresolvedName()})
	}
	return d.unresolvedName()
}

func (d *demangler) binary(operator string) ref {
	if d.style == LLVM {
		operator = " " + operator + " "
	}
	return d.add(node{kind: operation, text: operator, a: d.expression(), b: d.expression()})
}

func (d *demangler) unresolvedName() ref {
	text := d.identifier()
	if strings.HasPrefix(text, "_GLOBAL_") {
		return d.decline()
	}
	if d.peek() == 'I' {
		return d.arguments(d.word(text))
	}
	return d.word(text)
}

// expressionArgument reads what stands between a template's X and E.
func (d *demangler) expressionArgument() (r ref) {
	switch {
	case d.peek() == 'T':
		r = d.parameter()
	case d.take("sp"):
		r = d.expansionOf((*demangler).parameter)
	case d.peek() == 'L':
		return d.decline()
	default:
		r = d.expression()
	}
	d.expect("E")
	return r
}

func (d *demangler) printOperand(r ref, within *node) {
	switch n := &d.nodes[r]; {
	case d.style == GNU && (n.kind == template || n.kind == operation):
		d.printParenthesized(r)
	case d.style == LLVM && n.kind == operation && (n.a != none || within.a == none):
		d.decline() // LLVM goes by precedence
	default:
		d.print(r)
	}
}

func (d *demangler) printParenthesized(r ref) {
	d.write("(")
	d.print(r)
	d.write(")")
}
