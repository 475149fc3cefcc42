package assemble

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
)

// This file holds the conditions by which a frame joins a heading, a trace or a report.

func (s *stream) answersHeading(e *dialect.Event) bool {
	return s.report.dialect.Family() == e.Dialect.Family() && s.report.within(reportWindow, s.now)
}

// borrowsHeading is for a stack that another library prints, as after an assertion.
func (s *stream) borrowsHeading(e *dialect.Event) bool {
	r := &s.report
	isNear := s.isNearReport(e) || r.opening == bySignal && r.within(preambleWindow, s.now)
	isWanted := !r.dialect.ManyStacks || r.coming == ownStack && s.followsHeadingOfStack() || s.imitatesHeading(e)
	isOutdated := s.draft.tentative && s.followsMention(e)
	isAlive := !r.deathNoted || s.announcedOwnDeath()
	return isNear && isWanted && !isOutdated && isAlive && !r.dialect.NotCrash && (!e.Dialect.NotCrash || e.Dialect.JoinsCrash)
}

// imitatesHeading is for a handler that borrows gdb's "Program received signal SIGSEGV".
func (s *stream) imitatesHeading(e *dialect.Event) bool {
	return e.Dialect.Decorated && s.report.dialect.Imitated && s.followsHeading(e)
}

// followsHeadingOfStack is for FreeBSD, whose "panic: " is Go's too.
func (s *stream) followsHeadingOfStack() bool {
	return announcesTrace(bytes.ToLower(s.transcript.LineAbove(s.Speaker)))
}

// belongsToReport reports whether a new trace is part of the current report.
func (s *stream) belongsToReport(e *dialect.Event) bool {
	r := &s.report
	if !r.within(reportWindow, s.now) || r.dialect.NotCrash != e.Dialect.NotCrash {
		return false
	}
	wantsStack := r.isHeaded() && (r.stacks == 0 || r.dialect.ManyStacks)
	return r.coming != unannounced || wantsStack && r.dialect.Family() == e.Dialect.Family()
}

// adjoinsStack reports whether a frame comes right below the whole stack of a crash,
// as an emulator's second stack does.
func (s *stream) adjoinsStack(e *dialect.Event) bool {
	r := &s.report
	return r.isUnderWay() && r.Crash != "" && r.stacks == 1 && s.isSameFamily(e) && !s.isOtherProducer(e) && s.isAdjacent(e) && !s.repeatsFirstFrame(e)
}

// followsLoneFrame reports whether a crash has shown only where it struck, just above.
func (s *stream) followsLoneFrame(e *dialect.Event) bool {
	return s.hasLoneFrame() && s.now-s.draft.heard <= nearWindow && !e.Dialect.NotCrash
}

func (s *stream) hasLoneFrame() bool {
	r := &s.report
	return r.isUnderWay() && r.dialect.InProse && r.stacks == 1 && s.draft.count == 1 && !s.draft.Excerpt
}

func (s *stream) startStackAfterLoneFrame(e *dialect.Event) {
	s.draft.Excerpt = true
	s.startTrace(e)
}

func (s *stream) startBystander(e *dialect.Event) {
	s.report.coming = bystanderStack
	s.startTrace(e)
}

func (s *stream) isSameFamily(e *dialect.Event) bool { return s.draft.family == e.Dialect.Family() }

func (s *stream) isOtherProducer(e *dialect.Event) bool {
	return !s.isSameFamily(e) || e.HasPID && e.PID != s.draft.PID
}

func (s *stream) isFault(*dialect.Event) bool { return s.nextRole() == fault }

// gap returns how many lines have come since the trace's last.
func (s *stream) gap() speaker.Tick { return s.now - s.draft.heard - 1 }

func (s *stream) isAdjacent(*dialect.Event) bool { return s.gap() <= 0 }

func (s *stream) followsLongGap(*dialect.Event) bool { return s.gap() > maxGap }

func (s *stream) isNumbered(e *dialect.Event) bool {
	return s.draft.number != dialect.Unnumbered && e.Number != dialect.Unnumbered
}

// hasNextNumber allows for frames that were left out, but then not for a long gap too.
func (s *stream) hasNextNumber(e *dialect.Event) bool {
	step := e.Number - s.draft.number
	if s.draft.outermostFirst {
		step = -step
	}
	return s.isNumbered(e) && (step == 1 || step > 1 && s.gap() <= maxGap)
}

// mayHaveSkippedFrame goes by the numbers, or else by the lines between.
func (s *stream) mayHaveSkippedFrame(e *dialect.Event) bool {
	if s.isNumbered(e) {
		return max(e.Number-s.draft.number, s.draft.number-e.Number) > 1
	}
	return s.gap() > 0 && s.gap() <= maxRowGap && slices.ContainsFunc(s.linesSince(s.draft.heard, maxRowGap), func(line []byte) bool { return len(line) > 0 })
}

// hasSameNumber is for Google Play's console, which numbers every frame #00.
func (s *stream) hasSameNumber(e *dialect.Event) bool {
	return e.Dialect.RepeatsNumbers && e.Number == s.draft.number && s.isAdjacent(e)
}

// reachedEntryPoint reports whether the trace already has _start, which has no caller.
func (s *stream) reachedEntryPoint(*dialect.Event) bool {
	frames := s.draft.Frames
	return len(frames) >= 2 && !s.draft.outermostFirst && !s.draft.turned && frames[len(frames)-2].Symbol == "__libc_start_main"
}

// comparableFirst returns the trace's first frame, if it is the code that prints
// traces and f is a number of the same kind in the same object.
func (s *stream) comparableFirst(f *model.Frame) *model.Frame {
	if len(s.draft.Frames) == 0 {
		return nil
	}
	first := &s.draft.Frames[0]
	if first.Object != f.Object || first.Kind != f.Kind || first.Interrupted {
		return nil
	}
	return first
}

// repeatsFirstFrame reports whether a frame is the code that prints traces once
// more, perhaps in another run.
func (s *stream) repeatsFirstFrame(e *dialect.Event) bool {
	f := &e.Frame
	first := s.comparableFirst(f)
	switch {
	case first == nil:
		return false
	case f.Kind == model.ELFAddress:
		return first.Offset == f.Offset
	}
	frames := s.draft.Frames
	recurses := len(frames) == 1 || frames[1].Address == first.Address
	return !recurses && first.Symbol == f.Symbol && model.SamePlaceInPage(first.Address, f.Address)
}

// showsObjectMoved reports whether a frame's object lies elsewhere than it did
// for the first frame, and so in another run.
func (s *stream) showsObjectMoved(e *dialect.Event) bool {
	f := &e.Frame
	first := s.comparableFirst(f)
	return first != nil && f.Kind == model.ELFAddress && f.HasAddress && first.Address-f.Address != model.Address(first.Offset-f.Offset)
}

func (s *stream) followsSeparator(*dialect.Event) bool {
	return slices.ContainsFunc(s.linesSince(s.draft.heard, maxGap), separatesTraces)
}

func separatesTraces(line []byte) bool {
	line = bytes.ToLower(bytes.TrimSpace(line))
	return len(line) == 0 || announcesTrace(line) || bytes.HasPrefix(line, []byte("thread "))
}

func announcesTrace(lowerCase []byte) bool {
	for _, word := range [...]string{"backtrace", "back trace", "stack trace", "stacktrace", "call stack", "call trace"} {
		if bytes.Contains(lowerCase, []byte(word)) {
			return true
		}
	}
	return false
}
