package gsym

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

func (f *file) Lines() image.Lines {
	if !f.hasLines {
		return nil
	}
	return lines{f}
}

// lines implements [image.Lines].
type lines struct{ *file }

func (l lines) Functions() image.SymbolTable { return symbols(l) }

// Answer decodes each function that is hit once. It leaves one that has no lines
// to the symbol table. Damage costs only the function that it touches.
func (l lines) Answer(queries []source.Query) (firstErr error) {
	var current body
	for i := range queries {
		q := &queries[i]
		if q.HasLine() {
			continue
		}
		fn, err := l.functionAt(q.Address)
		if err == nil && fn.lines != nil {
			if fn.Range != current.code {
				current = l.decode(fn)
			}
			err = l.answer(q, &current)
		}
		if err != nil {
			q.Fail(err)
			firstErr = cmp.Or(firstErr, fmt.Errorf("the function at %#x: %w", fn.Start, err))
		}
	}
	return firstErr
}

// A body is the decoded records of a function.
type body struct {
	code source.Range
	rows []row
	tree scope
	err  error
}

func (l lines) decode(fn function) body {
	b := body{code: fn.Range}
	b.rows, b.err = readRows(l.cursorOver(fn.lines), fn.Start)
	if b.err == nil && fn.inlines != nil {
		c := l.cursorOver(fn.inlines)
		b.tree, b.err = readScope(&c, fn.Start, 0)
	}
	b.tree.name = fn.name
	return b
}

func (l lines) answer(q *source.Query, b *body) error {
	if b.err != nil {
		return b.err
	}
	var innermost position
	if after := sort.Search(len(b.rows), func(i int) bool { return b.rows[i].start > q.Address }); after > 0 {
		innermost = b.rows[after-1].position
	}
	var chain []source.Location
	for s := &b.tree; s != nil; {
		at, inner := innermost, s.innerAt(q.Address)
		if inner != nil {
			at = inner.calledFrom
		}
		location, err := l.locate(s.name, at)
		if err != nil {
			return err
		}
		chain = append(chain, location)
		s = inner
	}
	// Where DWARF had no linkage name, the name is only qualified: geo::complain.
	q.Plain = !names.IsMangled(chain[0].Function) && strings.Contains(chain[0].Function, "::")
	slices.Reverse(chain)
	q.Chain = chain
	return nil
}

func (l lines) locate(name image.NameIndex, at position) (source.Location, error) {
	location := source.Location{Function: string(l.text(name))}
	c := l.cursorOver(l.paths)
	c.take(uint64(at.path) * 8)
	folder := string(l.text(image.NameIndex(c.uint32())))
	base := string(l.text(image.NameIndex(c.uint32())))
	if at.line != 0 && base != "" {
		location.File, location.Line = path.Join(folder, base), int(at.line)
	}
	return location, c.err
}
