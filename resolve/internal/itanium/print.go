package itanium

func (d *demangler) write(text string) { d.out = append(d.out, text...) }

func (d *demangler) endsIn(b byte) bool { return len(d.out) > 0 && d.out[len(d.out)-1] == b }

// actual returns the node that r stands for in the current expansion.
func (d *demangler) actual(r ref) *node {
	n := &d.nodes[r]
	if n.kind != element {
		return n
	}
	elements := d.list(&d.nodes[n.a])
	if d.index < 0 || d.index >= len(elements) || d.nodes[elements[d.index]].kind == element {
		return &d.nodes[d.decline()]
	}
	return &d.nodes[elements[d.index]]
}

func (d *demangler) print(r ref) {
	d.steps++
	if d.declined || d.steps > maxSteps || len(d.out) > maxOutput {
		d.decline()
		return
	}
	n := d.actual(r)
	switch n.kind {
	case plain:
		d.write(n.text)
	case nested:
		d.print(n.a)
		d.write("::")
		d.print(n.b)
	case template:
		d.print(n.a)
		if d.endsIn('<') {
			d.write(" ")
		}
		d.printList("<", n)
		if d.endsIn('>') && d.style == GNU {
			d.write(" ")
		}
		d.write(">")
	case tagged:
		d.print(n.a)
		d.write("[abi:" + n.text + "]")
	case constructor:
		d.write(n.text)
		d.print(n.a)
	case closure:
		d.printClosure(n)
	case operation:
		if n.a != none {
			d.printOperand(n.a, n)
		}
		d.write(n.text)
		d.printOperand(n.b, n)
	case parenthesized:
		d.printParenthesized(n.a)
	case suffixed:
		d.printSimple(n.a)
		if d.actual(n.a).kind != suffixed { // const twice is const
			d.write(n.text)
		}
	case pointer, lvalue, rvalue:
		d.printIndirect(n)
	case function, array:
		d.printDeclarator(n, "")
	case encoding:
		if n.a != none {
			d.printSimple(n.a)
			d.write(" ")
		}
		d.print(n.b)
		d.printList("(", n)
		d.write(")")
		d.write(n.text)
	case cast:
		d.printParenthesized(n.a)
		d.write(n.text)
	default:
		d.decline()
	}
}

func (d *demangler) printClosure(n *node) {
	if d.style == LLVM {
		d.printList("'lambda"+n.text+"'(", n)
		d.write(")")
		return
	}
	d.printList("{lambda(", n)
	d.write(")#" + n.text + "}")
}

// printSimple prints a type that needs nothing after the name it declares.
func (d *demangler) printSimple(r ref) {
	n := d.actual(r)
	for n.kind == pointer || n.kind == lvalue || n.kind == rvalue || n.kind == suffixed {
		n = d.actual(n.a)
		d.steps++
	}
	if n.kind == function || n.kind == array {
		d.decline()
	}
	d.print(r)
}

func (d *demangler) printIndirect(n *node) {
	sign := [...]string{"*", "&", "&&"}[n.kind-pointer]
	to := n.a
	target := d.actual(to)
	// A reference to a reference collapses.
	for n.kind != pointer && (target.kind == lvalue || target.kind == rvalue) {
		if target.kind == lvalue {
			sign = "&"
		}
		to = target.a
		target = d.actual(to)
		d.steps++
	}
	if target.kind == function || target.kind == array {
		d.printDeclarator(target, sign)
		return
	}
	d.printSimple(to)
	d.write(sign)
}

// printDeclarator prints a function or array type, or with a sign, a pointer or reference to one.
func (d *demangler) printDeclarator(n *node, sign string) {
	d.printSimple(n.a)
	d.write(" ")
	if sign != "" {
		d.write("(" + sign + ")")
	}
	if n.kind == function {
		d.printList("(", n)
		d.write(")")
		return
	}
	if sign != "" {
		d.write(" ")
	}
	d.write("[" + n.text + "]")
}

func (d *demangler) printList(opening string, n *node) {
	d.write(opening)
	start := len(d.out)
	for _, r := range d.list(n) {
		d.printItem(r, start)
	}
}

// printItem continues the list that began at start. A pack adds any number of items.
func (d *demangler) printItem(r ref, start int) {
	d.steps++
	if d.declined || d.steps > maxSteps {
		d.decline()
		return
	}
	switch n := &d.nodes[r]; n.kind {
	case pack:
		for _, r := range d.list(n) {
			d.printItem(r, start)
		}
	case expansion:
		outer := d.index
		for i := range d.list(&d.nodes[n.b]) {
			d.index = i
			d.printItem(n.a, start)
		}
		d.index = outer
	default:
		if len(d.out) > start {
			d.write(", ")
		}
		d.print(r)
	}
}
