package dialect

import "btfilt/parse/internal/model"

// mysql demangles glibc's lines in place:
//
//	mysqld(Cart::add(int)+0x2e) [0x55711453ef0b]
func mysql() *Dialect {
	return &Dialect{Name: "mysql", Extends: "glibc", rules: []rule{
		{hint: ") [0x|)[0x", pattern: `(?:^|\s)(?<word>[^\s(]+)\((?<symbol>.*?[^(])\+(?:0x)?{symoffset}\)` + glibcAddress},
		{hint: " got signal ", pattern: `(?:mysqld|mariadbd) got signal (?<crash>\d+)`, do: giveSignal},
	}}
}

// mysqlNumbered is what MySQL has printed since it took up libbacktrace:
//
//	#2 0x1403b3c <unknown>
//	#3 0x8b547b _ZN4Cart3addEi at sql/cart.cc:26
func mysqlNumbered() *Dialect {
	return &Dialect{Name: "mysql", Extends: "glibc", Position: model.ReturnOrAdjusted, rules: []rule{
		{hint: "stack_bottom = ", pattern: `stack_bottom = \w+ thread_stack `, do: ignore},
		{pattern: `#{index} 0x{address} {symbol}(?: at ` + place + `)?$`},
	}}
}

// mariadb mixes glibc's lines with those it could resolve:
//
//	sql/handler.cc:26(Cart::add(int))[0x55711453ef0b]
func mariadb() *Dialect {
	return &Dialect{Name: "mariadb", Extends: "glibc", rules: []rule{
		{hint: ")[0x", pattern: `(?:^|\s)(?:\?\?:0|(?<file>[^\s(]+\.[ch]\w{0,2}):{line})\({symbol}\)\[0x{address}\]`},
	}}
}
