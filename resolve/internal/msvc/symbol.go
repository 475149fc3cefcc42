package msvc

import (
	"strconv"
	"strings"
)

// symbol reads a whole mangled name. One can stand inside another.
func (r *reader) symbol() string {
	r.enter()
	defer r.leave()
	r.expect("?")
	switch {
	case r.take("?__E"):
		return r.staticHelper("dynamic initializer")
	case r.take("?__F"):
		return r.staticHelper("dynamic atexit destructor")
	}
	text, kind := r.symbolName()
	switch {
	case r.hasOneOf("01234"):
		return r.variable(text)
	case r.take("6"), r.take("7"):
		return r.table(text)
	case r.take("9"):
		return r.ifFull(`extern "C" `) + text
	case r.take("$B"):
		return r.virtualCall(text)
	}
	return r.function(text, kind)
}

// staticHelper reads a function that makes or destroys a static variable.
func (r *reader) staticHelper(purpose string) string {
	var variable string
	if r.has("?") && !r.has("?$") {
		variable = r.either("'", "`") + r.symbol()
		r.expect("@@")
	} else {
		variable, _ = r.symbolName()
		variable = "'" + variable
	}
	return r.function("`"+purpose+" for "+variable+"''", complete)
}

func accessOf(level byte) string { return [...]string{"private: ", "protected: ", "public: "}[level] }

func (r *reader) variable(text string) string {
	storage := ""
	if class := r.next() - '0'; class < 3 {
		storage = accessOf(class) + "static "
	}
	t := r.readType("")
	r.modifiers()
	isMember := r.hasOneOf(memberQualifiers)
	qualifiers := r.qualifiers()
	if isMember {
		r.typeName()
	}
	if !t.isPointer { // a pointer's are those of its target, once more
		t.left += qualifiers
	}
	return r.either(text, storage+spaced(t.left)+text+t.right)
}

// table reads the rest of the name of a class's virtual functions or bases.
func (r *reader) table(text string) string {
	qualifiers := spaced(strings.TrimSpace(r.qualifiers()))
	var bases []string
	for r.goesOn() {
		bases = append(bases, r.typeName())
	}
	if bases != nil {
		text += "{for `" + strings.Join(bases, "'s `") + "'}"
	}
	return r.ifFull(qualifiers) + text
}

// virtualCall reads the thunk that a pointer to a virtual function leads to.
func (r *reader) virtualCall(text string) string {
	text += "{" + strconv.FormatInt(r.number(), 10) + ", {flat}}"
	r.expect("A")
	return r.ifFull("[thunk]: "+r.convention()+" ") + text
}

// A membership is what a function's first letter says.
type membership struct {
	declared string // as in "public: virtual "
	hasThis  bool
	// thunk is how it adjusts "this" before it goes on to the function.
	thunk string
}

func (r *reader) membership() membership {
	const perAccess, global = 8, 'Y' - 'A'
	if r.take("$") {
		return r.displacement()
	}
	code := r.next() - 'A'
	if code >= global {
		if code > global+1 {
			r.fail()
		}
		return membership{}
	}
	access := accessOf(code / perAccess)
	switch code % perAccess / 2 {
	case 0:
		return membership{declared: access, hasThis: true}
	case 1:
		return membership{declared: access + "static "}
	case 2:
		return membership{declared: access + "virtual ", hasThis: true}
	}
	return membership{declared: "[thunk]: " + access + "virtual ", hasThis: true, thunk: "`adjustor{" + r.numbers(1) + "}'"}
}

// displacement reads a thunk of a class with virtual bases.
func (r *reader) displacement() membership {
	kind, count := "`vtordisp{", 2
	if r.take("R") {
		kind, count = "`vtordispex{", 4
	}
	level := (r.next() - '0') / 2
	if level > 2 {
		r.fail()
		return membership{}
	}
	return membership{declared: "[thunk]: " + accessOf(level) + "virtual ", hasThis: true, thunk: kind + r.numbers(count) + "}'"}
}

func (r *reader) function(text string, kind nameKind) string {
	linkage := ""
	if r.take("$$J0") {
		linkage = `extern "C" `
	}
	r.take("$$h") // ARM64EC
	member := r.membership()
	f := r.signature(member.hasThis)
	if kind == conversion {
		text += " " + f.result.String()
	}
	switch {
	case r.style == Full:
		return member.declared + linkage + f.beforeName() + f.convention + " " + text + member.thunk + f.afterName()
	case strings.HasPrefix(member.thunk, "`adjustor"):
		return "non-virtual thunk to " + text + f.parameters
	case member.thunk != "":
		return "virtual thunk to " + text + f.parameters
	}
	return text + f.parameters
}
