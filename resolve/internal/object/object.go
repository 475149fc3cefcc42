// Package object joins the files of one program or library, and answers for its
// addresses from each source of names in turn.
package object

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/gotable"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/elffile"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// An Object does all its set-up on first use, and once. Only one goroutine may
// use it at a time.
type Object struct {
	// File has the object's layout and, unless it is debug-only, its code.
	*elffile.File
	finder *locate.Finder

	debug   func() (*elffile.File, error)
	symbols func() (*symtab.Table, error)
	sources []namedSource
}

// A namedSource is loaded only if it helps with some query.
type namedSource struct {
	helps func(*source.Query) bool
	load  func() (source.Source, error)
}

// New returns the object in file.
func New(file *elffile.File, finder *locate.Finder) *Object {
	o := &Object{File: file, finder: finder}
	o.debug = sync.OnceValues(func() (*elffile.File, error) {
		if file.HasDWARF() {
			return file, nil
		}
		return finder.DebugFile(file)
	})
	o.symbols = sync.OnceValues(o.loadSymbols)
	lacksLine := func(q *source.Query) bool { return len(q.Chain) == 0 || q.Chain[0].Line == 0 || q.Damaged }
	o.sources = []namedSource{
		{lacksLine, sync.OnceValues(o.loadDWARF)},
		{lacksLine, sync.OnceValues(o.loadGoTable)},
		{symtab.Helps, func() (source.Source, error) { return o.symbols() }},
	}
	return o
}

// files returns the object's own file, and its debug file if that is another.
func (o *Object) files() []*elffile.File {
	if debug, _ := o.debug(); debug != nil && debug != o.File {
		return []*elffile.File{o.File, debug}
	}
	return []*elffile.File{o.File}
}

func (o *Object) loadDWARF() (source.Source, error) {
	debug, _ := o.debug()
	if debug == nil || !debug.HasDWARF() {
		return nil, o.Damage
	}
	return dwarf.New(sectionsOf(debug, ""), debug.Text, companions{o, debug}, debug.Slot()), nil
}

func (o *Object) loadGoTable() (source.Source, error) {
	table, err := gotable.Open(o.Header, o.Data)
	if errors.Is(err, gotable.ErrNotGo) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return table, nil
}

func (o *Object) loadSymbols() (*symtab.Table, error) {
	files := o.files()
	if slices.ContainsFunc(files, (*elffile.File).HasFullSymbols) {
		return symtab.New(files...), nil
	}
	mini, err := o.MiniDebugInfo()
	if mini != nil {
		files = append(files, mini)
	}
	return symtab.New(files...), err
}

// Symbols returns all the object's symbols. It must run under [mapped.Guard].
func (o *Object) Symbols() *symtab.Table {
	table, _ := o.symbols() // Answer reports the damage
	return table
}

// Answer implements [source.Source]. A source that fails leaves its addresses to the next.
func (o *Object) Answer(queries []source.Query) (firstErr error) {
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
		if err != nil && !anyOf(queries, func(q *source.Query) bool { return q.Damaged }) {
			// The source could not say which addresses it failed.
			for i := range queries {
				queries[i].Damaged = len(queries[i].Chain) == 0 || queries[i].Chain[0].Line == 0
			}
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return mapped.Guard(func() error {
		for _, file := range o.files() {
			o.finder.Served(file)
		}
		return o.inContext(firstErr)
	})
}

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
	if debug, _ := o.debug(); err != nil && debug != nil && debug != o.File {
		return fmt.Errorf("%s: %w", debug.Path, err)
	}
	return err
}

// HasDebugInfo reports whether the object has lines for any of its code. If
// not, the error may tell of a debug file that was refused.
func (o *Object) HasDebugInfo() (has bool, refused error) {
	_ = mapped.Guard(func() error { // Answer reports any fault
		debug, err := o.debug()
		has, refused = debug != nil && debug.HasDWARF() || o.Header.Section(".gopclntab") != nil, err
		return nil
	})
	return has, refused
}
