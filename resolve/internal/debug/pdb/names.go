package pdb

import (
	"strconv"
	"strings"
)

// inlineeName returns the qualified name of an inlined function.
func (w *walk) inlineeName(id itemID) (string, error) {
	if id.isImported() {
		global, ok := w.imported(w.tables.imports, id)
		if !ok {
			return "", damaged("references between modules")
		}
		id = global
	}
	name, known := w.idNames[id]
	if known {
		return name, nil
	}
	name, err := w.functionName(id)
	if err == nil {
		w.idNames[id] = name
	}
	return name, err
}

func (f *File) functionName(id itemID) (string, error) {
	ids, err := f.ids()
	if err != nil {
		return "", err
	}
	k, c := ids.find(id)
	scope := itemID(c.u32())
	c.u32() // its type
	name := string(c.text())
	if c.failed || k != idFunction && k != idMethod {
		return "", damaged("names of inlined functions")
	}
	if k == idFunction {
		return qualify(ids.text(scope), name), nil
	}
	types, err := f.types()
	if err != nil {
		return name, err
	}
	return qualify(types.className(scope), name), nil
}

// qualify joins a scope and a name, and spells out what MSVC abbreviates.
func qualify(scope, name string) string {
	if scope == "" {
		return name
	}
	if name == "{ctor}" || name == "{dtor}" {
		words := components(scope)
		if class := words[len(words)-1]; class != "" {
			name = strings.NewReplacer("{ctor}", class, "{dtor}", "~"+class).Replace(name)
		}
	}
	return respell(scope) + "::" + name
}

// respell gives an anonymous namespace the one name that demanglers have for it.
// MSVC also writes `anonymous-namespace' and ?A0x26b469a4.
func respell(name string) string {
	const anonymous = "`anonymous namespace'"
	name = strings.ReplaceAll(name, "`anonymous-namespace'", anonymous)
	if !strings.Contains(name, "?A0x") {
		return name
	}
	pieces := strings.Split(name, "?A0x")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = strings.TrimLeft(pieces[i], "0123456789abcdef")
	}
	return strings.Join(pieces, anonymous)
}

// components splits a qualified name, and leaves out template arguments.
func components(name string) (words []string) {
	depth, start, end := 0, 0, len(name)
	for i := 0; i < len(name); i++ {
		switch {
		case depth == 0 && i == start && isOperator(name[i:]):
			return append(words, "operator")
		case name[i] == '<':
			end = min(end, i)
			depth++
		case name[i] == '>':
			depth--
		case depth == 0 && strings.HasPrefix(name[i:], "::"):
			words = append(words, name[start:min(end, i)])
			i++
			start, end = i+1, len(name)
		}
	}
	return append(words, name[start:end])
}

func isOperator(name string) bool {
	rest, found := strings.CutPrefix(name, "operator")
	return found && rest != "" && !isIdentifier(rest[:1])
}

func isIdentifier(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

// fullName returns the mangled name of the function at start, which has its
// parameters, or else the name in its record. Folded functions share an address,
// so a public must spell that name, and no other may.
func (f *File) fullName(start RVA, recorded string) string {
	var mangled string
	for public := range f.publics.at(f.placeOf(start)) {
		name := string(public)
		if strings.HasPrefix(name, "__Z") || strings.HasPrefix(name, "__R") { // on x86
			name = name[1:]
		}
		if !spells(name, recorded) {
			continue
		}
		if mangled != "" {
			return respell(recorded)
		}
		mangled = name
	}
	if mangled == "" {
		return respell(recorded)
	}
	return mangled
}

// spells reports whether a public is the mangled form of a qualified name, as far
// as the identifiers in both tell.
func spells(public, qualified string) bool {
	microsoft := strings.HasPrefix(public, "?")
	if !microsoft && !strings.HasPrefix(public, "_Z") && !strings.HasPrefix(public, "_R") {
		return false
	}
	words := components(qualified)
	for _, word := range words {
		switch {
		case !isIdentifier(word) || word == "operator":
		case microsoft && !strings.Contains(public, word+"@"):
			return false
		case !microsoft && word != "std" && !strings.Contains(public, strconv.Itoa(len(word))+word):
			return false
		}
	}
	return !microsoft || startsAs(public, words)
}

// startsAs reports whether a name of MSVC's starts with the last of words, or with the code for it.
func startsAs(public string, words []string) bool {
	const constructor, destructor = "?0", "?1"
	own := words[len(words)-1]
	rest := strings.TrimPrefix(public[1:], "?$") // of a template
	switch {
	case len(words) > 1 && own == words[len(words)-2] && strings.HasPrefix(rest, constructor):
		return true
	case strings.HasPrefix(own, "~"):
		return strings.HasPrefix(rest, destructor)
	case isIdentifier(own) && own != "operator":
		return strings.HasPrefix(rest, own+"@")
	}
	return strings.HasPrefix(rest, "?") && !strings.HasPrefix(rest, constructor) && !strings.HasPrefix(rest, destructor)
}
