// Package logs tells which of the files that a walk finds are logs, and decodes them.
package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"btfilt/internal/unpack"
	"btfilt/internal/walk"
	"btfilt/parse"
)

// A Log is one to read, or else word of a file that was not. One of Text, Profile, Skipped and Err is set.
type Log struct {
	Name string
	// Inside is set if it was found in a folder or an archive.
	Inside bool
	// Live is set if reading it can wait on a writer.
	Live bool

	// Text is valid until the next log is taken. Its errors are worded to follow Name.
	Text io.Reader
	// Profile has the stacks of a binary profile, which has been read to its end.
	Profile iter.Seq[*parse.Batch]
	// Skipped says why the file is no log.
	Skipped string
	// Err says why it could not be read. It is worded to follow Name.
	Err error
}

// Among yields the logs among the files of an input. It is an error if there are none.
func Among(input string, files iter.Seq[walk.File], options parse.Options) iter.Seq[Log] {
	return func(yield func(Log) bool) {
		ahead := bufio.NewReaderSize(nil, sampleSize)
		allSkipped := true
		for f := range files {
			log := Log{Name: f.Name, Inside: f.Inside, Live: f.Live, Skipped: f.Skipped, Err: f.Err}
			switch {
			case f.Content == nil:
			case f.Kind.Class == unpack.Unknown && isBinaryProfile(f):
				log.Profile, log.Err = parse.ReadBinaryProfile(f.Content, options)
			case f.Inside:
				log.Text, log.Skipped, log.Err = found(f, ahead)
			default:
				log.Text, log.Err = given(f)
			}
			allSkipped = allSkipped && log.Skipped != ""
			if !yield(log) {
				return
			}
		}
		if allSkipped {
			yield(Log{Name: input, Err: errors.New("there is no log in it")})
		}
	}
}

// isBinaryProfile takes a few zeros for the start of one only if the user named the file.
// In a folder they are more likely a lock or a counter.
func isBinaryProfile(f walk.File) bool {
	if !parse.IsBinaryProfile(f.Content) {
		return false
	}
	head, _ := f.Content.Peek(f.Content.Buffered())
	return !f.Inside || bytes.Count(head, []byte{0}) < len(head)
}

// given takes the user's word that a file is a log, unless it is plainly meant for a flag.
func given(f walk.File) (io.Reader, error) {
	switch f.Kind.Class {
	case unpack.Object:
		return nil, fmt.Errorf("it is %s, not a log; give it with -e", f.Kind.Name)
	case unpack.Core:
		return nil, fmt.Errorf("it is %s, not a log; give it with --map, and the stack that a debugger prints as the log", f.Kind.Name)
	}
	return parse.Decode(f.Content)
}

// found judges a file that nobody named, by a sample that it reads into ahead.
func found(f walk.File, ahead *bufio.Reader) (text io.Reader, skipped string, err error) {
	const binary = "it is binary data"
	if f.Kind.Class != unpack.Unknown {
		return nil, "it is " + f.Kind.Name, nil
	}
	decoded, err := parse.Decode(f.Content)
	if err != nil {
		return nil, "", err
	}
	ahead.Reset(decoded)
	// A log that was truncated under its writer starts with a hole.
	hole, err := unpack.SkipZeros(ahead)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", err
	}
	sample, err := ahead.Peek(sampleSize)
	switch {
	case isText(sample) && (len(sample) > 0 || hole == 0):
		return io.MultiReader(io.LimitReader(zeros{}, hole), ahead), "", nil // an error comes again
	case err != nil && !errors.Is(err, io.EOF):
		return nil, "", err
	}
	return nil, binary, nil
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
