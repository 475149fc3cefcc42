// This program prints its own stack: an address inside each call, and its place.
package main

import "runtime"

func middle() { inner() }

func inner() { report() }

//go:noinline
func outer() { middle() }

//go:noinline
func report() {
	pcs := make([]uintptr, 4)
	callers := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for more, inlined := true, false; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		if inlined {
			print("inlined-into")
		} else {
			print(hex(frame.PC))
		}
		print(" ", frame.Function, " main.go:", frame.Line, "\n")
		inlined = frame.Func == nil
	}
}

func hex(n uintptr) string {
	if n == 0 {
		return "0x"
	}
	return hex(n/16) + string("0123456789abcdef"[n%16])
}

func main() { outer() }
