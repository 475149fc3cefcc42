package unlisted

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/model"
)

// A table is rows that each hold one frame. What they all share is no part of any.
type table struct {
	entries []entry
	// These count the rows that hold each word, and each number.
	words   map[string]int
	numbers map[uint64]int
}

type entry struct {
	row    *Row
	tokens []token
	items  []item
}

func (r *Reader) tableOf(rows []Row) *table {
	t := &table{words: map[string]int{}, numbers: map[uint64]int{}}
	for i := range rows {
		r.Read(rows[i].Text)
		t.entries = append(t.entries, entry{&rows[i], slices.Clone(r.tokens), slices.Clone(r.items)})
		seen := map[string]bool{}
		for _, token := range r.tokens {
			if text := keyText(&token); token.kind != number && !seen[text] {
				seen[text] = true
				t.words[text]++
			}
		}
		for _, it := range r.items {
			t.numbers[it.address]++
		}
	}
	t.trim()
	t.settleRadix()
	return t
}

// settleRadix takes offsets for decimal if several in a row have no letter.
func (t *table) settleRadix() {
	const several = 4
	if len(t.entries) < several || slices.ContainsFunc(t.entries, func(e entry) bool { return e.items[0].inDecimal == 0 || e.items[0].hasAddress }) {
		return
	}
	for i := range t.entries {
		it := &t.entries[i].items[0]
		it.offset = it.inDecimal
	}
}

// keyText tells one source line from another.
func keyText(t *token) string {
	if t.kind == sourcePath {
		return string(t.text) + string(rune(t.line))
	}
	return string(t.text)
}

// isShared reports whether so many rows hold something that it is a part of the layout.
func (t *table) isShared(count int) bool { return count >= 2 && 3*count > 2*len(t.entries) }

// trim drops the lines of a report that touch the stack, where all its rows start alike.
func (t *table) trim() {
	starts := map[string]int{}
	for i := range t.entries {
		starts[t.entries[i].start()]++
	}
	for start, count := range starts {
		if count < 3 || !t.isShared(count) {
			continue
		}
		differs := func(e *entry) bool { return e.start() != start && !e.row.Placed && !e.row.Annotated }
		for differs(&t.entries[0]) {
			t.entries = t.entries[1:]
		}
		for differs(&t.entries[len(t.entries)-1]) {
			t.entries = t.entries[:len(t.entries)-1]
		}
		return
	}
}

// start is the shape of a row's beginning.
func (e *entry) start() string {
	first := &e.tokens[0]
	marks := string(bytes.TrimSpace(first.gap))
	if first.kind == word && !first.qualified {
		return marks + string(first.text)
	}
	return marks
}

// isAlike tells a stack from lines such as "Fault address: 0x4011" and "Base: 0x400100".
func (t *table) isAlike() bool {
	const least = 3
	starts := map[string]int{}
	for i := range t.entries {
		e := &t.entries[i]
		starts[string(bytes.TrimSpace(e.tokens[0].gap))+e.label(t)]++
	}
	alike := 0
	for _, count := range starts {
		alike = max(alike, count)
	}
	return alike >= least && t.isShared(alike) || t.isBracketedAlike() || t.startsWithColumn()
}

// startsWithColumn reports whether each row starts with an address, padded to one width.
func (t *table) startsWithColumn() bool {
	first := &t.entries[0].tokens[0]
	return len(t.entries) >= 2 && first.prefixed && !slices.ContainsFunc(t.entries, func(e entry) bool {
		own := &e.tokens[0]
		return !own.prefixed || own.start != first.start || own.end != first.end
	})
}

// isBracketedAlike is for rows that start with their names, as in "_d_assertp [0x4819e9]".
func (t *table) isBracketedAlike() bool {
	marks := func(e *entry) []byte { return bytes.TrimLeft(bytes.TrimSpace(e.items[0].gap), ")? ") }
	first := marks(&t.entries[0])
	return len(t.entries) >= 2 && len(first) == 1 && bytes.ContainsAny(first, "[(<@") &&
		!slices.ContainsFunc(t.entries, func(e entry) bool { return !bytes.Equal(marks(&e), first) })
}

// label returns the words of its own with which a row explains its number.
func (e *entry) label(t *table) (words string) {
	for i := range e.tokens[:len(e.tokens)-1] {
		token, next := &e.tokens[i], &e.tokens[i+1]
		isLabel := next.kind == word && len(bytes.TrimSpace(next.gap)) == 0 || bytes.ContainsAny(next.gap, ":=")
		if token.start < e.row.Start && token.kind == word && !token.qualified && isLabel && !t.isShared(t.words[string(token.text)]) {
			words += string(token.text)
		}
	}
	return words
}

// isListing recognises addresses that go up a few bytes at a time, as those of instructions and stack slots do.
func (t *table) isListing() bool {
	const longestInstruction = 15
	small := 0
	for i := 1; i < len(t.entries); i++ {
		if step := t.entries[i].firstLongNumber() - t.entries[i-1].firstLongNumber(); step > 0 && step <= longestInstruction {
			small++
		}
	}
	return small >= 5 && t.isShared(small) || small >= 2 && small == len(t.entries)-1 && isOnStack(t.entries[0].firstLongNumber())
}

func (e *entry) firstLongNumber() uint64 {
	for i := range e.tokens {
		if t := &e.tokens[i]; t.kind == number && (t.prefixed || len(t.text) > 4) {
			n, _ := parseHex(t.text)
			return n
		}
	}
	return 0
}

// readings returns one for each column of numbers: the first, the last and the second.
func (t *table) readings() (all [][]model.Clue) {
	const maxColumns = 3
	widest := 1
	for i := range t.entries {
		e := &t.entries[i]
		// A thread's ID stands in every row. So does one frame of a runaway recursion, but alone.
		own := slices.DeleteFunc(slices.Clone(e.items), func(it item) bool { return it.isPlain() && t.isShared(t.numbers[it.address]) })
		if len(own) > 0 {
			e.items = own
		}
		widest = max(widest, len(e.items))
	}
	for _, column := range []int{0, widest - 1, 1}[:min(widest, maxColumns)] {
		clues := make([]model.Clue, len(t.entries))
		for i := range t.entries {
			e := &t.entries[i]
			clues[i] = t.clue(e, &e.items[min(column, len(e.items)-1)])
		}
		all = append(all, clues)
	}
	return all
}

// clue gives a row's names to one of its numbers.
func (t *table) clue(e *entry, it *item) model.Clue {
	const maxWords = 4
	clue := it.clue(e.row)
	f := &clue.Frame
	var function, source *token
	for i := range e.tokens {
		token, key := &e.tokens[i], e.keyOf(i)
		_, isIndex := hexIndex(token)
		switch {
		case isIndex:
		case token.kind == objectPath, token.kind == word && key == objectName:
			f.Object = either(it.object, token.text)
		case token.kind == sourcePath && token.line > 0 && !t.isShared(t.words[keyText(token)]):
			source = token
		case token.kind != word || isStopWord(token.text) || e.isKey(i):
		case token.qualified || key == functionName:
			function = likelierFunction(function, token, it)
		default:
			if len(clue.Words) < maxWords {
				clue.Words = append(clue.Words, string(token.text))
			}
			if !t.isShared(t.words[string(token.text)]) {
				function = likelierFunction(function, token, it)
			}
		}
	}
	if function != nil && f.Symbol == "" {
		f.Symbol = string(function.text)
	}
	if source != nil && !f.Annotated {
		f.Locations = []model.Location{{Function: f.Symbol, File: string(source.text), Line: source.line}}
	}
	return clue
}

func either(first, second []byte) string {
	if first != nil {
		return string(first)
	}
	return string(second)
}

func (e *entry) keyOf(i int) meaning {
	if i > 0 && e.isKey(i-1) {
		return meaningOf(e.tokens[i-1].text)
	}
	return unsaid
}

// isKey recognises the first word of `key=value` and `"key": value`.
func (e *entry) isKey(i int) bool {
	if i+1 == len(e.tokens) || e.tokens[i].kind != word {
		return false
	}
	gap := e.tokens[i+1].gap
	return bytes.HasPrefix(gap, []byte("=")) || bytes.HasPrefix(gap, []byte(`":`)) ||
		bytes.HasPrefix(gap, []byte(":")) && meaningOf(e.tokens[i].text) != unsaid
}

// likelierFunction prefers a qualified name, and then the last word before the
// number or the first after it. A return type comes before its function.
func likelierFunction(earlier, later *token, it *item) *token {
	switch {
	case earlier == nil:
		return later
	case earlier.qualified != later.qualified:
		if earlier.qualified {
			return earlier
		}
		return later
	case earlier.qualified && !bytes.HasSuffix(earlier.text, []byte(")")), earlier.start < it.start && !earlier.qualified:
		return later
	}
	return earlier
}
