package scan

import (
	"cmp"
	"math"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
)

// followWindow is for how many lines after a match a dialect's rules with no hint are tried.
const followWindow = 8

// unhinted knows which of the rules with no hint are being tried. A match turns
// them on for the log's next lines, and for its speaker's next lines however many
// others come between.
type unhinted struct {
	log       windows
	bySpeaker map[string]*speakerWindows
	// until is the tick from which no window is open.
	until speaker.Tick
}

type speakerWindows struct {
	windows
	now   speaker.Tick // counts the speaker's lines
	heard speaker.Tick // in the log
}

func newUnhinted(grammar *dialect.Grammar) unhinted {
	u := unhinted{log: newWindows(grammar), bySpeaker: map[string]*speakerWindows{}}
	for i, d := range grammar.Dialects {
		u.log.open(i, 0, speaker.Tick(d.Opening))
	}
	u.until = u.log.last
	return u
}

func (u *unhinted) anyAt(now speaker.Tick) bool { return now < u.until }

// addRules adds those that are on for a speaker's next line.
func (u *unhinted) addRules(to *pattern.Set, name []byte, now speaker.Tick) {
	to.Merge(u.log.rulesAt(now))
	if len(u.bySpeaker) == 0 {
		return
	}
	own := u.bySpeaker[string(name)]
	if own == nil {
		return
	}
	own.now++
	if own.now < own.last && now-own.heard < speaker.Memory {
		to.Merge(own.rulesAt(own.now))
		return
	}
	delete(u.bySpeaker, string(name))
	if len(u.bySpeaker) == 0 {
		u.until = u.log.last
	}
}

// follow turns on the rules that a line has made worth trying.
func (u *unhinted) follow(description *dialect.Description, name []byte, now speaker.Tick) {
	opened := u.log.follow(description, now)
	u.until = max(u.until, u.log.last)
	if !opened || name == nil {
		return
	}
	own := u.bySpeaker[string(name)]
	if own == nil {
		if len(u.bySpeaker) == speaker.MaxSpeakers {
			clear(u.bySpeaker)
		}
		own = &speakerWindows{windows: newWindows(u.log.grammar)}
		u.bySpeaker[string(name)] = own
	}
	own.follow(description, own.now)
	own.heard = now
	u.until = now + speaker.Memory
}

// windows say until when each dialect's rules are on, by one clock.
type windows struct {
	grammar *dialect.Grammar
	until   []speaker.Tick // by dialect
	last    speaker.Tick   // the greatest of them

	rules pattern.Set
	stale speaker.Tick // when rules must be worked out again
}

func newWindows(grammar *dialect.Grammar) windows {
	return windows{grammar: grammar, until: make([]speaker.Tick, len(grammar.Dialects))}
}

func (w *windows) rulesAt(now speaker.Tick) pattern.Set {
	if now < w.stale {
		return w.rules
	}
	w.rules.Clear()
	w.stale = math.MaxInt
	for i, until := range w.until {
		if until > now {
			w.rules.Merge(w.grammar.Unhinted[i])
			w.stale = min(w.stale, until)
		}
	}
	return w.rules
}

// follow reports whether it has turned any rules on.
func (w *windows) follow(description *dialect.Description, now speaker.Tick) (opened bool) {
	end := func(dialect int) speaker.Tick {
		return now + 1 + speaker.Tick(cmp.Or(w.grammar.Dialects[dialect].Window, followWindow))
	}
	for _, i := range description.Wakes {
		opened = w.open(i, now, end(i)) || opened
	}
	for _, i := range description.Prolongs {
		if w.until[i] > now {
			opened = w.open(i, now, end(i)) || opened
		}
	}
	return opened
}

func (w *windows) open(dialect int, now, end speaker.Tick) bool {
	if w.grammar.Unhinted[dialect] == nil {
		return false
	}
	if w.until[dialect] <= now {
		w.stale = now
	}
	w.until[dialect] = max(w.until[dialect], end)
	w.last = max(w.last, end)
	return true
}
