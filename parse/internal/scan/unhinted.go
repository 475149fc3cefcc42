package scan

import (
	"math"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
)

// followWindow is for how many lines after a match a dialect's rules with no hint are tried.
const followWindow = 8

// unhinted knows which of the rules with no hint are being tried.
type unhinted struct {
	grammar *dialect.Grammar
	until   []speaker.Tick // by dialect
	last    speaker.Tick   // the greatest of them

	rules pattern.Set
	stale speaker.Tick // when rules must be worked out again
}

func newUnhinted(grammar *dialect.Grammar) unhinted {
	u := unhinted{grammar: grammar, until: make([]speaker.Tick, len(grammar.Dialects))}
	for i, d := range grammar.Dialects {
		u.until[i] = speaker.Tick(d.Opening)
		u.last = max(u.last, u.until[i])
	}
	return u
}

func (u *unhinted) anyAt(now speaker.Tick) bool { return now < u.last }

func (u *unhinted) rulesAt(now speaker.Tick) pattern.Set {
	if now < u.stale {
		return u.rules
	}
	u.rules.Clear()
	u.stale = math.MaxInt
	for i, until := range u.until {
		if until > now {
			u.rules.Merge(u.grammar.Unhinted[i])
			u.stale = min(u.stale, until)
		}
	}
	return u.rules
}

// follow turns on a dialect's rules for the lines after this one.
func (u *unhinted) follow(dialect int, now speaker.Tick) {
	if u.grammar.Unhinted[dialect] == nil {
		return
	}
	if u.until[dialect] <= now {
		u.stale = now
	}
	u.until[dialect] = now + 1 + followWindow
	u.last = max(u.last, u.until[dialect])
}

// followAnnounced is for a line such as "Backtrace:".
func (u *unhinted) followAnnounced(now speaker.Tick) {
	for i, d := range u.grammar.Dialects {
		if d.Announced {
			u.follow(i, now)
		}
	}
}
