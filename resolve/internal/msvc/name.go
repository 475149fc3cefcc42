package msvc

import (
	"slices"
	"strconv"
	"strings"
)

// A name is one part of a qualified name.
type name struct {
	mangled string
	// text is empty for a constructor. The arguments of a template are apart from it.
	text, arguments string
	kind            nameKind
}

// A nameKind says what else it takes to spell a name.
type nameKind uint8

const (
	complete nameKind = iota
	// structor is followed by the name of its class.
	structor
	// conversion is followed by the type that its function returns.
	conversion
)

func (n name) String() string { return n.text + n.arguments }

func (r *reader) remember(n name) name {
	isSame := func(other name) bool { return other.mangled == n.mangled }
	if len(r.seen.names) < maxReferences && !slices.ContainsFunc(r.seen.names, isSame) {
		r.seen.names = append(r.seen.names, n)
	}
	return n
}

// symbolName reads the qualified name of a function or variable. Unlike a type's, it
// can be an operator, and nothing refers back to it if it is a template.
func (r *reader) symbolName() (text string, kind nameKind) {
	var n name
	switch {
	case r.has("?$"):
		n = r.template()
	case r.take("?"):
		n = r.operator()
	default:
		n = r.identifier()
	}
	scopes := r.scopes()
	if n.kind == structor {
		if len(scopes) == 0 {
			r.fail()
			return "", complete
		}
		class := scopes[len(scopes)-1]
		n.text += class.text + r.ifFull(class.arguments)
	}
	return r.qualify(scopes, n), n.kind
}

func (r *reader) typeName() string {
	n := r.className()
	return r.qualify(r.scopes(), n)
}

func (r *reader) qualify(scopes []name, n name) string {
	var text strings.Builder
	for _, scope := range scopes {
		text.WriteString(r.spend(scope.String()) + "::")
	}
	return text.String() + r.spend(n.String())
}

// scopes returns them outermost first.
func (r *reader) scopes() (scopes []name) {
	for r.goesOn() {
		switch {
		case r.has("?A"):
			scopes = append(scopes, r.anonymousNamespace())
		case !r.has("?$") && r.take("?"):
			scopes = append(scopes, r.block())
		default:
			scopes = append(scopes, r.className())
		}
	}
	slices.Reverse(scopes)
	return scopes
}

// anonymousNamespace reads one such as ?A0x1f2e3d4c. Microsoft's compiler counts it among
// the names that digits refer to. Clang does not, and writes the hash in upper case.
func (r *reader) anonymousNamespace() name {
	r.expect("?A")
	hash, rest, found := strings.Cut(r.rest, "@")
	r.rest = rest
	if !found {
		r.fail()
	}
	n := name{mangled: "?A" + hash, text: r.either("(anonymous namespace)", "`anonymous namespace'")}
	if strings.ContainsAny(hash, "ABCDEF") {
		return n
	}
	return r.remember(n)
}

// block reads the number of a block, and the function that it is in.
func (r *reader) block() name {
	number := strconv.FormatInt(r.number(), 10)
	r.expect("?")
	function := r.symbol()
	return name{text: r.either(function, "`"+function+"'::`"+number+"'")}
}

func (r *reader) className() name {
	if r.has("?$") {
		return r.remember(r.template())
	}
	return r.identifier()
}

func (r *reader) identifier() name {
	if !r.hasOneOf(digits) {
		word := r.word()
		return r.remember(name{mangled: word, text: word})
	}
	index := int(r.next() - '0')
	if index >= len(r.seen.names) {
		r.fail()
		return name{}
	}
	return r.seen.names[index]
}

func (r *reader) word() string {
	word, rest, found := strings.Cut(r.rest, "@")
	r.rest = rest
	if !found || word == "" {
		r.fail()
	}
	return word
}

func (r *reader) template() (n name) {
	r.enter()
	defer r.leave()
	start, outer := r.rest, r.seen
	r.seen = references{}
	r.expect("?$")
	if r.take("?") {
		n = r.operator()
	} else {
		n = r.identifier()
	}
	var arguments []string
	for r.goesOn() {
		isEmptyPack := r.take("$S") || r.take("$$V") || r.take("$$$V") || r.take("$$Z")
		if !isEmptyPack {
			arguments = append(arguments, r.spend(r.templateArgument()))
		}
	}
	r.seen = outer
	n.mangled = start[:len(start)-len(r.rest)]
	list := strings.Join(arguments, ", ")
	n.arguments = "<" + list + ">"
	if r.style == Plain && strings.HasSuffix(list, ">") {
		n.arguments = "<" + list + " >"
	}
	if r.style == Plain && strings.HasSuffix(n.text, "<") {
		n.text += " "
	}
	return n
}

func (r *reader) templateArgument() string {
	switch {
	case r.take("$$Y"): // an alias
		return r.typeName()
	case r.take("$$B"): // an array
		return r.readType("").String()
	case r.take("$$C"):
		return r.readType(r.qualifiers()).String()
	case r.take("$M"): // an auto parameter, whose type is not spelled
		r.readType("")
		return r.constant()
	case !r.has("$$") && r.take("$"):
		return r.constant()
	}
	return r.readType("").String()
}

func (r *reader) constant() string {
	switch kind := r.next(); kind {
	case '0':
		return strconv.FormatInt(r.number(), 10)
	case '1':
		return "&" + r.symbol()
	case 'E':
		return r.symbol()
	case 'F', 'G': // pointers to members, with the offsets that their classes need
		return "{" + r.numbers(int(kind-'F')+2) + "}"
	case 'H', 'I', 'J':
		return "{" + r.symbol() + ", " + r.numbers(int(kind-'H')+1) + "}"
	}
	r.fail()
	return ""
}

// numbers reads offsets, which have 32 bits.
func (r *reader) numbers(count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = strconv.Itoa(int(int32(r.number())))
	}
	return strings.Join(list, ", ")
}
