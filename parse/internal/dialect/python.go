package dialect

// python is faulthandler. Since 3.14 it adds the native stack to those of Python:
//
//	Binary file "/srv/libcart.so", at +0x114a [0x7f41e4ab114a]
//	Binary file "/srv/libcart.so", at _ZN4cart3addEi+0xc [0x7f41e4ab11ce]
func python() *Dialect {
	const (
		heading = `Fatal Python error: `
		// In quotes, it is the source of a test.
		start  = `(?:^|[^"']|=")` + heading
		advice = "Python 3.14 or later, or " + GDBAdvice
		at     = `(?: at (?:\+0x{base}|(?<symbol>[^\s+]+)(?:\+0x{symoffset}|-0x` + hex + `)))?`
	)
	return &Dialect{Name: "python", rules: []rule{
		{hint: heading, pattern: start + deathBySignal + `$`, do: giveSignal, advice: advice},
		{hint: heading, pattern: start + `[\w]`, do: giveReason, crash: "fatal-error", advice: advice},
		{hint: `Binary file "`, pattern: `Binary file "(?<object>[^"]+)",?` + at + ` \[0x{address}\]`},
		{hint: `Binary file '<unknown>'`, pattern: `Binary file '<unknown>' \[0x{address}\]`},
		{pattern: `File ".*", line \S+ in `, do: keepWaiting},
	}}
}
