package itanium

import "strings"

func builtin(code byte) string {
	names := [26]string{
		"signed char", "bool", "char", "double", "long double", "float", "", "unsigned char", "int", "unsigned int", "", "long",
		"unsigned long", "__int128", "unsigned __int128", "", "", "", "short", "unsigned short", "", "void", "wchar_t", "long long",
		"unsigned long long", "...",
	}
	return names[code-'a']
}

func (d *demangler) typ() ref {
	if code := d.peek(); code-'a' < 26 && builtin(code) != "" {
		d.rest = d.rest[1:]
		return d.word(builtin(code))
	}
	switch {
	case d.style == LLVM && d.take("Dn"):
		return d.word("std::nullptr_t")
	case d.take("Dn"):
		return d.word("decltype(nullptr)")
	case d.take("Da"):
		return d.word("auto")
	case d.depth > maxDepth:
		return d.decline()
	}
	d.depth++
	uses := d.uses
	r, isNew := d.compoundType()
	d.depth--
	if isNew {
		d.remember(r, uses)
	}
	return r
}

// compoundType reports whether the type is new, and not just a back reference.
func (d *demangler) compoundType() (r ref, isNew bool) {
	uses := d.uses
	switch {
	case d.peek() == 'S' && !strings.HasPrefix(d.rest, "St"):
		r = d.substitution()
		if d.peek() != 'I' {
			return r, false
		}
		return d.arguments(r), true
	case d.take("K"):
		if strings.IndexByte("rVKF", d.peek()) >= 0 {
			return d.decline(), false
		}
		return d.add(node{kind: suffixed, a: d.typ(), text: " const"}), true
	case d.take("P"):
		return d.add(node{kind: pointer, a: d.typ()}), true
	case d.take("R"):
		return d.add(node{kind: lvalue, a: d.typ()}), true
	case d.take("O"):
		return d.add(node{kind: rvalue, a: d.typ()}), true
	case d.peek() == 'T':
		r = d.parameter()
		if d.peek() == 'I' {
			r = d.arguments(d.remember(r, uses))
		}
		return r, true
	case d.take("F"):
		n := d.parameters(node{kind: function, a: d.typ()})
		d.expect("E")
		return d.add(n), true
	case d.take("A"):
		size := d.digits()
		d.expect("_")
		return d.add(node{kind: array, text: size, a: d.typ()}), true
	case d.take("Dp"):
		return d.expansionOf((*demangler).typ), true
	case isDigit(d.peek()) || strings.IndexByte("NZS", d.peek()) >= 0:
		name, qualifiers := d.name()
		if qualifiers == "" {
			return name, true
		}
	}
	return d.decline(), false
}

// expansionOf reads something that is repeated for each element of the pack that it uses.
func (d *demangler) expansionOf(read func(*demangler) ref) ref {
	outer := d.lastPack
	d.lastPack = none
	n := node{kind: expansion, a: read(d)}
	n.b = d.lastPack
	d.lastPack = outer
	if n.b == none {
		return d.decline()
	}
	return d.add(n)
}

// parameter reads a reference to an argument of the current template.
func (d *demangler) parameter() ref {
	d.expect("T")
	i := d.number(10)
	arguments := d.list(&d.nodes[d.template])
	d.uses++
	if i >= len(arguments) {
		return d.decline()
	}
	if d.nodes[arguments[i]].kind != pack {
		return arguments[i]
	}
	d.lastPack = arguments[i]
	return d.add(node{kind: element, a: arguments[i]})
}

// arguments reads those of the template name.
func (d *demangler) arguments(name ref) ref {
	d.expect("I")
	n := d.listOf(node{kind: template, a: name}, (*demangler).argument)
	d.expect("E")
	return d.add(n)
}

func (d *demangler) argument() ref {
	// Since version 18, clang can say of what type a parameter is. That is not shown.
	if d.take("Tn") || d.take("TpTn") {
		d.typ()
	}
	switch {
	case d.take("L"):
		return d.literal()
	case d.take("X"):
		return d.expressionArgument()
	case d.take("J"):
		d.depth++
		if d.depth > maxDepth {
			return d.decline()
		}
		n := d.listOf(node{kind: pack}, (*demangler).argument)
		d.expect("E")
		d.depth--
		return d.add(n)
	}
	return d.typ()
}

func (d *demangler) literal() (r ref) {
	switch {
	case d.take("b0E"):
		return d.word("false")
	case d.take("b1E"):
		return d.word("true")
	case strings.IndexByte("defbDTZ_", d.peek()) >= 0:
		return d.decline()
	}
	code := d.peek()
	of := d.typ()
	sign := ""
	if d.take("n") {
		sign = "-"
	}
	value := d.digits()
	d.expect("E")
	if value == "" {
		return d.decline()
	}
	if i := strings.IndexByte("ijlmxy", code); i >= 0 {
		return d.word(sign + value + [...]string{"", "u", "l", "ul", "ll", "ull"}[i])
	}
	return d.add(node{kind: cast, a: of, text: sign + value})
}
