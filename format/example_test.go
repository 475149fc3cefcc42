package format_test

import (
	"os"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
)

// Batches usually come from a [resolve.Log].
func Example() {
	frame := func(function string, line int) resolve.Frame {
		return resolve.Frame{Logged: &parse.Frame{}, Locations: []parse.Location{{Function: function, File: "/build/cart.cc", Line: line}}}
	}
	batch := &resolve.Batch{Traces: []resolve.Trace{{
		Logged: &parse.Trace{Line: 12, Report: 1, Crash: "SIGSEGV", Title: "Segmentation fault"},
		Frames: []resolve.Frame{frame("cart::record(int*, int)", 18), frame("main", 51)},
	}}}

	options := format.Options{SourcePrefixes: []format.Prefix{{Old: "/build", New: "src"}}}
	for _, writer := range []format.Writer{format.Summary(os.Stdout, options), format.Folded(os.Stdout, options)} {
		writer.Begin("shop.log")
		if err := writer.Write(batch); err != nil {
			panic(err)
		}
		if err := writer.Close(); err != nil {
			panic(err)
		}
	}
	// Output:
	// 1 crash in 1 group, from 1 log.
	//
	// 1. 1x Segmentation fault
	//    signature: SIGSEGV: cart::record < main
	//    seen at: shop.log:12
	//    => #0  cart::record(int*, int) at src/cart.cc:18
	//       #1  main at src/cart.cc:51
	// main;cart::record(int*, int) 1
}
