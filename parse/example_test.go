package parse_test

import (
	"fmt"

	"btfilt/parse"
)

func Example() {
	const log = `Mar  4 05:06:07 web1 shop[812]: fatal: cart rejected
Mar  4 05:06:07 web1 shop[812]: ./shop(+0x121a) [0x55a2a71d221a]
Mar  4 05:06:07 web1 shop[812]: ./shop(+0x12bb) [0x55a2a71d22bb]
`
	parser := parse.NewParser(parse.Options{})
	// Feed holds back a trace that may go on; Close hands over the rest.
	for _, batch := range []*parse.Batch{parser.Feed([]byte(log)), parser.Close()} {
		if batch == nil {
			continue
		}
		for _, trace := range batch.Traces {
			fmt.Printf("line %d, %s, process %d: %s\n", trace.Line, trace.Dialect, trace.PID, trace.Title)
			for _, frame := range trace.Frames {
				if frame.Kind == parse.ELFAddress && frame.Position == parse.ReturnAddress {
					fmt.Printf("returns to %#x in %s\n", frame.Offset, frame.Object)
				}
			}
		}
	}
	// Output:
	// line 2, glibc, process 812: fatal: cart rejected
	// returns to 0x121a in ./shop
	// returns to 0x12bb in ./shop
}
