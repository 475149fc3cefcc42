package resolve

import (
	"bufio"
	"errors"
	"io"
	"iter"

	"btfilt/internal/unpack"
	"btfilt/parse"
)

// Read yields the resolved batches of the log or binary profile that in holds, which
// may be compressed. An error is the last thing yielded, after all that could be read.
//
// It gathers many batches for each pass. To follow a stream that pauses, use a [Log].
func (r *Resolver) Read(in io.Reader, style Style) iter.Seq2[*Batch, error] {
	return r.Resolve(parsed(in, parse.Options{BareAddresses: len(r.options.Objects) > 0, Memory: r.options.Memory}), style)
}

// Resolve is like [Resolver.Read] for batches from any source, such as a reader
// of another format. They need no text. A trace needs only its frames, with
// Mappings for those that have nothing but an address, and a Report number that
// it shares only with traces of the same process.
func (r *Resolver) Resolve(batches iter.Seq2[*parse.Batch, error], style Style) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		l := r.NewLog(style)
		defer l.Close()
		var failure error
		for batch, err := range batches {
			if err == nil {
				r.tellNotices(batch)
				err = l.Add(batch)
			}
			if err != nil {
				failure = err
				break
			}
			more := l.drain(yield)
			if !more {
				return
			}
		}
		l.End()
		more := l.drain(yield)
		if more && failure != nil {
			yield(nil, failure)
		}
	}
}

// Frames yields the frames of batches, for a caller that needs neither their text
// nor their traces.
func Frames(batches iter.Seq2[*Batch, error]) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, trace := range batch.Traces {
				for i := range trace.Frames {
					if !yield(&trace.Frames[i], nil) {
						return
					}
				}
			}
		}
	}
}

func (r *Resolver) tellNotices(batch *parse.Batch) {
	if batch == nil {
		return
	}
	for _, notice := range batch.Notices {
		r.options.Notice(notice)
	}
}

// drain yields the batches that are ready, and reports whether to go on.
func (l *Log) drain(yield func(*Batch, error) bool) bool {
	for {
		batch, err := l.Next()
		if batch == nil && err == nil {
			return true
		}
		if !yield(batch, err) || err != nil {
			return false
		}
	}
}

// parsed yields the batches of a log. Some are nil.
func parsed(in io.Reader, options parse.Options) iter.Seq2[*parse.Batch, error] {
	return func(yield func(*parse.Batch, error) bool) {
		decoded, err := parse.Decode(in)
		if err != nil {
			yield(nil, err)
			return
		}
		contents := unpack.Buffer(decoded)
		if parse.IsBinaryProfile(contents) {
			yieldProfile(contents, options, yield)
		} else {
			yieldLog(contents, parse.NewParser(options), yield)
		}
	}
}

func yieldProfile(in *bufio.Reader, options parse.Options, yield func(*parse.Batch, error) bool) {
	batches, err := parse.ReadBinaryProfile(in, options)
	if err != nil {
		yield(nil, err)
		return
	}
	batches(func(batch *parse.Batch) bool { return yield(batch, nil) })
}

func yieldLog(text io.Reader, parser *parse.Parser, yield func(*parse.Batch, error) bool) {
	const readSize = 256 << 10
	buffer := make([]byte, readSize)
	var err error
	for err == nil {
		var n int
		n, err = text.Read(buffer)
		if !yield(parser.Feed(buffer[:n]), nil) {
			return
		}
	}
	more := yield(parser.Close(), nil)
	if errors.Is(err, io.EOF) {
		err = parser.Err()
	}
	if more && err != nil {
		yield(nil, err)
	}
}
