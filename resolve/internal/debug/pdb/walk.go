package pdb

import (
	"cmp"
	"errors"
	"slices"

	"btfilt/resolve/internal/msf"
	"btfilt/resolve/internal/source"
)

// A walk answers one module after another, and reuses its memory.
type walk struct {
	*File
	base    source.Address
	idNames map[itemID]string
	paths   map[uint32]string // by offset in /names
	// A function's record is in outer while what is nested in it is in inner.
	outer, inner msf.Buffer

	// The rest is about one module.
	addresses []RVA
	findings  []finding // for each address
	frames    []frame
	coldParts map[RVA][]Span // by the start of their function
	sites     []int32        // see findInlined
	tables    tables
	budget    int
	err       error // the first damage
}

// A finding is what is known of one address.
type finding struct {
	row row
	// listed is set once a line table has covered it.
	listed bool
	// frame is one more than the index of its innermost frame so far, and depth is how many it has.
	frame, depth int32
	// scope stands for the record of that frame.
	scope int32
	start RVA // of the part of the function that holds it
}

// A frame is a function that an address lies in.
type frame struct {
	name  string
	at    position // unless it is outermost
	outer int32    // as in a finding
}

// A position is a place in the source. File is an offset into the module's list of files.
type position struct {
	file, line uint32
	column     uint16
}

func newWalk(f *File, base source.Address) *walk {
	return &walk{File: f, base: base, idNames: map[itemID]string{}, paths: map[uint32]string{}, coldParts: map[RVA][]Span{}}
}

func (w *walk) note(err error) { w.err = cmp.Or(w.err, err) }

func (w *walk) answer(g group) error {
	// A real address lies in a few ranges for each level of inlining and each folded function.
	const claimsPerAddress, spareClaims = 1 << 10, 1 << 20
	w.addresses = w.addresses[:0]
	for _, q := range g.queries {
		w.addresses = append(w.addresses, RVA(q.Address-w.base))
	}
	w.findings = append(w.findings[:0], make([]finding, len(g.queries))...)
	w.frames, w.err = w.frames[:0], nil
	w.budget = spareClaims + claimsPerAddress*len(g.queries)

	w.readSubsections(g.module)
	// Without all inline sites, a line could be given to the wrong function.
	if err := w.findFunctions(g.module); err != nil {
		return err
	}
	w.deliver(g.queries)
	return w.err
}

// within returns the indexes of the addresses in a span.
func (w *walk) within(s Span) (from, to int) {
	from, _ = slices.BinarySearch(w.addresses, s.Start)
	to = from
	for to < len(w.addresses) && w.budget > 0 && s.contains(w.addresses[to]) {
		to++
		w.budget--
	}
	return from, to
}

func (w *walk) findFunctions(m *module) error {
	// Cold parts follow their function, whose inline sites refer to them.
	clear(w.coldParts)
	for s := range w.symbolsOf(m, &w.outer) {
		if s.kind == symSeparatedCode {
			code, parent := w.separatedCode(&s.body)
			w.coldParts[parent] = append(w.coldParts[parent], code)
		}
	}
	var parts []Span
	for s := range w.symbolsOf(m, &w.outer) {
		if s.kind.isProcedure() {
			code, name := w.procedure(&s.body)
			parts = append(append(parts[:0], code), w.coldParts[code.Start]...)
			delete(w.coldParts, code.Start)
			if w.claim(parts, name) && !w.findInlined(s, parts) {
				return damaged("inline sites")
			}
		}
		if s.body.failed {
			return damaged("function records")
		}
	}
	if w.budget == 0 {
		return errors.New("the PDB has too many records for the same code")
	}
	return nil
}

// claim gives a function the addresses in its parts, and reports whether there are
// any. Of folded functions the first has them, as it has the lines.
func (w *walk) claim(parts []Span, name []byte) (claimed bool) {
	for _, part := range parts {
		from, to := w.within(part)
		for i := from; i < to; i++ {
			found := &w.findings[i]
			if found.frame != 0 {
				continue
			}
			if !claimed {
				w.frames = append(w.frames, frame{name: w.fullName(parts[0].Start, string(name))})
				claimed = true
			}
			found.frame = int32(len(w.frames))
			found.depth, found.scope, found.start = 1, found.frame, part.Start
		}
	}
	return claimed
}

// deliver turns the findings into chains, which share one allocation.
func (w *walk) deliver(queries []*source.Query) {
	total := 0
	for i := range w.findings {
		total += max(1, int(w.findings[i].depth))
	}
	chains := make([]source.Location, 0, total)
	for i, q := range queries {
		found := &w.findings[i]
		first := len(chains)
		for next := found.frame; next != 0; next = w.frames[next-1].outer {
			f := &w.frames[next-1]
			at := f.at
			if f.outer == 0 {
				at = found.row.position
			}
			chains = append(chains, w.locate(f.name, at))
		}
		if found.frame != 0 {
			q.SymbolStart, q.HasSymbol = w.base+source.Address(found.start), true
		} else if found.row.line != 0 { // assembly
			chains = append(chains, w.locate("", found.row.position))
		}
		if len(chains) > first {
			q.Chain = chains[first:len(chains):len(chains)]
		}
	}
}

func (w *walk) locate(function string, at position) source.Location {
	// These two tell a debugger how to step.
	const alwaysStepInto, neverStepInto = 0xfeefee, 0xf00f00
	if at.line == 0 || at.line == alwaysStepInto || at.line == neverStepInto {
		return source.Location{Function: function}
	}
	path, ok := w.pathOf(at.file)
	if !ok {
		w.note(damaged("names of source files"))
		return source.Location{Function: function}
	}
	return source.Location{Function: function, File: path, Line: int(at.line), Column: int(at.column)}
}
