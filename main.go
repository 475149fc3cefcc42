// Btfilt makes raw native backtraces readable. Pipe any log through it, and
// every frame gains its function, file and line. Run btfilt --help for more.
package main

import (
	"os"

	"btfilt/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[0], os.Args[1:])) }
