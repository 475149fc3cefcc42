package dialect

import (
	"bytes"
	"cmp"
	"sync"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
)

// prose is any program's own words for its crash. Some say outright that a
// signal arrived. Others only mention a failure, and count if a stack follows:
//
//	shop: caught signal 11 (Segmentation fault)
//	Error: signal 11:
//	PANIC: the till is empty
func prose() *Dialect {
	const (
		signals  = "ignal|IGNAL|SIGSEGV|SIGABRT|SIGBUS|SIGILL|SIGFPE|SIGTRAP|SIGSYS|sigsegv|SEGV|signo|signum"
		phrases  = "egmentation|EGMENTATION|egfault|EGFAULT|egFault|us error|llegal instruction|oint exception|ccess violation"
		failures = "Fatal|fatal|FATAL|panic|Panic|PANIC|crash|Crash|CRASH|ssert|SSERT|nhandled|ncaught|abort|Abort|ABORT|ardFault|ard fault|untime error " +
			"|) failed|uarantee f|nvariant f|recondition f|age fault|NTERNAL E|nternal error|nternal Error|us fault|ault detected|ERIFICATION F"
	)
	return &Dialect{Name: Failure, InProse: true, rules: []rule{
		{hint: "acktrace|tack trace", pattern: `(?:[Bb]acktrace|[Ss]tack trace)[^:]{0,30}:[ =]*$`, do: func(m *match) { readProse(m) }, announces: true},
		{hint: signals + "|" + phrases + "|" + failures + "|tack Trace|EXCEPTION_|" + exceptionHex, read: readProse, do: ignore, fallback: true},
	}}
}

// proseWords are matched against a line in lower case.
type proseWords struct {
	// signal has the signal's name or number in its one group.
	signal *pattern.Pattern
	// arrival stands before a signal, or after it, to say that it came.
	arrivalBefore, arrivalAfter *pattern.Pattern
	// talk shows that nothing came: the line is source code, a list of tickets, a plan, or about handlers.
	talk, talkAfter, handlers     *pattern.Pattern
	assertion, exception, failure *pattern.Pattern
	// code has the name or code of one of Windows' exceptions in its one group, and raised says that it came.
	code, raised *pattern.Pattern
}

var wordsOfProse = sync.OnceValue(func() proseWords {
	const (
		number = `(?:si_|term_?)?sig(?:nal|no|num)?(?: number| is| no\.?| code| received| caught)?[ \t:=#(\["']+(?:si_signo=)?(?<signal>4|5|6|7|8|11|31|abort(?:ed)?)(?:$|[^\w.]|\.(?:\s|$))`
		name   = `(?:sig)?(?<signal>segv)(?:\b|_[am])|sig(?<signal>abrt|bus|ill|fpe|trap|sys)\b`
		phrase = `(?<signal>segmentation (?:fault|violation|error)|^aborted$|seg ?fault|access violation|bus error|illegal instruction|floating[ -]point exception)`
		cause  = `(?:fault|crash|exception|panic)`
		stack  = `(?:back ?trace|stack ?trace|call ?stack)`
		filler = `(?: (?:with|by|on|of|from|due to|an?|the|fatal|deadly|unexpected|unix|target|signal|signal:|signal \d+))*`
	)
	return proseWords{
		signal:        compileWords(`\b(?:` + number + `|` + name + `|` + phrase + `)`),
		arrivalBefore: compileWords(`\b(?:caught|uncaught|rec[ei]{2}ved|got|crashed|dying|aborting|handling|unhandled|(?:fatal|deadly|unhandled|unexpected) signal)` + filler + `[ :("'\[]*$`),
		arrivalAfter:  compileWords(`^[ )\]'"]*(?:\([^()]*\) *)?(?:signal )?(?:was )?(?:received|caught|detected|occurred|encountered)\b`),
		talk:          compileWords(`(?:^|[^=:\[] ?)"|` + "`" + `|//|/\*|^\s*(?:[#*-] |#?\d{5,7} )|\b(?:if|when|whether|should|would|no|not|never|fix|fixe[sd]|expect\w*|tests?|grep|echo)\b`),
		talkAfter:     compileWords(`\bas expected\b|\.\.\. ok$|^ ?dbm\b`),
		handlers:      compileWords(`\b(?:install|regist(?:er(?:ed|ing)?) |ignor|set(?:ting)? up|enabl|disabl|restor|block|mask|is called sig)|sigaction|handlers? for|\w\("|// |/\* `),
		assertion:     compileWords(`\bassert(?:ion)?\b.*\bfail|\bfailed assert|\bassert(?:ion)? error\b|\b(?:guarantee|invariant|precondition) fail|\bverification failed: .* at |\b(?:require|insist|ensure|verify)\(.*\) failed`),
		code:          compileWords(`\b(?<code>(?:0x)?(?:c0000[0-9a-f]{3}|e06d7363)|0x[48]00000[01]\d|(?:exception|status)_[a-z_]+)\b`),
		raised:        compileWords(`\b(?:unhandled|uncaught|fatal|caught|crashed with) (?:win32 |seh |structured |windows )?exception\b`),
		exception:     compileWords(`\b(?:unhandled|uncaught) exception\b`),
		failure: compileWords(`(?:^|[\s\[<*])(?:(?:fatal|panic|crash|abort(?:ed|ing)?)(?:[:!\]>]| error| detected| at[ :]| in | [*=(-])|` +
			`(?:crashed|panicked|(?:hard ?|page |usage ?|bus ?)fault|fault detected|internal error|runtime error \d+)\b)|` +
			`\b` + cause + ` ` + stack + `|` + stack + `\W+(?:\w+ ){0,2}` + cause + `\b`),
	}
})

// compileWords is for a pattern whose named groups are all one.
func compileWords(expr string) *pattern.Pattern {
	return pattern.MustCompile(expr, func(string) int { return 0 })
}

// readProse yields a heading, if the line is one.
func readProse(m *match) bool {
	const longestHeading = 500
	words := wordsOfProse()
	text := lowerASCII(m.text[:min(len(m.text), longestHeading)])
	var signal [1]pattern.Span
	whole, namesSignal := words.signal.Match(text, signal[:])
	heading := Heading{Title: Title(m.text)}
	kind := Mention
	var code [1]pattern.Span
	if _, found := words.code.Match(text, code[:]); found {
		heading.Crash = crashOfException(string(code[0].In(text)))
	}
	switch {
	case heading.Crash != "":
		if words.statesException(text, code[0]) || namesSignal && words.statesArrival(text, whole, signal[0]) {
			kind = Arrival
		}
	case namesSignal:
		heading.Crash = signalCalled(signal[0].In(text))
		if words.statesArrival(text, whole, signal[0]) {
			kind = Arrival
		}
	case bytes.HasSuffix(text, []byte(": aborted")):
		heading.Crash = "SIGABRT"
	case words.assertion.Matches(text):
		heading.Crash = "assertion"
	case words.exception.Matches(text):
		heading.Crash = "exception"
	case !words.failure.Matches(text), m.repeatsPrefix(text):
		return false
	}
	if isFormatString(text) || kind == Mention && words.handlers.Matches(text) {
		return false
	}
	m.yield(kind).Heading = new(heading)
	return true
}

// LastWords returns the reason that a mention gives, if its program then gave up.
// A mention of a signal gives none.
func LastWords(mention *Heading) (reason Heading, ok bool) {
	reason = Heading{Crash: cmp.Or(mention.Crash, "fatal-error"), Title: mention.Title, Advice: GDBAdvice}
	var c captures
	if c.find(placeInTitle, []byte(mention.Title)) {
		m := match{captures: c}
		reason.Origin = m.location()
		reason.Title = cmp.Or(m.string(fTitle), reason.Title)
	}
	return reason, !model.IsSignal(mention.Crash)
}

var placeInTitle = lazy(`(?:^|[\s(\[])(?<file>[^\s:(\[]+\.[a-zA-Z]{1,3}):{line}(?::\d+)?(?::? {title}|\W|$)`)

// readHeadingInLead is for a signal that is named ahead of a frame, on its line:
//
//	CRASH with signal:11 at ./shop(+0x11ba) [0x55f0518e11ba]
func (r *Reader) readHeadingInLead(d *Description, candidates pattern.Set) {
	g, m := r.grammar, &r.match
	if !candidates.Has(g.proseRule) {
		return
	}
	frame := d.Events[0]
	m.forget()
	r.events = r.events[:0]
	if !r.try(m, &g.rules[g.proseRule], []byte(frame.Frame.Lead)) || !model.IsSignal(r.events[0].Heading.Crash) || r.isLeadRepeated() {
		r.events = r.events[:0]
	}
	r.events = append(r.events, frame)
	d.Events = r.events
}

// isLeadRepeated reports whether the line above names a signal too, so that it may be a prefix.
func (r *Reader) isLeadRepeated() bool {
	return wordsOfProse().signal.Matches(lowerASCII(r.transcript.LineAbove(r.match.line.Speaker)))
}

// repeatsPrefix recognises a word that starts every line of a report, frames included:
//
//	CRASH: Signal: 6 in /srv/shop
//	CRASH: 0x55d0c1a0121a
func (m *match) repeatsPrefix(text []byte) bool {
	word, _ := wordsOfProse().failure.Match(text, nil)
	above := m.reader.transcript.LineAbove(m.line.Speaker)
	return int(word.End) <= len(above) && bytes.Equal(lowerASCII(word.In(above)), word.In(text)) && mayHoldAddress(text)
}

// statesArrival takes the words that name a signal, and the name or number among them.
func (w *proseWords) statesArrival(text []byte, whole, signal pattern.Span) bool {
	before, after := text[:whole.Start], text[signal.End:]
	// "Fatal signal 11 (SIGSEGV), code 1" comes ahead of Android's tombstone, from another process.
	if w.talk.Matches(before) || w.talkAfter.Matches(after) || bytes.Contains(after, []byte("), code ")) {
		return false
	}
	isRecalled := bytes.HasSuffix(before, []byte("the ")) // "the segfault occurred when"
	return w.arrivalBefore.Matches(before) || w.arrivalBefore.Matches(text[:signal.Start]) || !isRecalled && w.arrivalAfter.Matches(after)
}

// statesException is for one such as "Unhandled exception at 0x4011a0 in shop.exe: 0xC0000005".
func (w *proseWords) statesException(text []byte, code pattern.Span) bool {
	before := text[:code.Start]
	return w.raised.Matches(before) && !w.talk.Matches(before) && !w.talkAfter.Matches(text[code.End:])
}

func signalCalled(name []byte) string {
	switch string(name) {
	case "4", "132", "ill", "illegal instruction":
		return "SIGILL"
	case "5", "trap", "trace/bpt trap":
		return "SIGTRAP"
	case "6", "-6", "134", "abrt", "abort", "aborted", "abort trap":
		return "SIGABRT"
	case "7", "bus", "bus error":
		return "SIGBUS"
	case "8", "136", "fpe", "floating point exception", "floating-point exception":
		return "SIGFPE"
	case "31", "sys":
		return "SIGSYS"
	}
	return "SIGSEGV"
}

func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}
