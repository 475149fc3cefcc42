package dialect

import (
	"fmt"
	"testing"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// Patterns are compiled on first use, so a wrong one would panic only on a user's log.
func TestEveryPatternCompiles(t *testing.T) {
	for _, r := range WithBareAddresses().rules {
		for expr, p := range map[string]*lazyPattern{r.pattern: r.line, r.above: r.before, r.each: r.one} {
			if expr != "" && p.get() == nil {
				t.Errorf("%s: %#q is no pattern", r.dialect.Name, expr)
			}
		}
	}
}

func TestGrammarHoldsAnyNumberOfRules(t *testing.T) {
	const count = 1000
	word := func(n int) string { return fmt.Sprintf("%c%c%c", 'A'+n/100, 'K'+n/10%10, 'a'+n%10) }
	var dialects []*Dialect
	for n := range count {
		dialects = append(dialects, &Dialect{Name: word(n), rules: []rule{{hint: word(n), pattern: `0x{address}`}}})
	}
	grammar := newGrammar(dialects, unlistedLayouts())
	reader := NewReader(grammar, speaker.NewTranscript())
	for n := range count {
		text := []byte("at " + word(n) + " 0x401000")
		var candidates pattern.Set
		grammar.Hints.Find(text, &candidates)
		got := reader.Describe(&Line{Body: speaker.Body{Text: text}, Printed: &unwrap.Line{Text: text}}, candidates)
		if len(got.Events) == 0 || got.Events[0].Dialect.Name != word(n) {
			t.Fatalf("rule %d does not read %q: %+v", n, text, got)
		}
	}
}
