package dialect

import (
	"bytes"
	"strings"

	"btfilt/parse/internal/model"
)

// wasm is what JavaScript engines print: V8, Chrome's console, Firefox, Safari and Deno. Wasmer copies V8.
//
//	at shop.wasm.add(int) (wasm://wasm/shop.wasm-151e846a:wasm-function[1]:0x71)
//	at add(int) (shop.wasm:0x71)
//	add(int)@https://shop.example/shop.wasm?v=3:wasm-function[1]:0x71
//	<?>.wasm-function[1]@[wasm code]
//	$add @ shop.wasm:0x71
//	at add (shop.wasm[1]:0x71)
func wasm() *Dialect {
	const (
		function = `wasm-function\[{function}\]`
		offset   = `:0x{fileoffset}`
		at       = `(?:^|\s)at (?:async )?`
		// Python has a RuntimeError too, and could have these words for it.
		plain = `unreachable|index out of bounds|(?:divide|remainder) by zero|integer overflow|null function`
		sure  = `(?:memory access out of bounds|unreachable executed|table index (?:is )?out of bounds|(?:null function or )?function signature mismatch|` +
			`indirect call (?:to null|signature mismatch)|integer divide by zero|divide result unrepresentable|float unrepresentable in integer range|` +
			`invalid conversion to integer|dereferencing (?:a )?null pointer|Aborted\(|abort\(|Unreachable code should|Out of bounds (?:memory|call_indirect)|` +
			`call_indirect to a |[\w ]+ \(evaluating ').*`
	)
	mention := inOrder(endStack, func(m *match) { m.yieldTrap(Mention) })
	reason := func(m *match) { m.yieldTrap(Reason) }
	return &Dialect{Name: "wasm", Traits: model.Traits{WebAssembly: true}, Position: model.Exact, rules: []rule{
		{hint: "wasm-function[", pattern: at + `{symbol} \((?:(?<object>[^()]*(?:\(\w+\)[^()]*)*):)?` + function + offset + `\)`, do: addWasmFrame},
		{hint: "wasm-function[", pattern: at + `(?:(?<object>\S+):)?` + function + offset, do: addWasmFrame},
		{hint: "wasm-function[", pattern: `(?:^\s*(?<symbol>[^\s@(]+\(.*\)(?: const)?)|(?<symbol>[^\s@]*))@{object}:` + function + offset, do: addWasmFrame},
		{hint: "wasm-function[", pattern: `(?:(?<object>[^\s<>]+)\.)?wasm-function\[(?:{function}|{symbol})\]@\[wasm code\]`, do: addWasmFrame},
		{hint: "wasm-function[", pattern: `@` + function + `$`, do: addWasmFrame},
		{hint: ".wasm:0x", pattern: at + `(?:{symbol} \()?(?<object>[^\s()]+\.wasm)` + offset + `\)?$`, do: addWasmFrame},
		{hint: ".wasm:0x", pattern: `^\s*{symbol} @ (?<object>\S+\.wasm)` + offset + `$`, do: addWasmFrame},
		{hint: ".wasm[|(<module>[", pattern: at + `{symbol} \((?:<module>|(?<object>[^\s()]+))\[{function}\]` + offset + `\)$`, do: addWasmFrame},
		{hint: "(wasm://wasm/", pattern: at + `{symbol} \((?<object>wasm://wasm/[^\s:]+):1:{decbase}\)$`, do: addFrameByColumn},

		{hint: "RuntimeError: ", pattern: `Uncaught (?:\(in promise\) )?RuntimeError: (?<crash>.+)`, do: reason},
		{hint: "RuntimeError: ", pattern: `RuntimeError: (?<crash>` + sure + `)`, do: reason},
		{hint: "RuntimeError: ", pattern: `RuntimeError: (?<crash>` + plain + `)$`, do: mention},
		{hint: "Maximum call stack size|too much recursion", pattern: `(?:Range|Internal)Error: (?<crash>Maximum call stack size exceeded|too much recursion)`, do: mention},

		{pattern: at + `.*(?::\d+:\d+\)?|<anonymous>\)?|\(index \d+\)|\(native\))(?: \{)?$`, do: passForeignFrame, fallback: true},
		{pattern: `@(?:\S.*:\d+:\d+|\[(?:native|wasm) code\])$`, do: passForeignFrame, fallback: true},
		{pattern: `^(?:Uncaught )?(?:\w*Error|Trace)(?::|$)`, do: endStack, fallback: true},
	}}
}

// wasmtime gives the cause below the stack, and once gave it above. With
// WASMTIME_BACKTRACE_DETAILS=1 it names no module.
//
//	0:     0x71 - <unknown>!<wasm function 1>
//	1:     0x8b - shop.wasm!add(int)
func wasmtime() *Dialect {
	const (
		start = `(?:^|\s){index}: +0x(?<fileoffset>[0-9a-f]{1,7}) - `
		frame = start + `(?<object>[^\s!]+)!(?:<wasm function {function}>|{symbol})$`
	)
	return &Dialect{Name: "wasmtime", Traits: model.Traits{WebAssembly: true}, Position: model.Exact, Window: 32, rules: []rule{
		{hint: "!<wasm function |.wasm!|<unknown>!", pattern: frame, do: addWasmFrame},
		{hint: "wasm backtrace:", pattern: `wasm backtrace:$`, do: ignore},
		{hint: "wasm trap: ", pattern: "wasm trap: (?<crash>[a-z][\\w `-]+)(?:$|[:,])", do: func(m *match) { m.yieldTrap(Cause) }},
		{pattern: frame, do: addWasmFrame},
		{pattern: start + `{symbol}$`, do: addWasmFrame},
		{pattern: ` {20}at (?<file>.+?):{line}(?::{column})?$`, do: giveSource},
		{pattern: ` {14}- \S`, do: passForeignFrame}, // the function that the one above was inlined into
	}}
}

func addWasmFrame(m *match) { m.yieldWasmFrame() }

// addFrameByColumn is for Deno, which takes a module for one line of text:
//
//	at add (wasm://wasm/4b6c7e0a:1:114)
func addFrameByColumn(m *match) {
	f := m.yieldWasmFrame()
	f.Kind, f.Offset = model.FileOffset, max(f.Offset, 1)-1
}

func (m *match) yieldWasmFrame() *model.Frame {
	f := &m.yieldFrame(Frame).Frame
	f.FunctionIndex, f.HasFunctionIndex = uint32(m.decimal(fFunction)), m.has(fFunction)
	if f.HasFunctionIndex && f.Kind == model.NameOnly {
		f.Kind = model.FunctionOnly
	}
	f.Object = moduleIn(f.Object)
	f.Symbol = withoutModule(f.Symbol, f.Object)
	return f
}

// moduleIn leaves out what changes from one run or build to the next.
func moduleIn(location string) string {
	// V8 adds a hash to the module's name. With no name, only the hash tells modules apart.
	name, isV8s := strings.CutPrefix(location, "wasm://wasm/")
	if hash := strings.LastIndexByte(name, '-'); isV8s && hash > 0 {
		return name[:hash]
	}
	location, _, _ = strings.Cut(location, "?")
	return location
}

// withoutModule takes off the module's name, which engines put before a function's.
// A name that they have made up from its index is none.
func withoutModule(symbol, module string) string {
	symbol = strings.TrimPrefix(symbol, module+".")
	if _, function, found := strings.Cut(symbol, ".wasm."); found {
		symbol = function
	}
	if strings.TrimRight(symbol, "0123456789") == "$func" || symbol == "<unnamed>" || symbol == "<anonymous>" || strings.HasPrefix(symbol, "wasm-function[") {
		return ""
	}
	return strings.TrimPrefix(symbol, "$")
}

func (m *match) yieldTrap(kind Kind) {
	m.yieldHeading(kind).Heading.Crash = trapCalled(m.bytes(fCrash))
}

// trapCalled gives a trap one name, whichever engine reports it.
func trapCalled(message []byte) string {
	message, _, _ = bytes.Cut(bytes.ToLower(message), []byte("("))
	for _, trap := range [...]struct{ words, crash string }{
		{"abort", "abort"},
		{"unreachable", "unreachable"},
		{"indirect", "bad-indirect-call"},
		{"signature", "bad-indirect-call"},
		{"null function", "bad-indirect-call"},
		{"table index", "bad-indirect-call"},
		{"table access", "bad-indirect-call"},
		{"undefined element", "bad-indirect-call"},
		{"uninitialized element", "bad-indirect-call"},
		{"out of bounds", "out-of-bounds"},
		{"by zero", "divide-by-zero"},
		{"call stack", "stack-overflow"},
		{"recursion", "stack-overflow"},
	} {
		if bytes.Contains(message, []byte(trap.words)) {
			return trap.crash
		}
	}
	return "wasm-trap"
}
