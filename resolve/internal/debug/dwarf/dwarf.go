// Package dwarf finds the function, inline chain, file and line of addresses in
// DWARF 2 to 5. It takes sections and knows nothing of the file around them.
//
// It answers a whole batch in one pass: addresses are assigned to units, and
// each unit that was hit is walked once, on all cores. No tree or line table is
// built. debug/dwarf allocates for every entry, which makes it dozens of times
// slower on large programs, and cannot read split DWARF or dwz.
package dwarf

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/parallel"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// Sections are the debug sections of one file. Absent ones are empty.
type Sections struct {
	Info, Abbrev, Line, Str, LineStr, StrOffsets section.Section
	Addr, Ranges, RngLists, Aranges, CUIndex     section.Section
	BigEndian                                    bool
}

// Companions finds the other files that debug info refers to. Its methods are
// called concurrently.
type Companions interface {
	// Supplement returns the file that dwz moved shared entries to.
	Supplement() (*Sections, error)
	// Split yields the packages and .dwo files that may hold a split unit.
	Split(compDir, name string) iter.Seq[*Sections]
}

// Data is the debug info of one object.
type Data struct {
	*Sections
	// MaxKept bounds the bytes that are kept about units from one visit to the next. Zero is no bound.
	MaxKept      uint64
	kept, passes atomic.Int64

	file       *file
	text       Text
	companions Companions
	slot       cache.Slot

	listed, unlisted func() (index, error)
	lineTables       func() (index, error)
	globals          func() map[source.Address]global
	splits           memo[*unit, *unit]
}

// New prepares to read sections that describe the code in text. It reads nothing yet.
func New(sections *Sections, text Text, companions Companions, slot cache.Slot) *Data {
	d := &Data{Sections: sections, text: text, companions: companions}
	if sections.Info.Compressed() && sections.Info.Size() >= minCachedInfoSize {
		d.slot = slot
	}
	d.file = newFile(sections, sync.OnceValues(func() (*file, error) {
		supplement, err := companions.Supplement()
		if err != nil {
			return nil, err
		}
		return newFile(supplement, noSupplement), nil
	}))
	aranges := sync.OnceValues(d.readAranges)
	d.listed = func() (index, error) {
		spans, _ := aranges()
		return spans, nil
	}
	d.unlisted = sync.OnceValues(func() (index, error) {
		_, listed := aranges()
		return d.indexUnlisted(listed)
	})
	d.lineTables = sync.OnceValues(func() (index, error) { return d.indexLineTables(), nil })
	d.globals = sync.OnceValue(d.findGlobals)
	return d
}

// Answer implements [source.Source]. Damage costs only the addresses it touches.
func (d *Data) Answer(queries []source.Query) error {
	d.countPass()
	ahead := d.readAhead(len(queries))
	defer ahead.stop()
	open, named := takeOpen(queries)
	defer keepNames(named)
	open, listedErr := d.answerBy(d.listed, open, ahead, d.answerFromUnit)
	open, unlistedErr := d.answerBy(d.unlisted, open, ahead, d.answerFromUnit)
	err := cmp.Or(listedErr, unlistedErr)
	if err != nil || !d.Info.Exists() {
		_, lineErr := d.answerBy(d.lineTables, open, ahead, d.answerFromLineTable)
		err = cmp.Or(err, lineErr)
	}
	return err
}

// takeOpen returns the queries that have no line. Within a pass an empty chain
// marks such a query, so any names that they have are set aside.
func takeOpen(queries []source.Query) (open []*source.Query, named map[*source.Query][]source.Location) {
	open = make([]*source.Query, 0, len(queries))
	named = map[*source.Query][]source.Location{}
	for i := range queries {
		q := &queries[i]
		if q.HasLine() {
			continue
		}
		if len(q.Chain) > 0 {
			named[q] = q.Chain
			q.Chain = nil
		}
		open = append(open, q)
	}
	return open, named
}

// keepNames puts back what was set aside, unless the pass found better.
func keepNames(named map[*source.Query][]source.Location) {
	for q, earlier := range named {
		if !q.HasLine() {
			q.Chain = earlier
			continue
		}
		outer := &q.Chain[len(q.Chain)-1]
		outer.Function = cmp.Or(outer.Function, earlier[len(earlier)-1].Function)
	}
}

// answerBy hands queries to whatever an index says describes them, and returns
// those still unanswered.
func (d *Data) answerBy(load func() (index, error), open []*source.Query, ahead *readAhead, answer answerer) ([]*source.Query, error) {
	const maxClaimants = 4
	if len(open) == 0 {
		return nil, nil
	}
	spans, indexErr := load()
	var firstErr error
	tried := map[*source.Query]uint64{}
	for round := 0; round < maxClaimants && len(open) > 0; round++ {
		groups := spans.assign(open, tried)
		if len(groups) == 0 {
			break
		}
		ahead.scoutFor(groups)
		if d.Info.Seekable() {
			// With the largest first, the cores finish together.
			slices.SortStableFunc(groups, func(a, b *group) int { return len(b.queries) - len(a.queries) })
		}
		firstErr = cmp.Or(firstErr, answerAll(groups, answer))
		for _, g := range groups {
			for _, q := range g.queries {
				if len(q.Chain) == 0 {
					tried[q] = g.offset
				}
			}
		}
		open = slices.DeleteFunc(open, func(q *source.Query) bool { return len(q.Chain) > 0 })
	}
	if indexErr != nil && len(open) > 0 {
		markDamaged(open, indexErr)
		firstErr = cmp.Or(firstErr, indexErr)
	}
	return open, firstErr
}

// answerAll returns the error of the first group that has one, whichever ran first.
func answerAll(groups []*group, answer answerer) error {
	errs := make([]error, len(groups))
	parallel.Share(len(groups), func(jobs iter.Seq[int]) {
		var s scratch
		for i := range jobs {
			errs[i] = mapped.Guard(func() error { return answer(groups[i], &s) })
			if errs[i] != nil {
				markDamaged(groups[i].queries, errs[i])
			}
		}
	})
	return cmp.Or(errs...)
}

func markDamaged(queries []*source.Query, err error) {
	for _, q := range queries {
		q.Fail(err)
	}
}
