package dialect

import "btfilt/parse/internal/model"

// boost is Boost.Stacktrace, where a name replaces the address:
//
//	4# 0x0000563D9A1DE34A in /srv/bin/shop
//	5# cart::checkout(int) in /srv/lib/libcart.so
//
// Since 1.88 the number is a file offset.
func boost() *Dialect {
	const address = `0x(?<address>[0-9A-F]{8,16})`
	return &Dialect{Name: "boost", Traits: model.Traits{Alternative: model.FileOffset}, rules: []rule{
		{hint: "# 0x", pattern: `\b{index}# ` + address + `(?: in {object})?$`},
		{hint: "0# |1# |2# |3# |4# |5# |6# |7# |8# |9# ", pattern: `(?:^|\s){index}# (?<symbol>[\w:~]+|[\w:~(].*[)>]|.*\) const) (?:in (?<object>` + drive + `.+|\S+)|at ` + place + `)$`},
	}}
}
