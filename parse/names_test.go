package parse_test

import (
	"fmt"

	"btfilt/parse"
)

func ExampleKind() {
	fmt.Println(parse.Absolute, parse.FileOffset, parse.NameOnly, parse.Kind(200))
	// Output: absolute file-offset name-only Kind(200)
}

func ExamplePosition() {
	fmt.Println(parse.ReturnAddress, parse.Adjusted, parse.UnknownPosition)
	// Output: return-address adjusted unknown
}
