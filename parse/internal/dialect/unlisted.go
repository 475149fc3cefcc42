package dialect

import (
	"slices"

	"btfilt/parse/internal/pattern"
)

// unlistedLayouts is every layout that no other dialect describes. Its rules have
// no pattern: they only say which lines are worth taking apart. Those are the
// ones that name an object, and the ones after a heading.
func unlistedLayouts() *Dialect {
	const announcements = "acktrace|ACKTRACE|tack trace|tack Trace|tacktrace|tackTrace|all stack|all Stack|allstack|allStack|all trace|all Trace|STACK|Stack:|raceback|addr2line"
	return &Dialect{Name: "unlisted", Window: 24, rules: []rule{
		{hint: hexPrefixes, also: '/', numbers: true},
		{hint: hexPrefixes, also: '\\', numbers: true},
		{hint: "7ff6`|7ff7`|7ff8`|7ff9`|7ffa`|7ffb`|7ffc`|7ffd`|7ffe`|7fff`|00000001`", numbers: true},
		{hint: ".so|+0x|+ 0x|ffset=|ffset: 0x", numbers: true},
		{hint: announcements, numbers: true, announces: true},
		{numbers: true},
	}}
}

const hexPrefixes = "0x0|0x1|0x2|0x3|0x4|0x5|0x6|0x7|0x8|0x9|0xa|0xb|0xc|0xd|0xe|0xf|0xA|0xB|0xC|0xD|0xE|0xF"

// describeNumbers is for a line that no rule has found a frame in.
func (r *Reader) describeNumbers(d *Description, candidates pattern.Set, matched bool) {
	g, m := r.grammar, &r.match
	wanted, wakes := false, len(d.Events) > 0
	for i := g.firstNumbersRule; i < len(g.rules); i++ {
		if candidates.Has(i) {
			wanted = true
			wakes = wakes || g.rules[i].announces
		}
	}
	if wanted || wakes {
		r.row = r.numbers.Read(m.line.Text)
	}
	// A heading can quote an address or two, but more are its stack.
	if (wanted || wakes) && r.row.Count > 0 && (!matched || r.row.IsList()) {
		m.forget()
		m.rule = &g.rules[g.firstNumbersRule]
		m.whole = pattern.Span{End: int32(len(m.line.Text))}
		m.shift = m.line.Start
		r.row.Site = m.site()
		m.yield(Numbers).Row = &r.row
		d.Events = r.events
		wakes = wakes || r.row.Placed
		d.Prolongs = g.justUnlisted
	}
	if wakes {
		d.Wakes = append(slices.Clip(d.Wakes), g.justUnlisted...)
	}
}

// expectRewording has the lines after a crash's frame taken apart, since one that no
// rule knows may be a frame too. A program's own words before it make that likely.
func (r *Reader) expectRewording(d *Description) {
	e := &d.Events[0]
	switch {
	case e.Kind != Frame || e.Dialect.NotCrash:
	case e.Frame.Lead != "" && e.Dialect.Decorated:
		r.wakes = append(append(r.wakes[:0], d.Wakes...), r.grammar.justUnlisted...)
		d.Wakes = r.wakes
	case e.Number > 0 && d.Prolongs == nil:
		d.Prolongs = r.grammar.justUnlisted
	}
}

// leavesNumbers reports whether a line's events have said nothing of its addresses.
func leavesNumbers(events []Event) bool {
	for i := range events {
		if e := &events[i]; e.Heading == nil && e.Kind != NextStack && e.Kind != Reset {
			return false
		}
	}
	return true
}
