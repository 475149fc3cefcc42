package cli

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"btfilt/internal/logs"
	"btfilt/internal/walk"
	"btfilt/parse"
)

// An input is a file, a folder, standard input, or addresses from the command line.
type input struct {
	isStdin   bool
	path      string
	addresses string // one on each line
}

func inputsFor(args []string, takeAddresses bool) (inputs []input) {
	if len(args) == 0 {
		return []input{{isStdin: true}}
	}
	for _, arg := range args {
		last := len(inputs) - 1
		switch {
		case arg == "-":
			inputs = append(inputs, input{isStdin: true})
		case !takeAddresses || !isAddress(arg):
			inputs = append(inputs, input{path: arg})
		case last >= 0 && inputs[last].addresses != "":
			inputs[last].addresses += asLine(arg)
		default:
			inputs = append(inputs, input{addresses: asLine(arg)})
		}
	}
	return inputs
}

func isAddress(arg string) bool {
	_, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(arg), "0x"), 16, 64)
	isNumber := err == nil && strings.ContainsAny(arg, "0123456789")
	if _, _, hasSymbol := symbolAndOffset(arg); !isNumber && !hasSymbol {
		return false
	}
	_, err = os.Lstat(arg)
	return err != nil
}

func (in input) String() string {
	switch {
	case in.isStdin:
		return "standard input"
	case in.addresses != "":
		return "command line"
	case in.path == "":
		return `""`
	}
	return in.path
}

func (in input) stat() (fs.FileInfo, error) {
	if in.isStdin {
		return os.Stdin.Stat()
	}
	return os.Stat(in.path)
}

// isOutput reports whether what is written would be read again.
func (in input) isOutput(output fs.FileInfo) bool {
	info, err := in.stat()
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && os.SameFile(info, output)
}

// logs takes standard output's file as it was before the run.
func (in input) logs(output fs.FileInfo, options parse.Options) iter.Seq[logs.Log] {
	name := in.String()
	switch {
	case in.addresses != "":
		return slices.Values([]logs.Log{{Name: name, Text: strings.NewReader(in.addresses)}})
	case in.isOutput(output):
		return slices.Values([]logs.Log{{Name: name, Err: walk.ErrAlsoOutput}})
	case in.isStdin:
		return logs.Among(name, walk.Opened(name, os.Stdin), options)
	case in.path == "":
		return slices.Values([]logs.Log{{Name: name, Err: fs.ErrNotExist}})
	}
	return logs.Among(name, walk.Path(in.path, output), options)
}

// nameInOutput is empty for a log that has no path.
func (in input) nameInOutput(log logs.Log) string {
	if log.Inside {
		return log.Name
	}
	return in.path
}

// asLine spells an address as the parser reads it, which is with a symbol's offset in hexadecimal.
func asLine(arg string) string {
	if symbol, offset, found := symbolAndOffset(arg); found {
		return fmt.Sprintf("%s+%#x\n", symbol, offset)
	}
	return arg + "\n"
}

// symbolAndOffset takes "add+0x5", "add+5" and the kernel's "add+0x5/0x2a".
func symbolAndOffset(arg string) (symbol string, offset uint64, found bool) {
	at := strings.LastIndexByte(arg, '+')
	number, _, _ := strings.Cut(arg[at+1:], "/0x")
	offset, err := strconv.ParseUint(number, 0, 64)
	symbol = arg[:max(at, 0)]
	return symbol, offset, err == nil && symbol != "" && !strings.ContainsAny(symbol, "/\n")
}
