package dwarf

import (
	"context"
	"runtime"
	"sync"

	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

// A readAhead inflates on other cores what a pass will need.
type readAhead struct {
	info    *section.Section
	isDense bool // the pass touches nearly every chunk

	ctx     context.Context
	cancel  func()
	running sync.WaitGroup
}

// readAhead starts on the sections that the units refer to.
func (d *Data) readAhead(queries int) *readAhead {
	const dense = 2000
	r := &readAhead{info: &d.Info, isDense: queries >= dense}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	for _, s := range [...]*section.Section{&d.Abbrev, &d.RngLists, &d.Ranges, &d.StrOffsets, &d.Addr, &d.Line, &d.Str} {
		if r.isDense {
			s.Expect(0, s.Size())
		}
		if s.Compressed() {
			r.start(func() { s.Prefetch(r.ctx) })
		}
	}
	return r
}

// countPass notices a dialogue, in which paging the same units in and out would take a quarter of the time.
func (d *Data) countPass() {
	const dialogue = 16
	if d.passes.Add(1) != dialogue {
		return
	}
	for _, s := range [...]*section.Section{&d.Info, &d.Line, &d.Str, &d.RngLists, &d.Ranges, &d.Abbrev} {
		s.Linger()
	}
}

// scoutFor shortens the way to the last of some units, which are in order.
func (r *readAhead) scoutFor(groups []*group) {
	if r.isDense || r.info.Seekable() {
		return
	}
	last := groups[len(groups)-1].offset
	for range runtime.GOMAXPROCS(0) - 1 {
		r.start(func() { r.info.Scout(r.ctx, last) })
	}
}

func (r *readAhead) start(work func()) {
	r.running.Go(func() {
		// A failure shows again when the section is read.
		_ = mapped.Guard(func() error {
			work()
			return nil
		})
	})
}

func (r *readAhead) stop() {
	r.cancel()
	r.running.Wait()
}
