package parse

// redis prints glibc's lines, and first the faulting instruction under "EIP:".
func redis() *dialect {
	return &dialect{name: "redis", extends: "glibc", rules: []rule{
		{hint: "crashed by signal", pattern: `\w+ \S+ crashed by signal: (?<crash>\d+)`, do: signal},
		{hint: "EIP:", pattern: `EIP:$`, do: leadFollows},
	}}
}
