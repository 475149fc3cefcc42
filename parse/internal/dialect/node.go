package dialect

// node names the object in brackets:
//
//	3: 0xf5144d node::Abort() [node]
func node() *Dialect {
	return &Dialect{Name: "node", rules: []rule{
		{hint: ": 0x", pattern: `(?:^|\s){index}: 0x(?<address>[0-9a-f]{5,16}) (?<symbol>[^-\s].*)? \[(?<object>[^\[\]]+)\]$`},
		{pattern: `(?:^|\s){index}: 0x{address}$`},
		{hint: "FATAL ERROR: ", pattern: `FATAL ERROR: .*(?<crash>out of memory)`, do: giveReason},
	}}
}
