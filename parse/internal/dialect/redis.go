package dialect

// redis prints glibc's lines, and first the faulting instruction under "EIP:".
func redis() *Dialect {
	return &Dialect{Name: "redis", Extends: "glibc", rules: []rule{
		{hint: "crashed by signal", pattern: `\w+ \S+ crashed by signal: (?<crash>\d+)`, do: giveSignal},
		{hint: "EIP:", pattern: `EIP:$`, do: expectFaultFrame},
		// Since 7.2 it prints every thread, and stars the one that crashed.
		{pattern: `(?:^|\s)\d+ [\w.-]+ \*$`, do: announceStack},
		{pattern: `(?:^|\s)\d+ [a-z][\w.-]+$`, above: `^$|:$`, do: announceBystander},
		{hint: "- STACK TRACE -", pattern: `------ STACK TRACE ------`, do: keepWaiting},
	}}
}
