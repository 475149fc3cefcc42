// Sample prints its own stack. It imports only the runtime, to be quick to
// build for other machines.
package main

import "runtime"

type ring[T any] struct{ items []T }

func (r *ring[T]) each(visit func(T)) {
	for _, item := range r.items {
		visit(item)
	}
}

func outer() { middle() }

func middle() { inner() }

func inner() { report() }

// report prints each frame's distance from main.main, function, line and file.
// A function and those inlined into it share a distance.
//
//go:noinline
func report() {
	pcs := make([]uintptr, 64)
	callers := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	var frames []runtime.Frame
	var mainEntry uintptr
	for more := true; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		if n := len(frames); n > 0 && frames[n-1].Func == nil {
			frame.PC = frames[n-1].PC
		}
		if frame.Function == "main.main" {
			mainEntry = frame.Entry
		}
		frames = append(frames, frame)
	}
	for _, frame := range frames {
		println(int(frame.PC-mainEntry), frame.Function, frame.Line, frame.File)
	}
}

func main() {
	r := ring[int]{items: []int{1}}
	r.each(func(int) { outer() })
}
