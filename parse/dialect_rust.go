package parse

// rust prints addresses with RUST_BACKTRACE=full, and only names with 1:
//
//	11:     0x5615593f321e - <unknown>
//	12: shop::validate
//	          at ./src/shop.rs:13:5
func rust() *dialect {
	const (
		panicked = `thread '.*' (?:\(\d+\) )?panicked at `
		advice   = "RUST_BACKTRACE=full"
	)
	return &dialect{name: "rust", traits: Traits{Language: Rust}, rules: []rule{
		{hint: " - ", pattern: `(?:^|\s){index}:(?:  +0x{address}| 0x(?<address>[0-9a-f]{8,16})) - (?<symbol>.+)$`},
		{hint: " panicked at ", pattern: panicked + `'{title}', ` + place + `$`, do: cause, crash: "panic", advice: advice},
		{hint: "/core/src/panicking.rs", pattern: panicked + `(?<file>\S*/core/src/panicking\.rs):{line}:{column}:$`, do: cannotUnwind, crash: "panic", advice: advice},
		{hint: " panicked at ", pattern: panicked + place + `:$`, do: cause, crash: "panic", advice: advice},
		{hint: "memory allocation of ", pattern: `memory allocation of \d+ bytes failed`, do: cause, crash: "out-of-memory"},
		{hint: "has overflowed its", pattern: `thread '.*' (?:\(\d+\) )?has overflowed its stack`, do: cause, crash: "stack-overflow"},
		{hint: "stack backtrace:", pattern: `stack backtrace:$`, do: cue},
		{pattern: `^\s*(?<title>.+)`, above: panicked + `\S+:$`, do: message},
		{pattern: `(?:^|\s) {index}: (?<symbol>[\w<{]\S*(?: as .*|, .*)?)$`},
		{pattern: `     at (?<file>.+?):{line}(?::{column})?$`, do: placed},
	}}
}

// cannotUnwind is for the runtime's own panic, with which it stops one that may go no further.
func cannotUnwind(s *stream, m *match) {
	if r := &s.report; r.crash == "panic" && r.headed && !r.echoed && r.within(reportWindow, s.now) {
		another(s, m)
		r.heard = s.now
	} else {
		cause(s, m)
	}
}
