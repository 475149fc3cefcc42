package dialect

import (
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
)

// python is faulthandler. Since 3.14 it adds the native stack to those of Python:
//
//	File "/srv/shop.py", line 9 in ring
//	Binary file "/srv/libcart.so", at +0x114a [0x7f41e4ab114a]
//	Binary file "/srv/libcart.so", at _ZN4cart3addEi+0xc [0x7f41e4ab11ce]
func python() *Dialect {
	const (
		heading = `Fatal Python error: `
		// In quotes, it is the source of a test.
		start  = `(?:^|[^"']|=")` + heading
		advice = "Python 3.14 or later, or " + GDBAdvice
		order  = ` \(most recent call first\):$`
		at     = `(?: at (?:\+0x{base}|(?<symbol>[^\s+]+)(?:\+0x{symoffset}|-0x` + hex + `)))?`
	)
	return &Dialect{Name: "python", Traits: model.Traits{Language: model.Python}, HandsOn: true, rules: []rule{
		{hint: heading, pattern: start + deathBySignal + `$`, do: giveSignal, advice: advice},
		// It is written in pieces, and xdist can name its next test between them.
		{hint: heading, pattern: start + `\S+\.py::\S+ ` + deathBySignal + `$`, do: giveSignal, advice: advice},
		{hint: "Fatal Python error:", pattern: `Fatal Python error:$`, do: giveSignal, crash: roster.Died, advice: advice},
		{hint: heading, pattern: start + `[\w]`, do: giveReason, crash: "fatal-error", advice: advice},
		{hint: "Windows fatal exception: ", pattern: `Windows fatal exception: (?:code )?(?<exception>[\w ]+)$`, do: giveFatalException, advice: advice},
		{hint: `Binary file "`, pattern: `Binary file "(?<object>[^"]+)",?` + at + ` \[0x{address}\]`},
		{hint: `Binary file '<unknown>'`, pattern: `Binary file '<unknown>' \[0x{address}\]`},
		// These have no hint, since a program that lives on can print them too.
		{pattern: `Thread 0x` + hex + `.*` + order, do: announceBystander},
		{pattern: `(?:Current thread.*|Stack)` + order, do: announceStack},
		{pattern: `File "(?<file>.*)", line (?:{line}|\?\?\?) in (?<symbol>\S+)$`},
	}}
}

// giveFatalException passes over the codes that are no crash. faulthandler calls every
// exception fatal, and COM raises 0x8001010d in programs that go on.
func giveFatalException(m *match) {
	if m.crash() != "" {
		giveSignal(m)
	}
}
