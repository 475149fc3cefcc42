package unlisted

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/model"
)

// A Row is a line that holds numbers.
type Row struct {
	Text []byte
	Site model.Site
	// Count is how many frames it could hold.
	Count int
	// Start is where the first of them is.
	Start   int
	Indexes Indexes
	// Placed is set if it names an object, or has an offset.
	Placed bool
	// Named is set if it has a word that can only be a function.
	Named bool
	// Wordless is set if it has nothing but frames.
	Wordless bool
	// Vague is set if its numbers could as well be tickets or short hashes.
	Vague bool
	// Round is set if its one number is a whole page, as a load address or a trampoline is.
	Round bool

	// These are what an earlier run added below it.
	Annotated bool
	Locations []model.Location
}

// IsList reports whether the line is more likely a trace than a frame.
func (r *Row) IsList() bool { return r.Count >= 3 }

// IsLike reports whether a row that names its frame is laid out like the line next to it.
func (r *Row) IsLike(other *Row) bool {
	if r.Count == 0 || r.Vague || r.IsList() || r.Wordless && !r.Placed || other.Count == 0 {
		return false
	}
	if r.Indexes.StepTo(other.Indexes) != 0 {
		return true
	}
	lead := r.Text[:r.Start]
	isCutShort := bytes.HasSuffix(lead, []byte("+"))
	return !r.Indexes.Any() && !isCutShort && bytes.Equal(lead, other.Text[:other.Start]) && !bytes.Equal(r.firstWord(), other.firstWord())
}

// firstWord starts at the first number. If the next line has it too, it is a part of their prefix.
func (r *Row) firstWord() []byte {
	word, _, _ := bytes.Cut(r.Text[r.Start:], []byte(" "))
	return word
}

// An item is the numbers of one frame, and the names that they touch.
type item struct {
	start                        int
	gap                          []byte // before its first number
	address, offset, inFunction  uint64
	hasAddress, hasOffset        bool
	hasInFunction                bool
	inDecimal                    uint64 // its offset, if that could be decimal
	object, function, wordBefore []byte
}

// A Reader takes lines apart, in memory that it reuses.
type Reader struct {
	tokens []token
	items  []item

	base      uint64 // a load address that waits for its offset
	baseAt    int    // its token
	object    []byte // one that waits for its number
	registers int
	decimal   bool // the line's numbers are
}

// Read says what a line holds. If that is no frame, Count is zero.
func (r *Reader) Read(text []byte) Row {
	r.tokens = split(text, r.tokens[:0])
	r.items = r.items[:0]
	r.base, r.object, r.registers = 0, nil, 0
	if r.isListing(text) {
		return Row{}
	}
	r.decimal = r.isDecimalList()
	for i := range r.tokens {
		switch r.tokens[i].kind {
		case number:
			r.takeNumber(i)
		case objectPath:
			r.takeObject(i)
		case word, sourcePath:
		}
	}
	if len(r.items) > 1 {
		r.items = slices.DeleteFunc(r.items, func(it item) bool { return it.isPlain() && isOnStack(it.address) })
	}
	round := len(r.items) == 0 && r.base != 0
	if round {
		it := r.open(r.baseAt)
		it.address, it.hasAddress = r.base, true
	}
	if len(r.items) == 0 || r.registers >= 2 {
		return Row{}
	}
	row := r.summary(text)
	row.Round = round
	return row
}

// isDecimalList recognises so many long numbers with no letter that they are not hexadecimal.
func (r *Reader) isDecimalList() bool {
	const long, many = 7, 4
	count := 0
	for i := range r.tokens {
		t := &r.tokens[i]
		if t.kind != number || len(t.text) < long && !t.prefixed {
			continue
		}
		if t.prefixed || t.text[0] == '0' || !isDecimal(t.text) {
			return false
		}
		count++
	}
	return count >= many
}

func (it *item) isPlain() bool { return !it.hasOffset && !it.hasInFunction }

func (r *Reader) summary(text []byte) Row {
	row := Row{Text: text, Count: len(r.items), Start: r.items[0].start, Wordless: true, Vague: true}
	row.Indexes = r.indexesBefore(row.Start)
	for i := range r.tokens {
		t := &r.tokens[i]
		isAnchor := i+1 < len(r.tokens) && r.tokens[i+1].follows('+')
		row.Placed = row.Placed || t.kind == objectPath || t.kind == word && isAnchor
		row.Named = row.Named || t.qualified
		row.Wordless = row.Wordless && (t.kind != word || isAnchor)
		row.Vague = row.Vague && (t.start != row.Start || isVague(t))
	}
	return row
}

func isVague(t *token) bool {
	const longestShortHash = 11
	return !t.prefixed && len(t.text) <= longestShortHash && !bytes.HasPrefix(t.text, []byte("00")) && !t.follows('+') && !t.follows('@')
}

// before returns the token before the i'th, or one that is nothing.
func (r *Reader) before(i int) *token {
	if i == 0 {
		return &token{kind: sourcePath}
	}
	return &r.tokens[i-1]
}

// keyOf returns what the word before the i'th token says of it.
func (r *Reader) keyOf(i int) meaning {
	if key := r.before(i); key.kind == word && r.tokens[i].isValue() {
		return meaningOf(key.text)
	}
	return unsaid
}

func (r *Reader) last() *item {
	if len(r.items) == 0 {
		return nil
	}
	return &r.items[len(r.items)-1]
}

// takeObject gives an object to the number after it, unless the line's first number came before its own.
func (r *Reader) takeObject(i int) {
	isAnchor := i+1 < len(r.tokens) && r.tokens[i+1].kind == number && r.tokens[i+1].follows('@')
	trails := len(r.items) > 0 && r.items[0].wordBefore == nil
	if last := r.last(); last != nil && last.object == nil && trails && !isAnchor {
		last.object = r.tokens[i].text
		return
	}
	r.object = r.tokens[i].text
}

func (r *Reader) takeNumber(i int) {
	t, key := &r.tokens[i], r.keyOf(i)
	isArgument := t.enclosed && t.follows('=') && key != codeAddress && key != offset
	switch {
	case key == register:
		r.registers++
	case key == irrelevant || isArgument:
	case t.follows('+'):
		r.takeAdded(i)
	default:
		if n, ok := r.valueOf(i, key); ok {
			r.takePlain(i, n, key)
		}
	}
}

// valueOf reads a number that is added to nothing.
func (r *Reader) valueOf(i int, key meaning) (uint64, bool) {
	const lowest, lowestDecimal, lowestBesideObject = 0x100, 1_000_000, 3
	t := &r.tokens[i]
	before := r.before(i)
	isBesideObject := before.kind == objectPath || before.kind == word && string(t.gap) == "@"
	isJSONNumber := bytes.HasSuffix(bytes.TrimRight(t.gap, " "), []byte(`":`))
	switch {
	case t.prefixed:
		n, ok := parseHex(t.text)
		return n, ok && (n >= lowest || key == offset) && n != ^uint64(0)
	case isJSONNumber && (key == offset || key == codeAddress):
		return parseDecimal(t.text)
	case key == offset, (isBesideObject || key == codeAddress) && len(t.text) >= lowestBesideObject:
		return parseHex(t.text)
	case r.decimal:
		n, ok := parseDecimal(t.text)
		return n, ok && n >= lowestDecimal && n < userEnd
	}
	return bareAddress(t.text)
}

func (r *Reader) takePlain(i int, n uint64, key meaning) {
	last := r.last()
	isBase := n%model.PageSize == 0 && n >= 16*model.PageSize
	switch {
	case isBase && key != codeAddress:
		r.base, r.baseAt = n, i
	case r.base != 0 && n < offsetEnd && n < r.base:
		r.addOffset(i, n)
	case last != nil && last.hasAddress && !last.hasOffset && n < last.address && n < offsetEnd && (key == offset || model.SamePlaceInPage(n, last.address)):
		last.offset, last.hasOffset = n, true
	case last != nil && last.isPlain() && last.address < offsetEnd && n > last.address && model.SamePlaceInPage(n, last.address):
		last.offset, last.hasOffset = last.address, true
		last.address = n
	case key == offset:
		r.addOffset(i, n)
	case last != nil && !last.hasAddress && r.object == nil && (n >= offsetEnd || last.hasInFunction || r.tokens[i].follows('[') || model.SamePlaceInPage(n, last.offset)):
		last.address, last.hasAddress = n, true
	default:
		it := r.open(i)
		it.address, it.hasAddress = n, true
	}
}

// takeAdded is for the number after a plus, which counts from what stands before that.
func (r *Reader) takeAdded(i int) {
	t, anchor := &r.tokens[i], r.before(i)
	n, ok := parseHex(t.text)
	switch {
	case !ok:
	case n >= offsetEnd: // a library's frame, counted from the program's load address
		if anchor.kind != objectPath && n < userEnd {
			r.takePlain(i, n, unsaid)
		}
	case anchor.kind == word && !isStopWord(anchor.text):
		// gdb, lldb and Android count in decimal, but a program's name is followed by more digits.
		if decimal, ok := parseDecimal(t.text); ok && !t.prefixed && (len(t.text) < 4 || anchor.qualified) {
			n = decimal
		}
		it := r.last()
		if it == nil || it.hasInFunction || isSeparator(anchor.gap) {
			it = r.open(i)
		}
		it.function = anchor.text
		it.inFunction, it.hasInFunction = n, true
	case anchor.kind != number || r.base != 0 || bytes.ContainsAny(t.gap, "[(<"):
		r.addOffset(i, n)
	}
}

// isSeparator recognises the arrows between the frames of a list.
func isSeparator(gap []byte) bool {
	return bytes.Contains(gap, []byte("->")) || bytes.Contains(gap, []byte("<-"))
}

func (r *Reader) addOffset(i int, n uint64) {
	it := r.last()
	if decimal, ok := parseDecimal(r.tokens[i].text); ok && it != nil && it.hasAddress && !model.SamePlaceInPage(it.address, n) && model.SamePlaceInPage(it.address, decimal) {
		n = decimal
	}
	if it == nil || it.hasOffset || it.hasAddress && it.address < offsetEnd && !model.SamePlaceInPage(it.address, n) && it.address != n+1 {
		it = r.open(i)
	}
	if anchor := r.before(i); anchor.kind == objectPath {
		it.object, r.object = anchor.text, nil
	}
	it.offset, it.hasOffset = n, true
	if t := &r.tokens[i]; !t.prefixed && t.text[0] != '0' && isDecimal(t.text) {
		it.inDecimal, _ = parseDecimal(t.text)
	}
	if r.base != 0 && !it.hasAddress {
		it.address, it.hasAddress = r.base+n, true
	}
	r.base = 0
}

// open starts an item at the i'th token.
func (r *Reader) open(i int) *item {
	it := item{start: r.tokens[i].start, gap: r.tokens[i].gap, object: r.object}
	switch before := r.before(i); {
	case r.object != nil:
		it.wordBefore = r.object
	case before.kind == word && len(r.tokens[i].gap) == 1 && r.tokens[i].gap[0] != ' ' && r.tokens[i].gap[0] != '=':
		it.wordBefore = before.text
	}
	r.object = nil
	r.items = append(r.items, it)
	return r.last()
}
