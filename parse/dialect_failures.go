package parse

// failures are headings that many programs print, whatever prints their stack.
func failures() *dialect {
	const (
		died   = `(?<crash>Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception)`
		advice = "gdb -batch -ex run -ex bt --args PROGRAM"
	)
	return &dialect{name: "failure", rules: []rule{
		{hint: ": Assertion ", pattern: `(?:^|\s)` + place + `: .*?(?<title>Assertion .* failed)`, do: cause, crash: "assertion", advice: advice},
		{hint: "Check failed: ", pattern: `(?:\s{file}:{line}\] )?(?<title>Check failed: .*)`, do: cause, crash: "assertion"},
		{hint: "terminate called ", pattern: `terminate called (?:after throwing|without an active).*`, do: cause, crash: "exception", advice: advice},
		{hint: "what():", pattern: `what\(\): +{title}`, do: detail},
		{hint: "Segmentation fault|(core dumped)|Bus error|Illegal instruction", do: echo, advice: advice,
			pattern: `(?:^|: +\d+ |\] |\*\*\*Exception: )(?<title>` + died + `)(?: +\(core dumped\)|$|  )`},
		{hint: "acktrace|tack trace", pattern: `(?:[Bb]acktrace|[Ss]tack trace)[^:]{0,30}:[ =]*$`, do: announce},
		{hint: "***Timeout", pattern: `Test +#\d+: .*\*\*\*Timeout`, do: cause, crash: "timeout"},
	}}
}
