package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"btfilt/parse"
)

// An input is one log: a file, standard input, or addresses from the command line.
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
			inputs[last].addresses += arg + "\n"
		default:
			inputs = append(inputs, input{addresses: arg + "\n"})
		}
	}
	return inputs
}

func isAddress(arg string) bool {
	_, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(arg), "0x"), 16, 64)
	if err != nil || !strings.ContainsAny(arg, "0123456789") {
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

// canPause reports whether reading can wait on a writer.
func (in input) canPause() bool {
	info, err := in.stat()
	return err == nil && !info.Mode().IsRegular()
}

// errAlsoOutput stops btfilt log >>log from filling the disk.
var errAlsoOutput = errors.New("it is also the output")

func (in input) open() (io.ReadCloser, error) {
	if in.addresses != "" {
		return io.NopCloser(strings.NewReader(in.addresses)), nil
	}
	info, err := in.stat()
	out, _ := os.Stdout.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && os.SameFile(info, out) {
		return nil, errAlsoOutput
	}
	if in.isStdin {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(in.path)
}

// A chunk is the result of one read. Its data is valid until the next chunk is taken.
type chunk struct {
	data []byte
	err  error
}

// A reader reads on a goroutine of its own, so that a wait can be cut short. It
// reads only on request, so that nothing is taken and then lost.
type reader struct {
	requests chan struct{}
	chunks   chan chunk
}

func (in input) startReading() reader {
	r := reader{make(chan struct{}, 1), make(chan chunk, 1)}
	go func() { r.chunks <- chunk{err: explainReadError(r.serve(in))} }()
	return r
}

// explainReadError words an error to follow the input's name.
func explainReadError(err error) error {
	pathErr, isPathErr := errors.AsType[*fs.PathError](err)
	switch {
	case isPathErr:
		return pathErr.Err
	case errors.Is(err, io.EOF), errors.Is(err, errAlsoOutput):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the compressed data is cut short")
	}
	return fmt.Errorf("cannot decompress: %w", err)
}

func (r reader) serve(in input) error {
	const chunkSize = 256 << 10
	file, err := in.open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := parse.Decode(file)
	buffer, spare := make([]byte, chunkSize), make([]byte, chunkSize)
	for err == nil {
		var n int
		n, err = text.Read(buffer)
		if n == 0 {
			continue
		}
		r.chunks <- chunk{data: buffer[:n]}
		if _, more := <-r.requests; !more {
			return io.EOF
		}
		buffer, spare = spare, buffer
	}
	return err
}
