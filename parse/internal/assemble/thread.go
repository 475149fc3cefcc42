package assemble

import (
	"sync"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/pattern"
)

// This file is about reports that show several threads, in words that no dialect lists.

// A threadLine says what the line above a stack is.
type threadLine uint8

const (
	noThread threadLine = iota
	someThread
	// failingThread is one such as `Thread 3 "till" (crashed):`.
	failingThread
)

type threadWords struct{ thread, failing, news *pattern.Pattern }

var wordsOfThreads = sync.OnceValue(func() threadWords {
	return threadWords{
		thread:  pattern.MustCompile(`(?i)\b(?:thread|tid|lwp)\b(?: id)?[ :=#\[("']*(?:0x)?[0-9]`, nil),
		failing: pattern.MustCompile(`(?i)\b(?:crash(?:ed|ing)|fault(?:ed|ing)|current|signall?ed)\b|\*$`, nil),
		// A thread that has news of its own starts a report.
		news: pattern.MustCompile(`(?i)\b(?:error|fail\w*|fatal|warn\w*|exception|panic\w*|assert\w*|signal|stuck|timed?)\b`, nil),
	}
})

func (s *stream) threadAbove() threadLine { return threadIn(s.linesSinceTrace(3)) }

// threadIn looks at the last line that says more than that a stack follows.
func threadIn(above [][]byte) threadLine {
	const longestHeading = 160
	words := wordsOfThreads()
	for _, line := range above {
		switch {
		case len(line) > longestHeading:
			return noThread
		case !words.thread.Matches(line):
			if !isFiller(line) {
				return noThread
			}
		case words.failing.Matches(line):
			return failingThread
		case words.news.Matches(line):
			return noThread
		default:
			return someThread
		}
	}
	return noThread
}

// isFurtherThread reports whether a frame starts the stack of another thread of a crash.
func (s *stream) isFurtherThread(e *dialect.Event) bool {
	r := &s.report
	showsThreads := r.isUnderWay() || r.firstThread != nil
	return showsThreads && r.Crash != "" && r.stacks > 0 && s.isNearReport(e) && s.isSameFamily(e) && s.threadAbove() != noThread
}

func (s *stream) startFurtherThread(e *dialect.Event) {
	r := &s.report
	r.coming = bystanderStack
	if s.threadAbove() == failingThread {
		r.coming = ownStack
		if r.firstThread != nil {
			r.firstThread.Bystander = true
		}
	}
	s.startTrace(e)
}

// noteFirstThread holds a report's first stack back if its line names a thread,
// since a later one may turn out to be the one that failed.
func (s *stream) noteFirstThread(above threadLine) {
	if above == someThread && s.report.stacks == 1 && s.report.Crash != "" {
		s.report.firstThread = s.draft
	}
}
