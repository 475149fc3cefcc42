package format

import (
	"cmp"
	"io"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"btfilt/format/internal/stacks"
	"btfilt/parse"
	"btfilt/resolve"
)

type textWriter struct {
	marker
	w          io.Writer
	annotators []annotator // one for each core
}

// An annotator renders part of a batch. Its output stays in its splicer.
type annotator struct {
	splicer
	painter
}

// Text returns the format that keeps every byte of the log, and adds a marked
// line for each location.
func Text(w io.Writer, options Options) Writer {
	t := &textWriter{w: w, annotators: make([]annotator, runtime.GOMAXPROCS(0))}
	if options.Context > 0 {
		t.annotators = t.annotators[:1] // so that each source is read once
	}
	for i := range t.annotators {
		t.annotators[i].painter = newPainter(options)
	}
	return t
}

func (*textWriter) Begin(string) {}
func (*textWriter) Close() error { return nil }

// Write renders on all cores: answers lie all over memory, and fetching them
// takes as long as finding them did.
func (t *textWriter) Write(batch *resolve.Batch) error {
	const least, most = 256, 512 // marks in a share
	all := t.marks(batch)
	done := batch.Start
	share := min(max(least, len(all)/len(t.annotators)+1), most)
	for next := 0; next < len(all); {
		var running sync.WaitGroup
		used := 0
		for ; used < len(t.annotators) && next < len(all); used++ {
			a := &t.annotators[used]
			from := next
			to := min(next+share, len(all))
			a.batch = batch
			a.done = done
			a.out = a.out[:0]
			next = to
			done = max(done, lineEnd(all[to-1].site))
			if next == len(all) || used == len(t.annotators)-1 {
				a.annotate(all, from, to)
			} else {
				running.Go(func() { a.annotate(all, from, to) })
			}
		}
		running.Wait()
		for _, a := range t.annotators[:used] {
			if _, err := t.w.Write(a.out); err != nil {
				return err
			}
		}
	}
	return write(t.w, batch.Text[done-batch.Start:])
}

// annotate copies the log up to the last of all[from:to], adding their lines.
func (a *annotator) annotate(all []mark, from, to int) {
	a.out = slices.Grow(a.out, estimate(all[from:to]))
	for i := from; i < to; i++ {
		m := all[i]
		// Inserting before the line's terminator also serves a line that has none.
		a.copyTo(lineEnd(m.site))
		added := len(a.out)
		continues := i > 0 && all[i-1].site.Line == m.site.Line
		crowded := continues || i+1 < len(all) && all[i+1].site.Line == m.site.Line
		switch {
		case m.index < 0:
			a.annotateHeading(m)
		case m.site.Break != parse.JSONMember:
			a.annotateFrame(m, crowded)
		case !continues: // one member serves all the frames of a JSON object
			for j := i; j < len(all) && all[j].site.Line == m.site.Line; j++ {
				a.annotateFrame(all[j], crowded)
			}
		}
		a.wrap(added, m.site)
	}
}

// estimate returns about how much output the marks make. Its loop is simple
// enough for the processor to fetch many answers at once, which speeds up the
// loop that writes them.
func estimate(marks []mark) (size int) {
	const punctuation = 32
	for _, m := range marks {
		size += int(m.site.Length)
		if m.index >= 0 {
			for _, at := range m.frame().Locations {
				size += len(at.Function) + punctuation
				if at.Line != 0 {
					size += len(at.File)
				}
			}
		}
	}
	return size
}

// margin returns the start of a line that is added at a site.
func margin(site *parse.Site) string {
	const longest = "\n                    "
	return longest[:min(len(longest), len("\n    ")+int(site.Indent))]
}

func (a *annotator) annotateHeading(m mark) {
	profile := m.trace.Logged.Profile
	if !profile.Annotated && m.trace.Types[0] != profile.Types[0] {
		a.out = append(append(a.out, margin(m.site)...), parse.Mark...)
		a.out = paletteFor(a.Color && isPlain(m.site), false).function.paint(a.out, stacks.TypesOf(m.trace))
	}
}

// annotateFrame names the address too if the line is crowded with several frames.
func (a *annotator) annotateFrame(m mark, crowded bool) {
	f := m.frame()
	if f.Logged.Annotated || len(f.Locations) == 0 {
		return
	}
	colors := paletteFor(a.Color && isPlain(m.site), f.System)
	for at := range f.Calls() {
		if at.Line == 0 && (a.NoFunctions || len(f.Locations) == 1 && at.Function == f.Logged.Symbol) {
			continue // nothing that the line does not say
		}
		a.out = append(a.out, margin(m.site)...)
		a.out = colors.aside.paint(a.out, parse.Mark)
		if crowded {
			a.out = append(strconv.AppendUint(append(a.out, "0x"...), cmp.Or(uint64(f.Logged.Address), uint64(f.Logged.Offset)), 16), ": "...)
		}
		a.out = a.location(a.out, &at, colors)
		if f.Inferred && !at.Inlined {
			a.out = colors.aside.paint(a.out, " (load address inferred)")
		}
		if a.Context > 0 {
			a.out = a.context(a.out, margin(m.site)+string(colors.aside.paint(nil, parse.Mark))+"  ", &at.Location, f.System, colors)
		}
	}
}
