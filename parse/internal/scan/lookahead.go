package scan

import (
	"bytes"
	"math"
	"sync"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unlisted"
)

// A lookahead finds the hints in many lines before they are read. That is most
// of the work on an ordinary log, and needs no state, so a second core can share it.
type lookahead struct {
	grammar    *dialect.Grammar
	near, far  hintedLines
	farStart   int // offset of the lines that far covers
	end        int // and of their end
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
	l.farStart, l.end = len(text), len(text)
	if len(text)-from > worthSharing {
		near := text[from : from+(len(text)-from)/2]
		l.farStart = from + bytes.LastIndexByte(near, '\n') + 1
		l.farRunning.Go(func() { l.far = l.far.search(l.grammar, text, l.farStart) })
	}
	l.near = l.near.search(l.grammar, text[:l.farStart], from)
	l.pending = l.near
}

// search returns the hinted lines of text from an offset on, in the memory of h.
func (h hintedLines) search(grammar *dialect.Grammar, text []byte, from int) hintedLines {
	found := hintedLines{h.ends[:0], h.rules[:0]}
	hints := &grammar.Hints
	rules := make(pattern.Set, hints.SetLength())
	nextHint, nextAddress := -1, len(text)
	if grammar.BareRule != 0 {
		nextAddress = -1
	}
	for {
		if nextHint < from {
			nextHint = orEnd(hints.Next(text, from), text)
		}
		if nextAddress < from {
			nextAddress = orEnd(unlisted.NextBareAddress(text, from), text)
		}
		at := min(nextHint, nextAddress)
		if at == len(text) {
			return found
		}
		start := from + bytes.LastIndexByte(text[from:at], '\n') + 1
		end := at + bytes.IndexByte(text[at:], '\n')
		hinted := nextHint < end && hints.FindFrom(text[start:end], nextHint-start, &rules)
		if nextAddress < end {
			rules.Add(grammar.BareRule)
			hinted = true
		}
		if hinted {
			found.ends = append(found.ends, end)
			found.rules = append(found.rules, rules...)
			rules.Clear()
		}
		from = end + 1
	}
}

func orEnd(at int, text []byte) int {
	if at < 0 {
		return len(text)
	}
	return at
}

// clearUpTo returns an offset up to which the lines from another on have no
// hints: where the next hinted line ends, or else the end of those looked through.
func (l *lookahead) clearUpTo(from int) int {
	l.reach(from)
	if len(l.pending.ends) > 0 {
		return l.pending.ends[0]
	}
	return min(l.farStart, l.end)
}

// reach waits for the far lines, if an offset is among them.
func (l *lookahead) reach(offset int) {
	if offset >= l.farStart && l.farStart < l.end {
		l.farRunning.Wait()
		l.pending = l.far
		l.farStart = math.MaxInt
	}
}

// rulesFor returns the rules that the next line, which ends at an offset, has
// hints for, or nil.
func (l *lookahead) rulesFor(end int) pattern.Set {
	l.reach(end)
	if len(l.pending.ends) == 0 || l.pending.ends[0] != end {
		return nil
	}
	length := l.grammar.Hints.SetLength()
	rules := l.pending.rules[:length:length]
	l.pending = hintedLines{l.pending.ends[1:], l.pending.rules[length:]}
	return rules
}
