package resolve_test

import (
	"context"
	"fmt"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

func Example() {
	crash := strings.NewReader("./libcart.so(_ZN4cart8checkoutEiPFvPKcE+0x9) [0x7f66d6717172]\n./libgone.so(+0x1234) [0x7f66d6811234]\n")
	resolver, err := resolve.New(context.Background(), resolve.Options{DebugDirs: []string{"../testdata/bin"}})
	if err != nil {
		panic(err)
	}
	defer resolver.Close()
	for frame, err := range resolve.Frames(resolver.Read(crash, resolve.Short)) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s %v %q\n", frame.Object, frame.Locations, frame.Problem)
	}
	// Output:
	// ./libcart.so [{cart::checkout /src/testdata/shop/cart.cc 40 21}] ""
	// ./libgone.so [] "no-object"
}

func ExampleResolver_Lookup() {
	resolver, err := resolve.New(context.Background(), resolve.Options{})
	if err != nil {
		panic(err)
	}
	defer resolver.Close()
	answers, err := resolver.Lookup("../testdata/dialects/bin/libcart.so", []resolve.ELFAddress{0x201749}, resolve.Readable)
	if err != nil {
		panic(err)
	}
	at := answers[0].Locations[0]
	fmt.Println(at.Function, at.File, at.Line)
	// Output: cart::record(int*, int) /src/testdata/shop/cart.cc 18
}

// A reader of a binary format makes batches of its own.
func ExampleResolver_Resolve() {
	resolver, err := resolve.New(context.Background(), resolve.Options{})
	if err != nil {
		panic(err)
	}
	defer resolver.Close()
	batch := &parse.Batch{Traces: []parse.Trace{{
		Report: 1,
		Frames: []parse.Frame{{Address: 0x7f0000001792, HasAddress: true}},
		Mappings: []parse.Mapping{{
			Start: 0x7f0000000000, End: 0x7f0000002000, Kind: parse.BaseRelative,
			Executable: true, Object: "../testdata/dialects/bin/libcart.so",
		}},
	}}}
	batches := func(yield func(*parse.Batch, error) bool) { yield(batch, nil) }
	for frame, err := range resolve.Frames(resolver.Resolve(batches, resolve.Short)) {
		if err != nil {
			panic(err)
		}
		fmt.Println(frame.Locations[0].Function, frame.Locations[0].Line)
	}
	// Output: cart::checkout 40
}
