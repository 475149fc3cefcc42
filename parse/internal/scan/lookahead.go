package scan

import (
	"bytes"
	"math"
	"sync"

	"btfilt/parse/internal/pattern"
)

// A lookahead finds the hints in many lines before they are read. That is most
// of the work on an ordinary log, and needs no state, so a second core can share it.
type lookahead struct {
	hints      *pattern.Hints
	near, far  hintedLines
	farStart   int // offset of the lines that far covers
	farRunning sync.WaitGroup
	pending    hintedLines // those of near, or later of far, that have not been asked for
}

// hintedLines are the lines of some text that hold a hint.
type hintedLines struct {
	ends  []int       // offsets of their terminators
	rules pattern.Set // their sets of rules one after another, all of one length
}

// start looks through the whole lines of text from an offset on. Every one of them must then be asked for.
func (l *lookahead) start(text []byte, from int) {
	const worthSharing = 64 << 10
	l.farStart = len(text)
	if len(text)-from > worthSharing {
		// The caller also has the near lines to read, so it takes less than half.
		near := text[from : from+(len(text)-from)/3]
		l.farStart = from + bytes.LastIndexByte(near, '\n') + 1
		l.farRunning.Go(func() { l.far = l.far.search(l.hints, text, l.farStart) })
	}
	l.near = l.near.search(l.hints, text[:l.farStart], from)
	l.pending = l.near
}

// search returns the hinted lines of text from an offset on, in the memory of h.
func (h hintedLines) search(hints *pattern.Hints, text []byte, from int) hintedLines {
	found := hintedLines{h.ends[:0], h.rules[:0]}
	rules := make(pattern.Set, hints.SetLength())
	for {
		at := hints.Skip(text, from)
		if at+pattern.ShortestHint > len(text) {
			return found
		}
		start := from + bytes.LastIndexByte(text[from:at], '\n') + 1
		end := at + bytes.IndexByte(text[at:], '\n')
		if hints.Find(text[start:end], at-start, &rules) {
			found.ends = append(found.ends, end)
			found.rules = append(found.rules, rules...)
			rules.Clear()
		}
		from = end + 1
	}
}

// rulesFor returns the rules that the next line, which ends at an offset, has
// hints for, or nil.
func (l *lookahead) rulesFor(end int) pattern.Set {
	if end >= l.farStart {
		l.farRunning.Wait()
		l.pending = l.far
		l.farStart = math.MaxInt
	}
	if len(l.pending.ends) == 0 || l.pending.ends[0] != end {
		return nil
	}
	length := l.hints.SetLength()
	rules := l.pending.rules[:length:length]
	l.pending = hintedLines{l.pending.ends[1:], l.pending.rules[length:]}
	return rules
}
