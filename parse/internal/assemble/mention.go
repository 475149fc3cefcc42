package assemble

import (
	"bytes"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
	"btfilt/parse/internal/speaker"
)

// This file is about a program's own words for its crash, which are less sure
// than a dialect's heading.

const (
	// mentionWindow is how far above a stack a mention of its signal or assertion can be.
	mentionWindow = 20
	// vagueWindow is the same for a word such as "fatal".
	vagueWindow = 6
)

// A mention is a line that becomes a heading if a stack follows.
type mention struct {
	event dialect.Event
	said  speaker.Tick
	// lent is the trace above it, which has its kind unless another follows.
	lent *draft
}

func (s *stream) hasMention() bool { return s.hasMentionWithin(vagueWindow, mentionWindow) }

// hasMentionAboveTitle reaches further, for a stack that a line such as "Backtrace:" announces.
func (s *stream) hasMentionAboveTitle() bool {
	return s.hasMentionWithin(mentionWindow, preambleWindow)
}

// hasMentionWithin takes one window for a vague word, and one for a kind of crash.
func (s *stream) hasMentionWithin(vague, named speaker.Tick) bool {
	m := s.mention
	if m == nil || m.said < s.report.heard {
		return false
	}
	if m.event.Heading.Crash == "" {
		return s.now-m.said <= vague
	}
	return s.now-m.said <= named
}

// rememberMention keeps the first that names a kind of crash, or else the latest. An
// assertion that a program has lived through gives way to a signal that it cannot cause.
func (s *stream) rememberMention(e *dialect.Event) {
	if s.hasMention() {
		earlier, later := s.mention.event.Heading.Crash, e.Heading.Crash
		if earlier != "" && (model.IsSignal(earlier) || later != "SIGSEGV" && later != "SIGBUS" && later != "SIGFPE") {
			return
		}
	}
	s.mention = &mention{event: *e, said: s.now}
}

func (s *stream) takeMention(e *dialect.Event) {
	s.rememberMention(e)
	if s.roster.IsActive() {
		s.noteLastWords(s.line.Number)
	}
}

// noteLastWords keeps a mention for its test, which a runner may say has died.
func (s *stream) noteLastWords(line int) {
	if reason, ok := dialect.LastWords(s.mention.event.Heading); ok {
		words := roster.Death{Crash: reason.Crash, Title: reason.Title, Origin: reason.Origin, Line: line}
		s.roster.TestFor(s.Speaker, reason.Crash, line).NoteLastWords(words)
	}
}

// followsLastWords reports whether a program gave up just after it said why, in words of its own.
func (s *stream) followsLastWords(e *dialect.Event) bool {
	const linesBetween = 3
	if !s.hasMention() || s.now-s.mention.said > linesBetween+1 {
		return false
	}
	reason, ok := dialect.LastWords(s.mention.event.Heading)
	return ok && roster.Explains(reason.Crash, e.Heading.Crash)
}

// abortsAfterLastWords is for dash's remark, which alone would be too plain.
func (s *stream) abortsAfterLastWords(e *dialect.Event) bool {
	return e.Heading.Title == "Aborted" && s.followsLastWords(e)
}

func (s *stream) startWithLastWords(e *dialect.Event) {
	reason, _ := dialect.LastWords(s.mention.event.Heading)
	s.mention = nil
	death := *e
	death.Heading = &reason
	s.startWithDeath(&death)
}

// followsMention reports whether a line above a frame has named its kind of crash.
func (s *stream) followsMention(e *dialect.Event) bool {
	return s.hasMention() && s.mention.event.Heading.Crash != "" && (!e.Dialect.NotCrash || e.Dialect.JoinsCrash && s.followsHeadingOfStack())
}

// startWithMention makes it the heading that the frame answers.
func (s *stream) startWithMention(*dialect.Event) {
	m := s.mention
	s.mention = nil
	if m.lent != nil {
		m.lent.Crash = unexplained
	}
	s.startWithSignal(&m.event)
	if s.report.Crash == "" {
		s.report.Crash, s.draft.Crash = unexplained, unexplained
	}
}

// isTentative reports whether the heading is only a mention, above numbers.
func (s *stream) isTentative(*dialect.Event) bool {
	return s.draft.tentative && s.now-s.report.lastRow <= nearWindow
}

// confirmMention is for a line that says for certain that the program died.
func (s *stream) confirmMention(e *dialect.Event) {
	s.draft.tentative = false
	s.report.deathNoted = e.Kind == dialect.Death
	if s.report.Crash == unexplained {
		s.report.Crash, s.draft.Crash = e.Heading.Crash, e.Heading.Crash
	}
}

// explainsMention reports whether a reason comes right below the numbers of a vague failure.
func (s *stream) explainsMention(*dialect.Event) bool {
	return s.draft.tentative && s.report.Crash == unexplained && s.now-s.report.lastRow <= 1
}

func (s *stream) confirmWithReason(e *dialect.Event) {
	s.draft.tentative = false
	s.report.opening = byReason
	s.report.Heading = *e.Heading
	s.report.heard = s.now
	s.report.describe(&s.draft.Trace)
	for _, run := range s.draft.runs {
		s.report.describe(&run.Trace)
	}
}

// explainsStack reports whether a signal comes right below a stack that has no heading.
func (s *stream) explainsStack(e *dialect.Event) bool {
	lastWords := speaker.Tick(3)
	if e.Kind == dialect.Arrival { // Mono calls gdb first
		lastWords = nearWindow
	}
	return s.report.Crash == unexplained && !s.report.deathNoted && model.IsSignal(e.Heading.Crash) && s.gap() <= lastWords
}

func (s *stream) lendKind(e *dialect.Event) {
	s.draft.Crash = e.Heading.Crash
	s.mention = &mention{event: *e, said: s.now, lent: s.draft}
}

func (s *stream) giveKind(e *dialect.Event) {
	s.draft.Crash, s.report.Crash = e.Heading.Crash, e.Heading.Crash
	s.noteDeath(e)
}

// retellsSignal reports whether a signal is that of the report, in other words.
// The same words again are the same program's next crash.
func (s *stream) retellsSignal(e *dialect.Event) bool {
	r := &s.report
	crash := e.Heading.Crash
	if s.draft == nil {
		return false
	}
	isSame := crash == r.Crash || crash == "SIGABRT" && r.hasReason()
	return isSame && !s.draft.tentative && r.within(preambleWindow, s.now) && !r.deathNoted && !sameWords(r.Title, e.Heading.Title) && !s.isOtherProcess(e)
}

// repeatsSignal is for a heading that takes over from one that has no stack.
func (s *stream) repeatsSignal(e *dialect.Event) bool {
	return s.report.opening == bySignal && s.report.dialect.InProse && s.report.lastRow == 0 && s.retellsSignal(e)
}

func (s *stream) isOtherProcess(e *dialect.Event) bool {
	return e.PID != 0 && s.report.pid != 0 && e.PID != s.report.pid
}

// sameWords compares two titles but for their times, PIDs and addresses.
func sameWords(a, b string) bool { return bytes.Equal(wordsOf(a), wordsOf(b)) }

func wordsOf(title string) (words []byte) {
	isSeparator := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	for word := range bytes.FieldsFuncSeq([]byte(title), isSeparator) {
		if !bytes.ContainsAny(word, "0123456789") {
			words = append(append(words, word...), ' ')
		}
	}
	return words
}
