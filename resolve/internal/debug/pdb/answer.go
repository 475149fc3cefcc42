package pdb

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// A group is the queries that lie in one module, in order.
type group struct {
	module  *module
	queries []*source.Query
}

// Answer is as in [source.Source], for an image that starts at base. Damage costs
// only the modules that it touches.
func (f *File) Answer(base source.Address, queries []source.Query) error {
	groups := f.assign(base, queries)
	// With the largest first, the cores finish together.
	slices.SortStableFunc(groups, func(a, b group) int { return len(b.queries) - len(a.queries) })

	errs := make([]error, len(groups))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(groups)) {
		workers.Go(func() {
			w := newWalk(f, base)
			for i := next.Add(1) - 1; i < int64(len(groups)); i = next.Add(1) - 1 {
				errs[i] = groups[i].answer(w)
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

func (g group) answer(w *walk) error {
	err := mapped.Guard(func() error { return w.answer(g) })
	if err == nil {
		return nil
	}
	for _, q := range g.queries {
		q.Fail(err)
	}
	return fmt.Errorf("%w, for %s", err, g.module.label())
}

// label names a module in a message.
func (m *module) label() (name string) {
	name = "one module"
	_ = mapped.Guard(func() error { // the file may be what was cut short
		name = string(m.name)
		return nil
	})
	return name
}

// assign groups the queries that have no line yet.
func (f *File) assign(base source.Address, queries []source.Query) (groups []group) {
	indexOf := map[*module]int{}
	var piece Span
	var index int
	for i := range queries {
		q := &queries[i]
		if q.HasLine() || q.Address < base || q.Address-base > math.MaxUint32 {
			continue
		}
		if a := RVA(q.Address - base); !piece.contains(a) {
			var m *module
			piece, m = f.contributionAt(a)
			if m == nil {
				continue
			}
			if _, known := indexOf[m]; !known {
				indexOf[m] = len(groups)
				groups = append(groups, group{module: m})
			}
			index = indexOf[m]
		}
		groups[index].queries = append(groups[index].queries, q)
	}
	return groups
}
