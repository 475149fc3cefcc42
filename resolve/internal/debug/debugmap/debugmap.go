// Package debugmap finds the lines of a program whose DWARF is still in the object
// files that it was linked from. Only the files that were hit are opened.
package debugmap

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// An Input is an object file, ready to be asked about its own addresses.
type Input struct {
	Lines   source.Source
	Symbols *symtab.Table
}

// An Opener returns the files that an input may be, or why there is none. An archive
// can hold several of one name. It is called concurrently.
type Opener func(image.Input) ([]Input, error)

// A Map implements [source.Source].
type Map struct {
	*image.DebugMap
	open   Opener
	inputs map[int]*input
}

// An input is what is known of one of the linker's inputs, once it has been hit.
type input struct {
	image.Input
	files   []Input
	refused error
	asked   []*source.Query // in this pass
}

// New takes over a debug map.
func New(m *image.DebugMap, open Opener) *Map {
	slices.SortStableFunc(m.Functions, func(a, b image.LinkedFunction) int { return cmp.Compare(a.Start, b.Start) })
	// Folded functions share an address. The first was the one to be kept.
	m.Functions = slices.CompactFunc(m.Functions, func(a, b image.LinkedFunction) bool { return a.Start == b.Start })
	return &Map{DebugMap: m, open: open, inputs: map[int]*input{}}
}

// Refused says why an input that was needed could not be used, if there was one.
func (m *Map) Refused() error {
	first := -1
	for i, in := range m.inputs {
		if in.refused != nil && (first < 0 || i < first) {
			first = i
		}
	}
	if first < 0 {
		return nil
	}
	return m.inputs[first].refused
}

// functionAt returns the function that holds a, or nil.
func (m *Map) functionAt(a source.Address) *image.LinkedFunction {
	after := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].Start > a })
	if after == 0 || !m.Functions[after-1].Contains(a) {
		return nil
	}
	return &m.Functions[after-1]
}

// Answer implements [source.Source]. An input that is missing or stale is no damage:
// see [Map.Refused].
func (m *Map) Answer(queries []source.Query) error {
	hit := m.assign(queries)
	errs := make([]error, len(hit))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, in := range hit {
		workers.Go(func() error {
			if err := mapped.Guard(func() error { return m.answerFrom(in) }); err != nil {
				errs[i] = fmt.Errorf("%s: %w", in.Input, err)
			}
			in.asked = nil
			return nil
		})
	}
	_ = workers.Wait() // errs has them in a fixed order
	return cmp.Or(errs...)
}

// assign hands each open query to its input, and returns the inputs that got any.
func (m *Map) assign(queries []source.Query) (hit []*input) {
	for i := range queries {
		q := &queries[i]
		function := m.functionAt(q.Address)
		if function == nil || q.HasLine() {
			continue
		}
		in := m.inputs[function.Input]
		if in == nil {
			in = &input{Input: m.Inputs[function.Input]}
			m.inputs[function.Input] = in
		}
		if in.asked == nil {
			hit = append(hit, in)
		}
		in.asked = append(in.asked, q)
	}
	return hit
}

func (m *Map) answerFrom(in *input) (firstErr error) {
	if in.files == nil && in.refused == nil {
		in.files, in.refused = m.open(in.Input)
	}
	if errors.Is(in.refused, mapped.ErrPanic) {
		return in.refused
	}
	if in.files == nil {
		return nil
	}
	byFile := make([][]move, len(in.files))
	for _, q := range in.asked {
		function := m.functionAt(q.Address)
		file, start, err := in.find(string(m.Names.Name(function.Name)), function.Range)
		if err != nil {
			in.refused = cmp.Or(in.refused, err)
			continue
		}
		byFile[file] = append(byFile[file], move{q, start + (q.Address - function.Start)})
	}
	for i, moves := range byFile {
		firstErr = cmp.Or(firstErr, answerMoved(in.files[i].Lines, moves))
	}
	return firstErr
}

// find returns where a function was before it was linked. Each is looked up by
// itself, since the linker drops some and reorders others.
func (in *input) find(name string, linked source.Range) (file int, start source.Address, err error) {
	matches := 0
	for i := range in.files {
		for _, r := range in.files[i].Symbols.Named(name) {
			// Linking makes no function longer. If no time was noted, this is the only check.
			if in.Modified != 0 || r.End-r.Start >= linked.End-linked.Start {
				file, start = i, r.Start
				matches++
			}
		}
	}
	switch matches {
	case 0:
		return 0, 0, fmt.Errorf("%s has changed since it was linked", in.Input)
	case 1:
		return file, start, nil
	}
	return 0, 0, fmt.Errorf("%s has several functions named %s", in.Input, name)
}

// A move is a query, and the address that it has in its input.
type move struct {
	query *source.Query
	to    source.Address
}

func answerMoved(lines source.Source, moves []move) error {
	if len(moves) == 0 {
		return nil
	}
	source.Sort(moves, func(m *move) source.Address { return m.to })
	trials := make([]source.Query, 0, len(moves))
	for i, m := range moves {
		if i == 0 || m.to != moves[i-1].to {
			trials = append(trials, source.Query{Address: m.to})
		}
	}
	err := lines.Answer(trials)
	for _, m := range moves {
		if trials[0].Address != m.to {
			trials = trials[1:]
		}
		answer := trials[0]
		answer.Address, answer.Chain = m.query.Address, slices.Clone(answer.Chain)
		if answer.HasLine() || len(m.query.Chain) == 0 && !m.query.Damaged {
			*m.query = answer
		}
	}
	return err
}
