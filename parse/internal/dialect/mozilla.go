package dialect

// mozilla counts from the library even when it has a name:
//
//	#03: ???[/srv/lib/libcart.so +0x114b]
func mozilla() *Dialect {
	return &Dialect{Name: "mozilla", rules: []rule{
		{hint: " +0x", pattern: `#{index}: (?<symbol>.+)\[{object} \+0x{base}\]`},
	}}
}
