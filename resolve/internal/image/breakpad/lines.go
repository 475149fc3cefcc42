package breakpad

import (
	"cmp"
	"fmt"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// maxChain is the most functions at one address.
const maxChain = 256

// lines implements [image.Lines].
type lines struct{ *file }

func (l lines) Functions() image.SymbolTable { return symbolTable{l.file, l.index().functions} }

// Answer parses each function that is hit once. Damage costs only the function that has it.
func (l lines) Answer(queries []source.Query) (firstErr error) {
	x := l.index()
	var parsed *symbol
	var code body
	var err error
	for i := range queries {
		q := &queries[i]
		at := offset(q.Address - l.base)
		function := holding(x.functions, at)
		if q.HasLine() || function == nil {
			continue
		}
		if function != parsed {
			parsed = function
			code, err = readBody(l.data, function)
			firstErr = cmp.Or(firstErr, err)
		}
		name := string(nameAt(l.data, function.name))
		q.SymbolStart, q.HasSymbol = l.base+source.Address(function.start), true
		q.Chain = l.chainAt(&code, name, at)
		if err != nil {
			q.Fail(err)
		}
	}
	return cmp.Or(firstErr, x.damage)
}

func (l lines) chainAt(code *body, function string, at offset) []source.Location {
	x := l.index()
	var chain []source.Location
	add := func(r *row) {
		here := source.Location{Function: function}
		if r != nil && r.line > 0 {
			here.File = l.nameOf(x.files, r.file)
		}
		if here.File != "" {
			here.Line = int(r.line)
		}
		chain = append(chain, here)
	}
	for _, calls := range code.inlined {
		call := holding(calls, at)
		if call == nil {
			break
		}
		add(call)
		function = l.nameOf(x.origins, call.origin)
	}
	add(holding(code.lines, at))
	slices.Reverse(chain)
	return chain
}

// A row is a line record, or one range of an INLINE record. That has the place of
// the call, and the origin that was called.
type row struct {
	span
	line, file, origin int32
}

// A body is the records under one FUNC, by address.
type body struct {
	lines   []row
	inlined [][]row // by depth
}

// readBody returns an empty body with an error, since a line could be that of a call which was lost.
func readBody(data []byte, function *symbol) (code body, err error) {
	_, at := recordAt(data, function.name)
	for at < len(data) {
		r, next := recordAt(data, at)
		switch {
		case r.skip("FUNC"), r.skip("PUBLIC"), r.skip("STACK"), r.skip("MODULE"):
			next = len(data)
		case r.skip("INLINE"):
			err = code.addInlined(&r)
		case len(r.rest) > 0 && isHex(string(r.rest[:1])):
			code.addLine(&r)
		}
		if r.bad {
			err = malformed(at)
		}
		if err != nil {
			return body{}, err
		}
		at = next
	}
	sortSpans(code.lines)
	for _, calls := range code.inlined {
		sortSpans(calls)
	}
	return code, nil
}

func (b *body) addLine(r *record) {
	line := row{span: r.span()}
	line.line = r.decimal()
	line.file = r.decimal()
	if line.start < line.end {
		b.lines = append(b.lines, line)
	}
}

func (b *body) addInlined(r *record) error {
	depth := int(r.decimal())
	if depth < 0 || depth+1 >= maxChain {
		return fmt.Errorf("an inline chain is over the limit of %d functions", maxChain)
	}
	for len(b.inlined) <= depth {
		b.inlined = append(b.inlined, nil)
	}
	var call row
	call.line = r.decimal()
	call.file = r.decimal()
	call.origin = r.decimal()
	for len(r.rest) > 0 && !r.bad {
		call.span = r.span()
		if call.start < call.end {
			b.inlined[depth] = append(b.inlined[depth], call)
		}
	}
	return nil
}
