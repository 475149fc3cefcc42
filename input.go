package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"btfilt/parse"
)

// An input is one log: a file, standard input, or addresses from the command line.
type input struct {
	path      string
	addresses string // one on each line
}

func inputsFor(args []string, takeAddresses bool) (inputs []input) {
	if len(args) == 0 {
		return []input{{}}
	}
	for _, arg := range args {
		switch last := len(inputs) - 1; {
		case arg == "-":
			inputs = append(inputs, input{})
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
	if _, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(arg), "0x"), 16, 64); err != nil || !strings.ContainsAny(arg, "0123456789") {
		return false
	}
	_, err := os.Lstat(arg)
	return err != nil
}

func (in input) isStdin() bool { return in == input{} }

func (in input) String() string {
	if in.path == "" {
		return "standard input"
	}
	return in.path
}

func (in input) stat() (fs.FileInfo, error) {
	if in.isStdin() {
		return os.Stdin.Stat()
	}
	return os.Stat(in.path)
}

// canPause reports whether reading can wait on a writer.
func (in input) canPause() bool {
	info, err := in.stat()
	return err == nil && !info.Mode().IsRegular()
}

func (in input) open() (io.ReadCloser, error) {
	if in.addresses != "" {
		return io.NopCloser(strings.NewReader(in.addresses)), nil
	}
	info, err := in.stat()
	if out, _ := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 && os.SameFile(info, out) {
		return nil, errors.New("it is also the output")
	}
	if in.isStdin() {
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
	go func() {
		err := r.serve(in)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		r.chunks <- chunk{err: err}
	}()
	return r
}

func (r reader) serve(in input) error {
	const chunkSize = 256 << 10
	file, err := in.open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := parse.Decode(file)
	for buffer, spare := make([]byte, chunkSize), make([]byte, chunkSize); err == nil; {
		var n int
		if n, err = text.Read(buffer); n == 0 {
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
