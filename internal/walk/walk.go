// Package walk finds the files in a folder or an archive, and in the archives
// inside those. It streams them, decompressed, and writes to no path that they name.
package walk

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"strings"

	"btfilt/internal/patherr"
	"btfilt/internal/unpack"
)

// maxDepth is how many archives and compressions can lie around a file. A .tar.gz is two.
const maxDepth = 8

// A File is one that is no archive, or else word of one that was not read.
// One of Content, Skipped and Err is set.
type File struct {
	// Name is the path, followed by a slash and the member's name for each archive.
	Name string
	// Inside is set if it was found in a folder or an archive.
	Inside bool
	// Live is set if reading it can wait on a writer.
	Live bool

	Kind unpack.Kind
	// Content is valid until the next file is taken. Its errors are worded to follow Name.
	Content *bufio.Reader
	// Skipped says why there is nothing to read, as for a link or a FIFO.
	Skipped string
	// Err says why it could not be read. It is worded to follow Name.
	Err error
}

// Path yields the files at a path: a folder's in order of name, and an archive's
// as they are stored. Output, if not nil, is a file that a folder's walk leaves
// alone, as it was before anything was written to it.
func Path(name string, output fs.FileInfo) iter.Seq[File] {
	return func(yield func(File) bool) {
		w := walker{yield: yield, output: output}
		info, err := os.Stat(name)
		if err == nil && info.IsDir() {
			w.tree(name)
			return
		}
		file, err := os.Open(name)
		if err != nil {
			w.fail(File{Name: name}, err)
			return
		}
		defer file.Close()
		w.opened(name, file)
	}
}

// Opened is [Path] for a file or a pipe that is already open.
func Opened(name string, file *os.File) iter.Seq[File] {
	return func(yield func(File) bool) {
		w := walker{yield: yield}
		w.opened(name, file)
	}
}

type walker struct {
	yield   func(File) bool
	stopped bool
	output  fs.FileInfo
	budget  *budget // of the current file on disk
}

func (w *walker) emit(f File) { w.stopped = w.stopped || !w.yield(f) }

func (w *walker) skip(name, why string) { w.emit(File{Name: name, Inside: true, Skipped: why}) }

// fail does nothing for a nil error.
func (w *walker) fail(f File, err error) {
	if err != nil {
		f.Err = patherr.Cause(err)
		w.emit(f)
	}
}

// A source is the bytes of a file that may be packed.
type source struct {
	io.Reader
	// whole, if not nil, has the same bytes, and spares a zip being copied.
	whole *io.SectionReader
	depth int
}

func (w *walker) opened(name string, file *os.File) {
	w.budget = &budget{}
	from := source{Reader: w.budget.credit(file)}
	info, err := file.Stat()
	isRegular := err == nil && info.Mode().IsRegular()
	if isRegular {
		start, _ := file.Seek(0, io.SeekCurrent) // standard input may have been read from
		from.whole = io.NewSectionReader(file, start, info.Size()-start)
	}
	w.file(File{Name: name, Live: !isRegular}, from)
}

// file yields f, or the files in it.
func (w *walker) file(f File, from source) { w.fail(f, w.open(f, from)) }

func (w *walker) open(f File, from source) error {
	in := unpack.Buffer(from)
	kind, err := kindOf(f, in)
	if err != nil {
		return err
	}
	if kind.Class != unpack.Compressed && kind.Class != unpack.Zip && kind.Class != unpack.Tar {
		f.Kind = kind
		f.Content = in
		w.emit(f)
		return nil
	}
	if from.depth == maxDepth {
		return fmt.Errorf("archives and compressions are nested more than %d deep", maxDepth)
	}
	// A log that is merely compressed can be of any length.
	w.budget.enforced = w.budget.enforced || from.depth > 0 || kind.Class != unpack.Compressed
	from.Reader = in
	switch kind.Class {
	case unpack.Zip:
		return w.zip(f.Name, from)
	case unpack.Tar:
		return w.tar(f.Name, in, from.depth)
	}
	contents, err := unpack.Stream(in)
	if err != nil {
		return explain(err, compressedData)
	}
	return w.open(f, source{Reader: w.budget.charge(contents, compressedData), depth: from.depth + 1})
}

// kindOf fails for a file that may hold others, but cannot be opened.
func kindOf(f File, in *bufio.Reader) (unpack.Kind, error) {
	if !f.Live {
		_, _ = in.Peek(in.Size()) // an error comes again with the next read
	}
	kind := unpack.Peek(in)
	head, err := in.Peek(max(1, in.Buffered()))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return kind, err
	case kind.Class == unpack.Unsupported:
		return kind, unpack.ErrUnsupported(kind.Name)
	case kind.Class != unpack.Unknown || strings.HasPrefix(path.Base(f.Name), "._"): // macOS's notes on another file
		return kind, nil
	case strings.HasSuffix(f.Name, ".br"): // it has no magic
		return kind, unpack.ErrUnsupported("brotli")
	case !isNamedAsArchive(f.Name):
		return kind, nil
	case len(head) > 0 && head[0] == 0: // a tar with no members is all zeros
		return unpack.Kind{Class: unpack.Tar}, nil
	}
	// A download that failed leaves an empty file, or a page that says so.
	return kind, errors.New("it is named as an archive, but is cut short or of another kind")
}

func isNamedAsArchive(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	switch extension {
	case ".zip", ".tar", ".tgz", ".txz", ".tbz2", ".tzst":
		return true
	case ".gz", ".xz", ".bz2", ".zst":
		return strings.HasSuffix(name, ".tar"+extension)
	}
	return false
}
