package dialect

import "btfilt/parse/internal/model"

// backwardCpp prints the outermost frame first, and the signal last:
//
//	#1    Object "/srv/libcart.so", at 0x7f41e4ab1149, in cart::add(int)
//	#0    Source "/src/cart.cc", line 10, in poke [0x7f41e4ab112f]
//	Segmentation fault (Address not mapped to object [(nil)])
func backwardCpp() *Dialect {
	const source = `Source "(?<file>[^"]+)", line {line}, in {symbol}(?: \[0x{address}\])?$`
	return &Dialect{Name: "backward-cpp", Position: model.Adjusted, FirstExact: true, OutermostFirst: true, rules: []rule{
		{hint: `Object "`, pattern: `#{index} +Object "(?:\[0x` + hex + `\]|(?<object>[^"]*))", at 0x{address}, in(?: {symbol})?$`},
		{hint: `Source "`, pattern: `#{index} +(?:\| )?` + source},
		{hint: `Source "`, pattern: `(?:^|\s)` + source, do: passForeignFrame},
	}}
}
