package resolve_test

import (
	"context"
	"fmt"

	"btfilt/parse"
	"btfilt/resolve"
)

func Example() {
	resolver, err := resolve.New(context.Background(), resolve.Options{DebugDirs: []string{"../testdata/bin"}})
	if err != nil {
		panic(err)
	}
	defer resolver.Close()
	stacks := resolver.NewLog(resolve.Short)
	defer stacks.Close()

	parser := parse.NewParser(parse.Options{})
	text := []byte("./libcart.so(_ZN4cart8checkoutEiPFvPKcE+0x9) [0x7f66d6717172]\n./libgone.so(+0x1234) [0x7f66d6811234]\n")
	for _, batch := range []*parse.Batch{parser.Feed(text), parser.Close()} {
		if batch == nil {
			continue
		}
		if err := stacks.Add(batch); err != nil {
			panic(err)
		}
	}
	stacks.End()

	for batch, err := stacks.Next(); batch != nil || err != nil; batch, err = stacks.Next() {
		if err != nil {
			panic(err)
		}
		for _, trace := range batch.Traces {
			for _, frame := range trace.Frames {
				for _, at := range frame.Locations {
					fmt.Println(at.Function, at.File)
				}
				if frame.Problem != resolve.NoProblem {
					fmt.Println(frame.Object, frame.Problem)
				}
			}
		}
	}
	// Output:
	// cart::checkout /src/testdata/shop/cart.cc
	// ./libgone.so no-object
}
