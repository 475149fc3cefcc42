package format

import (
	"bytes"
	"cmp"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"btfilt/parse"
	"btfilt/resolve"
)

type textWriter struct {
	splicer
	painter
	parts []*bytes.Buffer // reused
}

// Text returns the format that keeps every byte of the log, and adds a marked
// line for each location.
func Text(w io.Writer, options Options) Writer {
	return &textWriter{splicer: splicer{w: w}, painter: newPainter(options)}
}

func (*textWriter) Begin(string) {}
func (*textWriter) Close() error { return nil }

// Write renders a large batch on all cores: its answers lie all over memory, and
// fetching them takes as long as finding them did.
func (t *textWriter) Write(batch *resolve.Batch) error {
	const leastShare = 256
	all := marks(batch)
	workers := min(runtime.GOMAXPROCS(0), 1+len(all)/leastShare)
	if t.Context > 0 {
		workers = 1 // sources are read one at a time
	}
	if workers == 1 {
		t.start(batch)
		t.annotate(all, 0, len(all))
		return t.finish()
	}

	for len(t.parts) < workers {
		t.parts = append(t.parts, new(bytes.Buffer))
	}
	var running sync.WaitGroup
	for i, part := range t.parts[:workers] {
		from, to := len(all)*i/workers, len(all)*(i+1)/workers
		worker := &textWriter{splicer: splicer{w: part}, painter: t.painter}
		if worker.start(batch); from > 0 {
			worker.done = lineEnd(all[from-1].site)
		}
		running.Go(func() {
			if worker.annotate(all, from, to); to == len(all) {
				worker.copyTo(worker.end())
			}
			worker.flush()
		})
	}
	running.Wait()
	for _, part := range t.parts[:workers] {
		if _, err := part.WriteTo(t.w); err != nil {
			return err
		}
	}
	return nil
}

// annotate copies the log up to the last of all[from:to], adding their lines.
func (t *textWriter) annotate(all []mark, from, to int) {
	for i := from; i < to; i++ {
		m := all[i]
		// Inserting before the line's terminator also serves a line that has none.
		t.copyTo(lineEnd(m.site))
		added := len(t.out)
		if m.index < 0 {
			t.annotateHeading(m)
		} else {
			crowded := i > 0 && all[i-1].site.Line == m.site.Line || i+1 < len(all) && all[i+1].site.Line == m.site.Line
			t.annotateFrame(m, crowded)
		}
		if t.wrap(added, m.site); len(t.out) >= flushSize {
			t.flush()
		}
	}
}

// lead returns the start of a line that is added at a site.
func lead(site *parse.Site) string {
	const longest = "\n                    "
	return longest[:min(len(longest), len("\n    ")+int(site.Indent))]
}

func (t *textWriter) annotateHeading(m mark) {
	if profile := m.trace.Logged.Profile; !profile.Annotated && m.trace.Types[0] != profile.Types[0] {
		t.out = append(append(t.out, lead(m.site)...), parse.Mark...)
		t.out = paletteFor(t.Color && isPlain(m.site), false).function.paint(t.out, typesLabel(m.trace))
	}
}

func typesLabel(t *resolve.Trace) string { return strings.Join(t.Types, " with a ") }

// annotateFrame names the address too if the line is crowded with several frames.
func (t *textWriter) annotateFrame(m mark, crowded bool) {
	f := m.frame()
	if f.Logged.Annotated || len(f.Locations) == 0 {
		return
	}
	colors := paletteFor(t.Color && isPlain(m.site), f.System)
	for at := range f.Calls() {
		if at.Line == 0 && (t.NoFunctions || len(f.Locations) == 1 && at.Function == f.Logged.Symbol) {
			continue // nothing that the line does not say
		}
		t.out = append(t.out, lead(m.site)...)
		t.out = colors.aside.paint(t.out, parse.Mark)
		if crowded {
			t.out = append(strconv.AppendUint(append(t.out, "0x"...), cmp.Or(uint64(f.Logged.Address), uint64(f.Logged.Offset)), 16), ": "...)
		}
		if t.out = t.location(t.out, &at, colors); f.Inferred && !at.Inlined {
			t.out = colors.aside.paint(t.out, " (load address inferred)")
		}
		if t.Context > 0 {
			t.out = t.context(t.out, lead(m.site)+string(colors.aside.paint(nil, parse.Mark))+"  ", &at.Location, f.System, colors)
		}
	}
}
