package msvc

import (
	"strconv"
	"strings"
)

// A declarator is a type's text on both sides of the name that it declares.
type declarator struct {
	left, right        string
	isPointer, isArray bool
}

func (d declarator) String() string { return d.left + d.right }

// A signature is the type of a function.
type signature struct {
	result     declarator
	convention string
	// parameters has their parentheses, and the qualifiers of "this".
	parameters string
}

func (s signature) beforeName() string {
	if s.result.left == "" {
		return ""
	}
	return s.result.left + " "
}

func (s signature) afterName() string { return s.parameters + s.result.right }

// memberQualifiers stand for the same as A to D, and are followed by a class.
const memberQualifiers = "QRST"

// qualifiers returns them with a blank before each.
func (r *reader) qualifiers() string {
	index := strings.IndexByte("ABCD"+memberQualifiers, r.next())
	if index < 0 {
		r.fail()
		return ""
	}
	return qualifiersOf(index % 4)
}

func qualifiersOf(bits int) string {
	return [...]string{"", " const", " volatile", " const volatile"}[bits]
}

// modifiers reads those of a pointer.
func (r *reader) modifiers() (restrict, unaligned string) {
	r.take("E") // it has 64 bits
	if r.take("I") {
		restrict = " __restrict"
	}
	if r.take("F") {
		unaligned = " __unaligned"
	}
	return restrict, unaligned
}

func (r *reader) readType(qualifiers string) declarator {
	r.enter()
	defer r.leave()
	switch {
	case r.failed:
		return declarator{}
	case r.hasOneOf("PQRS"):
		own := qualifiersOf(int(r.next() - 'P'))
		if own == "" {
			own = qualifiers
		}
		return r.pointer("*", own)
	case r.take("A"):
		return r.pointer("&", "")
	case r.take("$$Q"):
		return r.pointer("&&", "")
	case r.take("Y"):
		return r.array(qualifiers)
	case r.take("$$A6"):
		return r.functionType(false)
	case r.take("$$A8@@"):
		return r.functionType(true)
	}
	return declarator{left: r.namedType() + qualifiers}
}

func (r *reader) namedType() string {
	switch {
	case r.take("T"):
		return r.ifFull("union ") + r.typeName()
	case r.take("U"):
		return r.ifFull("struct ") + r.typeName()
	case r.take("V"):
		return r.ifFull("class ") + r.typeName()
	case r.take("W4"):
		return r.ifFull("enum ") + r.typeName()
	case r.take("?"): // such as <auto>
		return r.typeName()
	case r.take("$$T"):
		return "std::nullptr_t"
	case r.take("_"):
		return r.builtIn("JKLMNPQSTUW", r.either("long long", "__int64"), r.either("unsigned long long", "unsigned __int64"),
			"__int128", "unsigned __int128", "bool", "auto", "char8_t", "char16_t", "decltype(auto)", "char32_t", "wchar_t")
	}
	return r.builtIn("CDEFGHIJKMNOX", "signed char", "char", "unsigned char", "short", "unsigned short", "int", "unsigned int",
		"long", "unsigned long", "float", "double", "long double", "void")
}

func (r *reader) builtIn(codes string, types ...string) string {
	index := strings.IndexByte(codes, r.next())
	if index < 0 {
		r.fail()
		return ""
	}
	return types[index]
}

func (r *reader) pointer(mark, own string) declarator {
	if r.take("6") {
		return r.pointerToFunction(r.signature(false), mark+r.afterMark(own))
	}
	if r.take("8") {
		class := r.typeName()
		return r.pointerToFunction(r.signature(true), class+"::"+mark+r.afterMark(own))
	}
	restrict, unaligned := r.modifiers()
	isMember := r.hasOneOf(memberQualifiers)
	qualifiers := r.qualifiers()
	if isMember {
		mark = r.typeName() + "::" + mark
	}
	target := r.readType(qualifiers)
	left := r.spend(target.left) + unaligned
	if r.style == Full || isMember || target.isArray {
		left = spaced(left)
	}
	if target.isArray {
		left, target.right = left+"(", ")"+target.right
	}
	return declarator{left: left + mark + r.afterMark(own+restrict), right: target.right, isPointer: true}
}

// afterMark spells a pointer's own qualifiers.
func (r *reader) afterMark(qualifiers string) string {
	return r.either(qualifiers, strings.TrimPrefix(qualifiers, " "))
}

func (r *reader) pointerToFunction(f signature, mark string) declarator {
	return declarator{left: f.beforeName() + "(" + r.ifFull(f.convention+" ") + mark, right: ")" + f.afterName(), isPointer: true}
}

func (r *reader) functionType(hasThis bool) declarator {
	f := r.signature(hasThis)
	return declarator{left: f.beforeName() + r.ifFull(f.convention), right: f.afterName()}
}

func (r *reader) array(qualifiers string) declarator {
	var bounds strings.Builder
	for rank := r.number(); rank > 0 && !r.failed; rank-- {
		bounds.WriteString("[")
		if length := r.number(); length != 0 {
			bounds.WriteString(strconv.FormatInt(length, 10))
		}
		bounds.WriteString("]")
	}
	if r.take("$$C") {
		qualifiers = r.qualifiers()
	}
	element := r.readType(qualifiers)
	return declarator{left: element.left, right: bounds.String() + element.right, isArray: true}
}

func (r *reader) signature(hasThis bool) (s signature) {
	var qualifiers, reference string
	if hasThis {
		restrict, unaligned := r.modifiers()
		if r.take("G") {
			reference = " &"
		} else if r.take("H") {
			reference = " &&"
		}
		qualifiers = r.qualifiers() + restrict + unaligned
	}
	s.convention = r.convention()
	switch {
	case r.take("@"): // a constructor or destructor
	case r.take("?"):
		s.result = r.readType(r.qualifiers())
	default:
		s.result = r.readType("")
	}
	r.spend(s.result.String())
	s.parameters = "(" + r.parameters() + ")" + qualifiers
	if r.take("_E") {
		s.parameters += " noexcept"
	} else {
		r.expect("Z")
	}
	s.parameters += reference
	return s
}

func (r *reader) convention() string {
	switch r.next() {
	case 'A', 'B':
		return "__cdecl"
	case 'C', 'D':
		return "__pascal"
	case 'E', 'F':
		return "__thiscall"
	case 'G', 'H':
		return "__stdcall"
	case 'I', 'J':
		return "__fastcall"
	case 'M', 'N':
		return "__clrcall"
	case 'Q':
		return "__vectorcall"
	}
	r.fail()
	return ""
}

func (r *reader) parameters() string {
	if r.take("X") {
		return r.ifFull("void")
	}
	var list []string
	for r.goesOn() {
		if r.take("Z") {
			list = append(list, "...")
			break
		}
		list = append(list, r.spend(r.parameter()))
	}
	return strings.Join(list, ", ")
}

func (r *reader) parameter() string {
	if r.hasOneOf(digits) {
		index := int(r.next() - '0')
		if index >= len(r.seen.parameters) {
			r.fail()
			return ""
		}
		return r.seen.parameters[index]
	}
	before := len(r.rest)
	text := r.readType("").String()
	// A reference to a type of one letter would save nothing.
	if before-len(r.rest) > 1 && len(r.seen.parameters) < maxReferences {
		r.seen.parameters = append(r.seen.parameters, text)
	}
	return text
}
