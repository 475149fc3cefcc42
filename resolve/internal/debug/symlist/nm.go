package symlist

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
)

// lastReach is how far a symbol with no size reaches when none follows it.
const lastReach = 4096

// An nmLine is "ADDRESS [SIZE] TYPE name [module]".
type nmLine struct {
	address, size Address // size is zero when unknown
	name, module  string
	letter        byte
}

func (n *nmLine) isText() bool { return n.letter == 'T' || n.letter == 't' || n.letter == 'i' }
func (n *nmLine) isWeak() bool { return n.letter == 'W' || n.letter == 'w' }
func (n *nmLine) isData() bool { return strings.IndexByte("DdBb", n.letter) >= 0 }

func parseNMLine(line string) (n nmLine, ok bool) {
	field, rest := cutField(line)
	n.address, ok = parseHex(field)
	if !ok {
		return n, false
	}
	field, rest = cutField(rest)
	if len(field) > 1 {
		n.size, ok = parseHex(field)
		if !ok || n.address+n.size < n.address {
			return n, false
		}
		field, rest = cutField(rest)
	}
	if len(field) != 1 || !isTypeLetter(field[0]) || rest == "" {
		return n, false
	}
	n.letter = field[0]
	n.name, n.module = cutModule(rest)
	return n, true
}

func isTypeLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '?' || c == '-' }

// isUndefined recognises the lines that nm prints with a blank address.
func isUndefined(line string) bool {
	letter, name := cutField(line)
	return name != "" && (letter == "U" || letter == "w" || letter == "v")
}

// cutModule parts a name from kallsyms' "[module]", whose tab may have become
// spaces. Demangled names have brackets too, as in "f() [clone .cold]", and
// nm -l puts a source line after a tab.
func cutModule(s string) (name, module string) {
	name, after, found := strings.Cut(s, "\t")
	if !found {
		if !strings.HasSuffix(s, "]") {
			return s, ""
		}
		name, after = cutField(s)
		if !strings.HasPrefix(after, "[") || strings.Contains(after, " ") {
			return s, ""
		}
	}
	if !strings.HasPrefix(after, "[") {
		return name, ""
	}
	return name, after
}

func (l *List) readNM(text string) error {
	all := make([]nmLine, 0, expectedLines(text))
	for _, line := range lines(text) {
		if n, ok := parseNMLine(line); ok {
			all = append(all, n)
		} else if !isUndefined(line) {
			l.skipped++
		}
	}
	if len(all) > 1 && !slices.ContainsFunc(all, func(n nmLine) bool { return n.address != 0 }) {
		return errors.New("every address is zero, as in an unlinked object or in kallsyms read without privilege")
	}
	l.reserve(len(all))
	// A stated size beats a guessed one, so the guesses go underneath.
	l.addUnsized(all)
	for _, n := range all {
		if n.size > 0 && (n.isText() || n.isWeak()) {
			l.add(symbol{n.address, n.address + n.size, n.name})
		}
	}
	return nil
}

// A place is a line's address and position, which sort quicker than the line.
type place struct {
	address Address
	line    int
}

// addUnsized lets each code symbol with no size reach to the next symbol.
func (l *List) addUnsized(all []nmLine) {
	places := make([]place, len(all))
	for i := range all {
		places[i] = place{all[i].address, i}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.address, b.address) })

	for len(places) > 0 {
		start := places[0].address
		aliases := 1
		for aliases < len(places) && places[aliases].address == start {
			aliases++
		}
		n := lastUnsizedCode(all, places[:aliases])
		places = places[aliases:]
		if n == nil {
			continue
		}
		end := start + min(lastReach, math.MaxUint64-start)
		if len(places) > 0 {
			// What lies between two kernel modules belongs to neither.
			if next := &all[places[0].line]; next.module == n.module || next.address < end {
				end = next.address
			}
		}
		l.add(symbol{start, end, n.name})
	}
}

// lastUnsizedCode chooses among the symbols at one address, or returns nil. A
// weak symbol that shares its place with data, like data_start, is not code.
func lastUnsizedCode(all []nmLine, aliases []place) *nmLine {
	data := slices.ContainsFunc(aliases, func(p place) bool { return all[p.line].isData() })
	last := -1
	for _, p := range aliases {
		if n := &all[p.line]; n.size == 0 && (n.isText() || n.isWeak() && !data) {
			last = max(last, p.line)
		}
	}
	if last < 0 {
		return nil
	}
	return &all[last]
}
