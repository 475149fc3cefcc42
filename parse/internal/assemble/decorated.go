package assemble

import (
	"bytes"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/unlisted"
)

// This file is about programs that take glibc's lines into a layout of their own.
// They number them, turn them round, and reword those that they could demangle:
//
//	2  0x55d0c1a012df shop::run(int) + 9
//	1  0x55d0c1a012c8 ./shop(+0x12c8) [0x55d0c1a012c8]

// A count is the numbering that a program has put before a dialect's frames.
type count struct {
	last     unlisted.Indexes
	up, down int // how often it went each way
}

func (c *count) note(indexes unlisted.Indexes) {
	switch c.last.StepTo(indexes) {
	case 1:
		c.up++
	case -1:
		c.down++
	}
	c.last = indexes
}

// isDescending takes several steps, since a clock or a countdown can make one.
func (c *count) isDescending() bool { return c.down >= 2 && c.up == 0 }

// goesOn reports whether a line's number is the next one.
func (c *count) goesOn(indexes unlisted.Indexes) bool {
	step := c.last.StepTo(indexes)
	return step == 1 && c.down == 0 || step == -1 && c.up == 0
}

func (s *stream) indexesBefore(e *dialect.Event) unlisted.Indexes {
	if !e.Dialect.Decorated || e.Frame.Lead == "" {
		return unlisted.NoIndexes()
	}
	return s.numbers.IndexesIn([]byte(e.Frame.Lead))
}

func (s *stream) hasNextOwnNumber(e *dialect.Event) bool {
	return s.draft.printer.Decorated && s.gap() <= maxRowGap && s.draft.numbering.goesOn(s.indexesBefore(e))
}

// startsAtEntryPoint tells _start, __libc_start_main and its callee from a stack that main printed.
func startsAtEntryPoint(frames []model.Frame) bool {
	if len(frames) != 3 || frames[1].Symbol != "__libc_start_main" {
		return false
	}
	return frames[0].Symbol == "_start" || frames[2].Symbol == "main" || frames[2].Object == frames[1].Object
}

// showsInnermostFirst is for programs that count down towards the outermost frame.
// Their stack ends in start-up code, or has a signal's trampoline near its top.
func showsInnermostFirst(frames []model.Frame) bool {
	const maxHandlerFrames = 4
	isTrampoline := func(f model.Frame) bool {
		return strings.HasSuffix(f.Symbol, "sigreturn") || f.Symbol == "__restore_rt"
	}
	isStartUp := func(f model.Frame) bool {
		return slices.Contains([]string{"_start", "__libc_start_main", "main", "start_thread", "clone"}, f.Symbol)
	}
	half := len(frames) / 2
	return slices.ContainsFunc(frames[:min(half, maxHandlerFrames+1)], isTrampoline) || slices.ContainsFunc(frames[half:], isStartUp) ||
		half > 0 && isCLibrary(frames[len(frames)-1].Object) && !isCLibrary(frames[0].Object) && !isCLibrary(frames[1].Object)
}

func isCLibrary(object string) bool { return strings.HasPrefix(logpath.Base(object), "libc.so") }

// decorate notes what the lines above a trace's first frame add to it.
func (s *stream) decorate() {
	d := s.draft
	rows := s.rowsAbove()
	if len(rows) == 0 {
		above := s.transcript.LineAbove(s.Speaker)
		d.outermostFirst = bytes.HasSuffix(above, []byte(":")) && saysOutermostFirst(bytes.ToLower(above))
		return
	}
	if s.report.opening == byFrame {
		s.titleRun()
		s.report.Title, d.Title = s.run.Title, s.run.Title
	}
	s.run.run.viable = false
	d.Line, d.firstLine = s.run.Line, min(d.firstLine, s.run.firstLine)
	for i := range rows {
		s.addRowAsFrame(&rows[i])
	}
}

// rowsAbove returns those right above a frame that are laid out like its line.
func (s *stream) rowsAbove() []unlisted.Row {
	if !s.isRightBelowRun() {
		return nil
	}
	below := s.numbers.Read(s.line.Text)
	rows := s.run.run.rows
	first := len(rows)
	for first > 0 && rows[first-1].IsLike(&below) {
		first--
		below = rows[first]
	}
	return rows[first:]
}

// rewordsFrame reports whether a row is laid out like the frame right above it.
func (s *stream) rewordsFrame(e *dialect.Event) bool {
	d := s.draft
	if d.Crash == "" || d.Excerpt || d.printer.Traits.Language == model.Kernel || !s.isAdjacent(e) {
		return false
	}
	above := s.numbers.Read(s.transcript.Body(s.transcript.LineAbove(s.Speaker)).Text)
	return e.Row.IsLike(&above)
}

// isWrappedAddress is for the end of another producer's line, which alone looks like glibc's.
func (s *stream) isWrappedAddress(e *dialect.Event) bool {
	frames := s.draft.Frames
	return e.Plain && e.Frame.Object == "" && s.isOtherProducer(e) && s.isAdjacent(e) && len(frames) > 0 && frames[len(frames)-1].Reworded
}

func (s *stream) addRewordedFrame(e *dialect.Event) {
	s.makeRoom()
	s.addRowAsFrame(e.Row)
	s.hearFrame()
}

func (s *stream) addRowAsFrame(row *unlisted.Row) {
	d := s.draft
	f := s.numbers.FrameOf(row)
	f.Position, f.Reworded = d.printer.Position, true
	d.Frames = append(d.Frames, f)
	d.count++
	d.numbering.note(row.Indexes)
}
