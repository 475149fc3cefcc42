package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// readNumbering works out what the numbers of a callchain are. Older perf prints
// file-backed entries as file offsets, and in a large program that is not
// position-independent, an offset is a possible address too. The entries vote,
// and a tie goes the way of the sample before.
func (p *Placer) readNumbering() {
	votes := 0
	var possible []*frame // as offsets
	for i := range p.frames {
		f := &p.frames[i]
		logged := f.logged
		if logged.Kind != parse.AbsoluteOrFileOffset || space.IsAnonymous(logged.Object) {
			continue
		}
		tier := p.objects.search(locate.Name{Object: logged.Object}).Tier(0)
		if len(tier) == 0 || !tier[0].File.Code.Present() {
			continue
		}
		t := p.objects.target(tier[0].File)
		if a, _ := t.asFileOffset(logged); t.holds(a) {
			possible = append(possible, f)
			if t.Linkage != image.Fixed || t.suits(f, a) {
				votes++
			}
		}
		if a := address.AsLinked(logged.Address); t.Linkage == image.Fixed && t.holds(a) && t.suits(f, a) {
			votes--
		}
	}
	if votes != 0 {
		p.offsets = votes > 0
	}
	if p.offsets && !p.sample.IsMapped() {
		for _, f := range possible {
			f.readAsFileOffset()
		}
	}
}

// mapSample gives the frames of a recording's sample their mappings. One entry
// that can only be a file offset shows that they all are.
func (p *Placer) mapSample() {
	mappings := p.sample.Mappings
	holding := func(f *frame) int {
		return slices.IndexFunc(mappings, func(m parse.Mapping) bool { return m.Contains(f.logged.Address) })
	}
	p.hasDSO = p.hasDSO || slices.ContainsFunc(p.frames, func(f frame) bool { return f.logged.Object != "" && !isKernels(f.logged) })
	p.offsets = p.offsets || slices.ContainsFunc(p.frames, func(f frame) bool { return holding(&f) < 0 && p.filesHolding(&f) != nil })
	for i := range p.frames {
		f := &p.frames[i]
		if files := p.filesHolding(f); p.offsets && files != nil {
			f.readAsFileOffset()
			f.mapping = p.mappingAmong(f, files)
			if f.mapping == nil {
				f.fail(NoObject, &Cause{Detail: "an offset fits several libraries", Advice: "add dso to the fields of perf script"})
			}
			continue
		}
		if at := holding(f); at >= 0 {
			f.mapping = &mappings[at]
		} else if f.Object == "" {
			f.Problem = OutsideCode // the events have told of all code, so the unwinder went astray
		}
	}
}

// filesHolding returns those that a frame could be a file offset into, or nil.
func (p *Placer) filesHolding(f *frame) *space.Files {
	if p.hasDSO && f.logged.Object == "" {
		return nil // junk such as "400 [unknown] ([unknown])" is in no file, or perf would have named that
	}
	return p.sample.FilesOf(f.index)
}

// An offsetQuestion is all that bears on which file an offset is in.
type offsetQuestion struct {
	files           *space.Files
	address         parse.Address
	position        parse.Position
	symbol          string
	symbolOffset    parse.Size
	hasSymbolOffset bool
}

// mappingAmong remembers its answers, since a profile repeats its frames and an
// offset can be in every library.
func (p *Placer) mappingAmong(f *frame, files *space.Files) *parse.Mapping {
	logged := f.logged
	question := offsetQuestion{files, logged.Address, f.position, logged.Symbol, logged.SymbolOffset, logged.HasSymbolOffset}
	m, known := p.objects.offsetsIn[question]
	if !known {
		m = p.likeliest(f, files.Holding(parse.Offset(logged.Address)))
		p.objects.offsetsIn[question] = m
	}
	return m
}

// likeliest picks the file that an offset is in, when the log names none: the
// only one that it suits, or else the main program. Between libraries it does
// not guess.
func (p *Placer) likeliest(f *frame, mappings []*parse.Mapping) *parse.Mapping {
	if len(mappings) > 1 {
		suited := slices.DeleteFunc(slices.Clone(mappings), func(m *parse.Mapping) bool { return !p.mappingSuits(f, m) })
		if len(suited) > 0 {
			mappings = suited
		}
	}
	if i := slices.IndexFunc(mappings, func(m *parse.Mapping) bool { return m.Object == p.sample.Program }); i >= 0 {
		return mappings[i]
	}
	if slices.ContainsFunc(mappings, func(m *parse.Mapping) bool { return m.Object != mappings[0].Object }) {
		return nil
	}
	return mappings[0]
}

func (p *Placer) mappingSuits(f *frame, m *parse.Mapping) bool {
	return slices.ContainsFunc(p.objects.search(locate.Name{Mapped: m.Object, BuildID: m.BuildID}).Tier(0), func(c locate.Candidate) bool {
		t := p.objects.target(c.File)
		a, _ := t.asFileOffset(f.logged)
		return t.suits(f, a)
	})
}

// suits reports whether a has what a sample's frame says lies there: its
// function, and for a caller, a call.
func (t *target) suits(f *frame, a source.Address) bool {
	if t.Symbols().Compare(a, f.logged.Symbol) == symtab.Differs || t.startsElsewhere(f.logged, a) {
		return false
	}
	// With --call-graph dwarf, a caller is one less than its return address.
	return f.position == parse.Exact || t.Code.FollowsCall(a) || t.Code.FollowsCall(address.Unstepped(a))
}

// startsElsewhere reports whether no function starts where a frame at a says its own does.
func (t *target) startsElsewhere(logged *parse.Frame, a source.Address) bool {
	return logged.HasSymbolOffset && !t.Symbols().IsEntry(address.FunctionStart(a, logged.SymbolOffset))
}

// misnames reports whether perf, which saw the file that ran, found another
// function at a, or another place in it.
func (t *target) misnames(logged *parse.Frame, a source.Address) bool {
	switch t.Symbols().Compare(a, logged.Symbol) {
	case symtab.Agrees:
		return t.startsElsewhere(logged, a)
	case symtab.Differs:
		return true
	default:
		return false
	}
}
