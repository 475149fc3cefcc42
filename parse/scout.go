package parse

import (
	"bytes"
	"math"
	"sync"

	"btfilt/parse/internal/pattern"
)

// A scout finds the hints in many lines before they are read. That is most of
// the work on an ordinary log, and needs no state, so a second core can share it.
type scout struct {
	hints      *pattern.Hints
	near, far  []hintedLine
	farStart   int // offset of the lines that far covers
	farRunning sync.WaitGroup
	pending    []hintedLine // those of near, or later of far, that have not been asked for
}

type hintedLine struct {
	end   int // offset of its terminator
	rules pattern.Set
}

// start scouts the whole lines of text from an offset on. Every one of them must then be asked for.
func (s *scout) start(text []byte, from int) {
	const worthSharing = 64 << 10
	if s.farStart = len(text); len(text)-from > worthSharing {
		// The caller also has the near lines to read, so it takes less than half.
		s.farStart = from + bytes.LastIndexByte(text[from:from+(len(text)-from)/3], '\n') + 1
		s.farRunning.Go(func() { s.far = s.search(text, s.farStart, s.far[:0]) })
	}
	s.near = s.search(text[:s.farStart], from, s.near[:0])
	s.pending = s.near
}

func (s *scout) search(text []byte, from int, found []hintedLine) []hintedLine {
	for at := s.hints.Skip(text, from); at+pattern.ShortestHint <= len(text); at = s.hints.Skip(text, from) {
		start, end := from+bytes.LastIndexByte(text[from:at], '\n')+1, at+bytes.IndexByte(text[at:], '\n')
		line := hintedLine{end: end}
		if s.hints.Find(text[start:end], at-start, &line.rules); !line.rules.Empty() {
			found = append(found, line)
		}
		from = end + 1
	}
	return found
}

// rulesFor returns the rules that the next line, which ends at an offset, has
// hints for, or nil.
func (s *scout) rulesFor(end int) *pattern.Set {
	if end >= s.farStart {
		s.farRunning.Wait()
		s.pending, s.farStart = s.far, math.MaxInt
	}
	if len(s.pending) == 0 || s.pending[0].end != end {
		return nil
	}
	rules := &s.pending[0].rules
	s.pending = s.pending[1:]
	return rules
}
