// Package symlist names addresses from text files of symbols: perf maps,
// "start end name" lists, the output of nm, kallsyms and System.map, and the
// symbol section of pprof --raw.
package symlist

import (
	"slices"
	"strings"

	"btfilt/resolve/internal/source"
)

// Address is an address as the file gives it. [List.Runtime] says of what.
type Address uint64

// Entry is what a list knows about an address.
type Entry struct {
	// Names start with the innermost function and are as written, so possibly
	// mangled. Only pprof gives more than one.
	Names []string
	// Start is where the entry's line says it begins. pprof lists single
	// addresses, so there it is not the start of a function.
	Start Address
}

// A List is a parsed symbol file. Its names share memory with the text it was
// parsed from. It is safe for concurrent use, except during Append.
type List struct {
	kind    kind
	symbols []symbol
	index   index
	skipped int
}

// A symbol names the addresses from start up to, but not including, end.
type symbol struct {
	start, end Address
	name       string
}

const byteOrderMark = "\ufeff"

// Parse reads a symbol file, telling its kind from its content. Bad lines are
// skipped, unless there are so many that the file is of no known kind.
func Parse(text string) (*List, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	kind, err := detect(text)
	if err != nil {
		return nil, err
	}
	l := &List{kind: kind}
	switch kind {
	case perfMap:
		l.readPerfMap(text)
	case startEnd:
		l.readStartEnd(text)
	case pprofRaw:
		l.readPprof(text)
	case nmOutput:
		if err := l.readNM(text); err != nil {
			return nil, err
		}
	}
	l.index.compact()
	return l, nil
}

// Check returns the error that Parse would, if the start of a file is of no known kind.
func Check(start string) error {
	_, err := detect(strings.TrimPrefix(start, byteOrderMark))
	return err
}

// ParsePerfMap reads text that is known to be a perf map, which may still be
// growing: a malformed last line with no newline does not count as skipped.
func ParsePerfMap(text string) *List {
	l := &List{kind: perfMap}
	l.Append(strings.TrimPrefix(text, byteOrderMark))
	l.index.compact()
	return l
}

// Append adds more perf map lines, as [ParsePerfMap] reads them. The text must
// begin at the start of a line: give a line that was cut short again, whole.
func (l *List) Append(text string) {
	last := strings.LastIndexByte(text, '\n') + 1
	if _, ok := parsePerfLine(strings.TrimSpace(text[last:])); !ok {
		text = text[:last]
	}
	l.readPerfMap(text)
}

// Lookup returns the entry that holds a. Of several, the later line wins.
func (l *List) Lookup(a Address) (Entry, bool) {
	id, ok := l.index.find(a)
	if !ok && l.kind == startEnd && a > 0 {
		// Some writers may mean the end to be included.
		id, ok = l.index.find(a - 1)
		ok = ok && l.symbols[id].end == a
	}
	if !ok {
		return Entry{}, false
	}
	s := l.symbols[id]
	if l.kind == pprofRaw {
		return Entry{Names: pprofNames(s.name), Start: s.start}, true
	}
	return Entry{Names: []string{s.name}, Start: s.start}, true
}

// Answer implements [source.Source] for the queries that have no name yet. Their
// addresses are of the kind that [List.Runtime] tells.
func (l *List) Answer(queries []source.Query) error {
	for i := range queries {
		q := &queries[i]
		if len(q.Chain) > 0 {
			continue
		}
		entry, found := l.Lookup(Address(q.Address))
		if !found {
			continue
		}
		for _, name := range entry.Names {
			q.Chain = append(q.Chain, source.Location{Function: name})
		}
		if !l.Pointwise() {
			q.SymbolStart, q.HasSymbol = source.Address(entry.Start), true
		}
	}
	return nil
}

// Skipped returns the number of lines that were bad or cut short.
func (l *List) Skipped() int { return l.skipped }

// Runtime reports whether the addresses are certainly those of a running
// process. Those of nm and its like may be link-time addresses.
func (l *List) Runtime() bool { return l.kind != nmOutput }

// IsPerfMap reports whether the list is of the one kind that can be appended to.
func (l *List) IsPerfMap() bool { return l.kind == perfMap }

// Pointwise reports whether the entries are single addresses, and not functions.
func (l *List) Pointwise() bool { return l.kind == pprofRaw }

// add lays s over the symbols added before it.
func (l *List) add(s symbol) {
	l.index.add(span{s.start, s.end, len(l.symbols)})
	l.symbols = append(l.symbols, s)
}

// reserve makes room for n more symbols.
func (l *List) reserve(n int) {
	l.symbols = slices.Grow(l.symbols, n)
	l.index.spans = slices.Grow(l.index.spans, n)
}
