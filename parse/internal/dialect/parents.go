package dialect

import (
	"bytes"
	"sync"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/roster"
)

// parents is how any program says that one it had started has died:
//
//	worker 3 was killed by signal 11
//	make: *** [Makefile:9: check] Error 139
func parents() *Dialect {
	const hints = "by signal|ith signal|on signal|to signal|rom signal|by SIG|ith SIG|on SIG|to SIG|by fatal sig|by a signal|signal: |<Signals.|/SEGV|/ABRT|/ILL|/FPE|/BUS|/TRAP" +
		"|ith exception: |make: ***|]: ***| 139| 134| 136| 132|=139|=134|:139|:134| -11|=-11|:-11|s -6|e -6|: -6|=-6"
	return &Dialect{Name: Failure, InProse: true, rules: []rule{
		// Cargo's has a hash in the program's name.
		{hint: "didn't exit successfully", do: relayCargo, advice: GDBAdvice,
			pattern: "didn't exit successfully: `(?:\\S*/)?(?<symbol>[^\\s`]+?)(?:-[0-9a-f]{16})?(?:[ `].*)? \\(signal: \\d+, (?<crash>" + fatalName + `)`},
		{hint: "didn't exit successfully", do: relayCargo, crash: roster.Died,
			pattern: "didn't exit successfully: `(?:[^`]*?[\\\\/])?(?<symbol>[^\\s`\\\\/]+?)(?:-[0-9a-f]{16})?\\.exe[ `].*\\(exit code: 0x" + hexCode},
		{hint: hints + "|" + exceptionHex + "|" + exceptionDecimal, read: readRelay, do: ignore, fallback: true},
	}}
}

func relayCargo(m *match) {
	e := m.yieldHeading(Relay)
	e.Name = "cargo"
	e.Heading.Title = Title([]byte(m.string(fSymbol) + ": " + e.Heading.Crash))
}

// relayWords are matched against a line in lower case.
type relayWords struct {
	// Each has the signal, or the exit status, in its one group.
	bySignal, byStatus *pattern.Pattern
	// talk shows that nothing died: the line is source code, a ticket or a plan.
	talk *pattern.Pattern
}

var wordsOfRelays = sync.OnceValue(func() relayWords {
	const (
		phrase = `segmentation fault|aborted|abort trap|trace/bpt trap|bus error|illegal instruction|floating[ -]point exception`
		name   = `segv|abrt|bus|ill|fpe|trap|sys`
		signal = `(?:(?<signal>4|5|6|7|8|11|31)(?:$|[^\w.]|\.(?:\s|$))|(?:sig)?(?<signal>` + name + `)\b|(?<signal>` + phrase + `))`
		died   = `(?:killed|terminated|died|exited|exit|ended|finished|failed|aborted|quit)(?: abnormally| unexpectedly)? (?:by|with|on|from|due to) (?:an? )?(?:fatal |uncaught )?`
	)
	return relayWords{
		bySignal: compileWords(`\b` + died + `(?:signal[ :(#'"]+` + signal + `|(?:<signals\.)?sig(?<signal>` + name + `)\b)` +
			`|(?:^|: )signal: (?<signal>` + phrase + `)(?: \(core dumped\))?$` + // Go's os/exec
			`|\(?\bsignal: \d+,? \(?sig(?<signal>` + name + `)\b` + // Rust's ExitStatus
			`|failed with exception: (?<signal>` + phrase + `)` + // cmocka
			`|code=(?:dumped|killed), status=\d+/(?<signal>` + name + `)\b` + // systemd
			`|make(?:\[\d+\])?: \*\*\* \[.*\] (?<signal>` + phrase + `)`),
		byStatus: compileWords(`(?:\b(?:exit(?:ed)?(?: with)?(?: non-zero)?(?: exit| error| return)?[ _]?(?:code|status(?: code)?|value)|return ?code|exited with|failed with (?:exit |error )?(?:code|status))[ :=(]+(?:was |is |of )?` +
			`|make(?:\[\d+\])?: \*\*\* \[.*\] error )(?<signal>13[2469]|-11|-6|(?:0x)?[c8e4]0[0-9a-f]{6}|-?\d{9,10})(?:$|[^\w.]|\.(?:\s|$))`),
		talk: compileWords(`\("|//[ /]|/\*|^\s*(?:[#*-] |#?\d{5,7} )|\b(?:if|when|whether|should|would|will|never|means|fix|fixe[sd]|expect(?:s|ed|ing)?|want|grep|echo)\b`),
	}
})

// readRelay yields a relay, if the line is one. Its Name is the words that it took.
func readRelay(m *match) bool {
	const longestLine = 1000
	words := wordsOfRelays()
	text := lowerASCII(m.text[:min(len(m.text), longestLine)])
	var signal [1]pattern.Span
	whole, bySignal := words.bySignal.Match(text, signal[:])
	found := bySignal
	if !found {
		whole, found = words.byStatus.Match(text, signal[:])
	}
	if !found || words.talk.Matches(text[:whole.Start]) || wordsOfProse().talkAfter.Matches(text[whole.End:]) || isFormatString(text) {
		return false
	}
	crash := causeCalled(signal[0].In(text))
	if crash == "" {
		return false
	}
	e := m.yield(Relay)
	e.Heading = &Heading{Title: Title(m.text), Crash: crash, Advice: GDBAdvice}
	firstWord, _, _ := bytes.Cut(whole.In(text), []byte(" "))
	e.Name = string(firstWord)
	e.Plain = !bySignal
	return true
}

// causeCalled takes a signal, or an exit status of any system. It gives "" for a status that is no crash.
func causeCalled(cause []byte) string {
	const shortestCode = 8
	if len(cause) >= shortestCode && bytes.ContainsAny(cause, "0123456789") {
		return crashOfException(string(cause))
	}
	return signalCalled(cause)
}
