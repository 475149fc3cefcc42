package dialect

import "btfilt/parse/internal/model"

// rust prints addresses with RUST_BACKTRACE=full, and only names with 1:
//
//	11:     0x5615593f321e - <unknown>
//	12: shop::validate
//	          at ./src/shop.rs:13:5
func rust() *Dialect {
	const (
		panicked = `thread '(?<test>.*)' (?:\(\d+\) )?panicked at `
		advice   = "RUST_BACKTRACE=full"
	)
	return &Dialect{Name: "rust", Traits: model.Traits{Language: model.Rust}, rules: []rule{
		{hint: " - ", pattern: `(?:^|\s){index}:(?:  +0x{address}| 0x(?<address>[0-9a-f]{8,16})) - (?<symbol>\D.*)$`},
		{hint: " panicked at ", pattern: panicked + `'{title}', ` + place + `$`, do: inOrder(nameThread, giveReason), crash: "panic", advice: advice},
		// The runtime stops a panic that may go no further with one of its own.
		{hint: "/core/src/panicking.rs", pattern: panicked + `(?<file>\S*/core/src/panicking\.rs):{line}:{column}:$`, do: nestReason, crash: "panic", advice: advice},
		{hint: " panicked at ", pattern: panicked + place + `:$`, do: inOrder(nameThread, giveReason), crash: "panic", advice: advice},
		{hint: "memory allocation of ", pattern: `memory allocation of \d+ bytes failed`, do: giveReason, crash: "out-of-memory"},
		{hint: "has overflowed its", pattern: `thread '(?<test>.*)' (?:\(\d+\) )?has overflowed its stack`, do: inOrder(nameThread, giveReason), crash: "stack-overflow"},
		{hint: "stack backtrace:", pattern: `stack backtrace:$`, do: ignore},
		{pattern: `^\s*(?<title>.+)`, above: panicked + `\S+:$`, do: replaceTitle},
		{pattern: `(?:^|\s) {index}: (?<symbol>[\w<{]\S*(?: as .*|, .*)?)$`},
		{pattern: `     at (?<file>.+?):{line}(?::{column})?$`, do: giveSource},
	}}
}
