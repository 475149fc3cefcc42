// Package object joins the files of one program or library, and answers for its
// addresses from each source of names in turn.
package object

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"btfilt/resolve/internal/debug/debugmap"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/gotable"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// An Object does all its set-up on first use, and once. Only one goroutine may
// use it at a time.
type Object struct {
	// File has the object's layout and, unless it is debug-only, its code.
	*image.File
	finder *locate.Finder

	debugMap func() *debugmap.Map
	debug    func() (*image.File, error)
	symbols  func() (*symtab.Table, error)
	// allSymbols adds what only looking for a name needs.
	allSymbols  func() *symtab.Table
	variables   func() *symtab.Table
	dwarf       func() (source.Source, error)
	sources     []namedSource
	firstAnswer sync.Once
}

// A namedSource is loaded only if it helps with some query.
type namedSource struct {
	helps func(*source.Query) bool
	load  func() (source.Source, error)
}

// New returns the object in file.
func New(file *image.File, finder *locate.Finder) *Object {
	o := &Object{File: file, finder: finder}
	o.debug = sync.OnceValues(func() (*image.File, error) {
		if file.HasLines() {
			return file, nil
		}
		debug, refused := finder.DebugFile(file)
		if err := o.checkBodies(debug); err != nil {
			return nil, err
		}
		return debug, refused
	})
	o.symbols = sync.OnceValues(o.loadSymbols)
	o.debugMap = sync.OnceValue(o.findDebugMap)
	o.allSymbols = sync.OnceValue(o.loadAllSymbols)
	o.variables = sync.OnceValue(o.loadVariables)
	o.dwarf = sync.OnceValues(o.loadDWARF)
	lacksLine := func(q *source.Query) bool { return !q.HasLine() || q.Damaged }
	o.sources = []namedSource{
		{lacksLine, o.dwarf},
		{lacksLine, sync.OnceValues(o.loadDWARFAtZero)},
		{lacksLine, sync.OnceValues(o.loadLines)},
		{lacksLine, o.loadDebugMap},
		{lacksLine, sync.OnceValues(o.loadGoTable)},
		{symtab.Helps, func() (source.Source, error) { return o.symbols() }},
	}
	return o
}

// files returns the object's own file, and its debug file if that is another.
func (o *Object) files() []*image.File {
	debug, _ := o.debug()
	if debug != nil && debug != o.File {
		return []*image.File{o.File, debug}
	}
	return []*image.File{o.File}
}

func (o *Object) loadDWARF() (source.Source, error) {
	debug, refused := o.debug()
	if errors.Is(refused, mapped.ErrNoMemory) {
		return nil, refused
	}
	if debug == nil || !debug.HasDWARF() {
		return nil, o.Damage
	}
	data := dwarf.New(sectionsOf(debug, ""), textPastDummies(debug), companions{o, debug}, debug.Slot)
	data.MaxKept = debug.Pool.Budget() / 4
	return data, nil
}

func (o *Object) loadLines() (source.Source, error) {
	debug, _ := o.debug()
	if debug == nil || debug.Lines() == nil {
		return nil, nil
	}
	return shiftedSource{debug.Lines(), o.shiftOf(debug)}, nil
}

func (o *Object) loadGoTable() (source.Source, error) {
	program := o.Go()
	if program == nil {
		return nil, nil
	}
	table, err := gotable.Open(program)
	if err != nil {
		return nil, err
	}
	return table, nil
}

func (o *Object) loadSymbols() (*symtab.Table, error) {
	files := o.files()
	if debug := files[len(files)-1]; debug.Relative && debug.HasFullSymbols() {
		// Exports would add no name, and cannot tell where an object file's code ends.
		files = files[len(files)-1:]
	}
	tables, full := o.tablesOf(files)
	if full {
		return symtab.New(tables, true), nil
	}
	packed, full, err := o.PackedSymbols()
	return symtab.New(append(tables, packed...), full), err
}

func (o *Object) tablesOf(files []*image.File) (tables []image.SymbolTable, full bool) {
	for _, file := range files {
		for _, table := range file.SymbolTables() {
			tables = append(tables, o.adopt(file, table))
		}
		full = full || file.HasFullSymbols()
	}
	return tables, full
}

func (o *Object) loadAllSymbols() *symtab.Table {
	debug, _ := o.debug()
	if debug == nil || !debug.Relative && debug.Lines() == nil {
		table, _ := o.symbols() // Answer reports the damage
		return table
	}
	tables, _ := o.tablesOf(o.files())
	lines := debug.Lines()
	if lines != nil {
		tables = append(tables, o.adopt(debug, lines.Functions()))
	}
	// Publics alone lack the static functions.
	return symtab.New(tables, lines != nil)
}

// Symbols returns all the object's symbols. It must run under [mapped.Guard].
func (o *Object) Symbols() *symtab.Table { return o.allSymbols() }

// Answer implements [source.Source]. A source that fails leaves its addresses to the next.
func (o *Object) Answer(queries []source.Query) (firstErr error) {
	var ahead sync.WaitGroup
	defer ahead.Wait()
	o.firstAnswer.Do(func() { ahead.Go(o.loadSymbolsOfLarge) })
	for _, s := range o.sources {
		if !anyOf(queries, s.helps) {
			continue
		}
		err := mapped.Guard(func() error {
			from, loadErr := s.load()
			if from == nil {
				return loadErr
			}
			return cmp.Or(loadErr, from.Answer(queries))
		})
		if errors.Is(err, mapped.ErrPanic) && !anyOf(queries, panicked) || err != nil && !anyOf(queries, damaged) {
			// The source could not say which addresses it failed.
			for i := range queries {
				if !queries[i].HasLine() {
					queries[i].Fail(err)
				}
			}
		}
		firstErr = cmp.Or(firstErr, err)
	}
	o.undecorate(queries)
	return mapped.Guard(func() error {
		for _, file := range o.files() {
			o.finder.Served(file)
		}
		return o.inContext(firstErr)
	})
}

// loadSymbolsOfLarge uses a core that would idle while a large program's units are indexed.
// In C++ some function nearly always needs its symbol, for want of a linkage name.
func (o *Object) loadSymbolsOfLarge() {
	const large = 64 << 20
	_ = mapped.Guard(func() error { // Answer reports any fault
		if debug, _ := o.debug(); debug != nil && len(debug.Data) > large && debug.HasDWARF() {
			o.Symbols()
		}
		return nil
	})
}

func (o *Object) undecorate(queries []source.Query) {
	for i := 0; o.Undecorate != nil && i < len(queries); i++ {
		for j, at := range queries[i].Chain {
			queries[i].Chain[j].Function = o.Undecorate(at.Function)
		}
	}
}

func damaged(q *source.Query) bool { return q.Damaged }

func panicked(q *source.Query) bool { return q.Panicked }

func anyOf(queries []source.Query, holds func(*source.Query) bool) bool {
	for i := range queries {
		if holds(&queries[i]) {
			return true
		}
	}
	return false
}

// inContext names the debug file in an error, if that is not the object itself.
func (o *Object) inContext(err error) error {
	debug, _ := o.debug()
	if err != nil && debug != nil && debug != o.File {
		return fmt.Errorf("%s: %w", debug.Path, err)
	}
	return err
}

// HasDebugInfo reports whether the object has lines for any of its code. If
// not, the error may tell of a debug file that was refused.
func (o *Object) HasDebugInfo() (has bool, refused error) {
	_ = mapped.Guard(func() error { // Answer reports any fault
		debug, err := o.debug()
		has = debug != nil && debug.HasLines() || o.HasGoTable()
		refused = err
		if m := o.debugMap(); m != nil {
			has, refused = m.Refused() == nil, both(err, m.Refused())
		}
		return nil
	})
	return has, refused
}

// both joins two reasons on one line. Either can be nil.
func both(one, other error) error {
	if one == nil || other == nil {
		return cmp.Or(one, other)
	}
	return fmt.Errorf("%w, and %w", one, other)
}

// HasSymbol reports whether some function of the object has exactly this name.
func (o *Object) HasSymbol(name string) (has bool) {
	_ = mapped.Guard(func() error { // Answer reports any fault
		has = len(o.Symbols().Named(name)) > 0
		return nil
	})
	return has
}
