// Panics fails on a nil pointer or, with an argument, by endless recursion.
package main

import (
	"os"
	"runtime/debug"
)

type cart struct{ due int }

func (c *cart) total() int { return c.due }

func recurse(n int) int { return recurse(n+1) + 1 }

func main() {
	if len(os.Args) > 1 {
		debug.SetMaxStack(1 << 20)
		recurse(0)
	}
	os.Exit((*cart)(nil).total())
}
