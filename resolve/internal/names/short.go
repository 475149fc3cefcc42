package names

import (
	"bytes"
	"strconv"
	"strings"
)

const anonymousNamespace = "(anonymous namespace)"

// shorten reduces a readable C++, Rust or Go name to its qualified name.
func shorten(text string) string {
	// Objective-C methods and Go's generated functions have nothing to drop.
	if hasAnyPrefix(withoutBlockPrefix(text), "-[", "+[", "type:.", "type..") {
		return text
	}
	role := longestPrefix(text,
		"non-virtual thunk to ", "virtual thunk to ", "covariant return thunk to ",
		"transaction clone for ", "non-transaction clone for ", "guard variable for ",
		"TLS init function for ", "TLS wrapper function for ", "invocation function for block in ",
		"global constructors keyed to ", "global destructors keyed to ",
		"vtable for ", "construction vtable for ", "VTT for ", "typeinfo for ", "typeinfo name for ")
	name := withoutRustHash(text[len(role):])
	s := shortener{text: name, ends: matchBrackets(name)}
	short := s.run()
	if short == "" {
		return text
	}
	return role + expandAbbreviation(short)
}

// withoutRustHash drops a legacy name's hash, and decodes the escapes that a
// C++ demangler has left in it.
func withoutRustHash(name string) string {
	last := strings.LastIndex(name, "::")
	if last <= 0 || !isRustHash(name[last+len("::"):]) {
		return name
	}
	path := strings.Split(name[:last], "::")
	for i, part := range path {
		path[i] = unescapeRust(part)
	}
	return strings.Join(path, "::")
}

// expandAbbreviation undoes the typedefs that only some demanglers use.
func expandAbbreviation(name string) string {
	if hasAnyPrefix(name, "std::string::", "std::istream::", "std::ostream::", "std::iostream::") {
		return "std::basic_" + name[len("std::"):]
	}
	return name
}

// A shortener copies the parts of text that belong to the qualified name.
type shortener struct {
	text string
	ends []int32 // from matchBrackets
	pos  int
	out  []byte
	// lastWord is where in out the last word begins. Earlier words are a return
	// type if the name proves to be a C++ signature. If not they stay, because
	// JIT compilers put spaces in names.
	lastWord    int
	isSignature bool
	// inConversion is set in a name such as "operator unsigned int".
	inConversion bool
}

func (s *shortener) run() string {
	for s.pos < len(s.text) {
		switch s.text[s.pos] {
		case '(':
			s.parentheses()
		case '<':
			s.angles()
		case '[':
			s.squareBrackets()
		case '{':
			s.braces()
		case '\'':
			s.quotes()
		case ' ':
			s.space()
		default:
			s.operatorOrByte()
		}
	}
	if s.isSignature {
		s.out = bytes.TrimLeft(s.out[s.lastWord:], "*&")
	}
	return string(bytes.TrimRight(s.out, " "))
}

func (s *shortener) rest() string { return s.text[s.pos:] }

// group returns the brackets that open at pos and all between them. If they
// never close, it returns the opening one.
func (s *shortener) group() string { return s.text[s.pos:max(int(s.ends[s.pos]), s.pos+1)] }

func (s *shortener) keep(n int) {
	s.out = append(s.out, s.rest()[:n]...)
	s.pos += n
}

func (s *shortener) follows(suffix string) bool { return strings.HasSuffix(s.text[:s.pos], suffix) }

func (s *shortener) operatorOrByte() {
	operator := operatorAt(s.text, s.pos)
	if operator == "" {
		s.keep(1)
		return
	}
	s.keep(len(operator))
	s.inConversion = strings.HasSuffix(operator, " ")
}

func (s *shortener) space() {
	switch next := s.rest()[1:]; {
	case hasAnyPrefix(next, "<", "["):
		s.pos++
	case s.inConversion, next == "", next[0] == '(' && !strings.HasPrefix(next, anonymousNamespace):
		s.keep(1)
	default:
		s.keep(1)
		s.lastWord = len(s.out)
		s.isSignature = false
	}
}

func (s *shortener) parentheses() {
	group := s.group()
	after := s.rest()[len(group):]
	switch {
	case group == anonymousNamespace:
		s.keep(len(group))
	case s.follows("."): // a Go receiver
		s.keep(1)
	case s.follows("decltype"), s.follows("decltype "), s.follows("__vector"):
		s.pos += len(group)
	case (s.follows(" ") || s.follows("*")) && hasAnyPrefix(after, "(", " ["):
		// The name is inside its return type, as in void (*f(int))(long).
		if s.inConversion {
			s.keep(len(group))
			return
		}
		s.pos++
		s.lastWord = len(s.out)
	default:
		s.parameters(after)
	}
}

// parameters ends the name, unless what follows is local to the function.
func (s *shortener) parameters(after string) {
	s.isSignature = true
	s.inConversion = false
	for {
		qualifier := longestPrefix(after, " const", " volatile", " restrict", " &", " &&")
		if qualifier == "" {
			break
		}
		after = after[len(qualifier):]
	}
	s.pos = len(s.text)
	if strings.HasPrefix(after, "::") {
		s.pos -= len(after)
	}
}

func (s *shortener) angles() {
	group := s.group()
	switch {
	case group == "<" && strings.HasSuffix(s.text, ellipsis): // cut inside the arguments
		s.pos = len(s.text)
	case s.pos == 0, s.follows("::") && hasAnyPrefix(group, "<impl ", "<lambda("):
		s.rustQualifier(s.pos + len(group))
	default:
		s.skipArguments()
		s.isSignature = true
	}
}

// rustQualifier keeps a <Type as Trait> that ends at end, less the generic
// arguments in it.
func (s *shortener) rustQualifier(end int) {
	s.keep(1)
	for s.pos < end {
		afterPath := isWordByte(s.text[s.pos-1]) || s.follows("::") || s.follows("}")
		switch {
		case afterPath && s.text[s.pos] == '<' && !strings.HasPrefix(s.rest(), "<impl "):
			s.skipArguments()
		case afterPath && s.text[s.pos] == '[':
			s.squareBrackets()
		default:
			s.keep(1)
		}
	}
}

// skipArguments drops <T>, and Rust's ::<T>.
func (s *shortener) skipArguments() {
	s.out = bytes.TrimSuffix(s.out, []byte("::"))
	s.lastWord = min(s.lastWord, len(s.out))
	s.pos += len(s.group())
}

// squareBrackets drops an ABI tag, a Rust crate's hash or Go's type arguments.
func (s *shortener) squareBrackets() {
	if len(s.out) == 0 { // a placeholder such as [unknown]
		s.keep(len(s.group()))
		return
	}
	s.pos += len(s.group())
}

// braces drops the parameters from GNU's {lambda(int)#1}.
func (s *shortener) braces() {
	group := s.group()
	number := strings.LastIndexByte(group, '#')
	if strings.HasPrefix(group, "{lambda") && number >= 0 {
		s.keep(len("{lambda"))
		s.pos += number - len("{lambda")
		group = group[number:]
	}
	s.keep(len(group))
}

// quotes respells LLVM's 'lambda'(int), 'lambda0'(int) and 'unnamed' as GNU's
// {lambda#1}, {lambda#2} and {unnamed type#1}.
func (s *shortener) quotes() {
	kind := longestPrefix(s.rest(), "'lambda", "'unnamed")
	number, after, closed := strings.Cut(s.rest()[len(kind):], "'")
	if kind == "" || !closed {
		s.keep(1)
		return
	}
	ordinal := 1
	if n, err := strconv.Atoi(number); err == nil {
		ordinal = n + 2
	}
	s.pos = len(s.text) - len(after)
	if kind == "'unnamed" {
		s.out = append(s.out, "{unnamed type#"+strconv.Itoa(ordinal)+"}"...)
		return
	}
	s.out = append(s.out, "{lambda#"+strconv.Itoa(ordinal)+"}"...)
	for _, opener := range []string{"<", "("} {
		if strings.HasPrefix(s.rest(), opener) {
			s.pos += len(s.group())
		}
	}
}

// withoutBlockPrefix is for a block in an Objective-C method: "__13-[Till ringUp]_block_invoke".
func withoutBlockPrefix(text string) string {
	if rest, ok := strings.CutPrefix(text, "__"); ok {
		return strings.TrimLeft(rest, "0123456789")
	}
	return text
}
