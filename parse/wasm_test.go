package parse_test

import (
	"fmt"
	"testing"
)

func TestWebAssemblyFrames(t *testing.T) {
	const place = ":wasm-function[3]:0x8b"
	for line, want := range map[string]string{
		"    at wasm://wasm/5bde7272" + place:                                      "file 0x8b in wasm://wasm/5bde7272 exact #3",
		"    at my-till.add(int, int) (wasm://wasm/my-till-c5c4fe1e" + place + ")": "file 0x8b add(int, int) in my-till exact #3",
		"    at till.wasm.add (https://a.example/t.wasm?v=3" + place + ")":         "file 0x8b add in https://a.example/t.wasm exact #3",
		"    at $func3 (till.wasm:0x8b)":                                           "file 0x8b in till.wasm exact",
		"till.wasm.add(int, int)@https://a.example/@2/t.wasm" + place:              "file 0x8b add(int, int) in https://a.example/@2/t.wasm exact #3",
		"@page.html line 4 > WebAssembly.Module" + place:                           "file 0x8b in page.html line 4 > WebAssembly.Module exact #3",
		"$add @ till.wasm:0x8b":                                                    "file 0x8b add in till.wasm exact",
		"    at <unnamed> (till.wasm[3]:0x8b)":                                     "file 0x8b in till.wasm exact #3",
		"    at add (wasm://wasm/till-5bde7272:1:140)":                             "file 0x8b add in till exact",
		"<?>.wasm-function[3]@[wasm code]":                                         "function exact #3",
		"till.wasm.wasm-function[add]@[wasm code]":                                 "name add in till.wasm exact",
		"    1:   0x8b - <unknown>!<wasm function 3>":                              "file 0x8b exact #3",
		"wasm backtrace:\n    0:   0x8b - till!cart::add":                          "file 0x8b cart::add in till exact",
		"wasm backtrace:\n    0:   0x8b - add\n                    at a.c:5:3":     "file 0x8b add exact at a.c:5",
	} {
		traces := tracesIn(line + "\n")
		if len(traces) != 1 || len(traces[0].Frames) != 1 {
			t.Errorf("%s: got %+v", line, traces)
			continue
		}
		frame := traces[0].Frames[0]
		got := spell(frame)
		if frame.HasFunctionIndex {
			got += fmt.Sprint(" #", frame.FunctionIndex)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWebAssemblyTraps(t *testing.T) {
	const (
		v8       = "    at wasm://wasm/5bde7272:wasm-function[1]:0x71\n    at pay (/src/a.js:3:9)\n    at wasm://wasm/5bde7272:wasm-function[3]:0x8b\n"
		wasmtime = "    0:   0x71 - till!add\n    1:   0x8b - till!ring\n"
	)
	for heading, crash := range map[string]string{
		"RuntimeError: unreachable":                                    "unreachable",
		"RuntimeError: index out of bounds":                            "out-of-bounds",
		"RuntimeError: memory access out of bounds":                    "out-of-bounds",
		"RuntimeError: table index is out of bounds":                   "bad-indirect-call",
		"RuntimeError: Aborted(Assertion failed: unreachable)":         "abort",
		"Uncaught (in promise) RuntimeError: illegal cast":             "wasm-trap",
		"RangeError: Maximum call stack size exceeded":                 "stack-overflow",
		"RuntimeError: Division by zero (evaluating 'till.ring(200)')": "divide-by-zero",
	} {
		checkCrashes(t, heading+"\n"+v8+heading+"\n"+v8, crash+" 2", crash+" 2")
	}
	below := "Error: error while executing at wasm backtrace:\n" + wasmtime + "\nCaused by:\n    wasm trap: wasm `unreachable` instruction executed\n"
	checkCrashes(t, below+below, "unreachable 2", "unreachable 2")
	above := "wasm trap: integer divide by zero\nwasm backtrace:\n" + wasmtime
	checkCrashes(t, above+above, "divide-by-zero 2", "divide-by-zero 2")
	checkCrashes(t, "RuntimeError: memory access out of bounds\n", "out-of-bounds 0")

	checkCrashes(t, "  File \"a.py\", line 3, in f\nRuntimeError: unreachable\n")
	checkCrashes(t, "RangeError: Maximum call stack size exceeded\n    at pay (/src/a.js:3:9)\n")
}
