package parse_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
	"btfilt/testdata/dialects"
)

// inBatches parses a log that arrives size bytes at a time.
func inBatches(log string, size int, options parse.Options) (batches []*parse.Batch) {
	parser := parse.NewParser(options)
	for chunk := range slices.Chunk([]byte(log), size) {
		batches = append(batches, parser.Feed(chunk))
	}
	return slices.DeleteFunc(append(batches, parser.Close()), func(b *parse.Batch) bool { return b == nil })
}

func joined(batches []*parse.Batch) (all parse.Batch) {
	for _, b := range batches {
		all.Text, all.Traces = append(all.Text, b.Text...), append(all.Traces, b.Traces...)
		all.Maps, all.Events = append(all.Maps, b.Maps...), append(all.Events, b.Events...)
		all.Tests = append(all.Tests, b.Tests...)
	}
	return all
}

func tracesIn(log string) []parse.Trace {
	return joined(inBatches(log, len(log)+1, parse.Options{})).Traces
}

// annotated writes the text format as if every frame with a number had been
// resolved, to a name that is awkward in every wrapping.
func annotated(t *testing.T, batches []*parse.Batch) string {
	var out strings.Builder
	writer := format.Text(&out, format.Options{})
	for _, parsed := range batches {
		batch := &resolve.Batch{Text: parsed.Text, Start: parsed.Start}
		for i := range parsed.Traces {
			trace := resolve.Trace{Logged: &parsed.Traces[i]}
			for j, logged := range trace.Logged.Frames {
				f := resolve.Frame{Logged: &trace.Logged.Frames[j]}
				if logged.Kind != parse.NameOnly && len(logged.Locations) == 0 {
					f.Locations = []parse.Location{{Function: awkwardName, File: `C:\new\#012.h`, Line: 1}, {Function: "f(+0x1) [0x2]", File: "f.c", Line: 2}}
				}
				trace.Frames = append(trace.Frames, f)
			}
			batch.Traces = append(batch.Traces, trace)
		}
		if err := writer.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func holdsInOrder(output, input string) bool {
	for i := range len(input) {
		at := strings.IndexByte(output, input[i])
		if at < 0 {
			return false
		}
		output = output[at+1:]
	}
	return true
}

func checkProperties(t *testing.T, log string, chunk int, options parse.Options) {
	t.Helper()
	whole, pieces := inBatches(log, len(log)+1, options), inBatches(log, chunk, options)
	want := joined(whole)
	if string(want.Text) != log {
		t.Fatalf("the batches hold %q, not %q", want.Text, log)
	}
	if got := joined(pieces); !reflect.DeepEqual(got, want) {
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("chunks of %d bytes change the result:\n%s\nof %q", chunk, diff, log)
		}
	}
	checkEachTestIsSettledOnce(t, &want)
	checkPauses(t, log, chunk, options)
	once := annotated(t, pieces)
	if !holdsInOrder(once, log) {
		t.Fatalf("%q does not hold %q", once, log)
	}
	if twice := annotated(t, inBatches(once, chunk, options)); twice != once {
		t.Fatalf("a second run adds to the first:\n%s\nof %q", cmp.Diff(once, twice), log)
	}
}

func checkEachTestIsSettledOnce(t *testing.T, all *parse.Batch) {
	t.Helper()
	records := map[int]int{}
	for _, test := range all.Tests {
		records[test.Number]++
	}
	for _, trace := range all.Traces {
		if trace.Test != 0 && records[trace.Test] != 1 {
			t.Fatalf("the test of line %d is settled %d times in:\n%s", trace.Line, records[trace.Test], all.Text)
		}
	}
}

// checkPauses has the input fall silent after every chunk. That can split
// traces, but must lose nothing and leave no frame outside its batch.
func checkPauses(t *testing.T, log string, chunk int, options parse.Options) {
	t.Helper()
	parser, batches := parse.NewParser(options), []*parse.Batch(nil)
	for piece := range slices.Chunk([]byte(log), chunk) {
		batches = append(batches, parser.Feed(piece), parser.Flush())
	}
	batches = slices.DeleteFunc(append(batches, parser.Close()), func(b *parse.Batch) bool { return b == nil })
	for _, b := range batches {
		for _, trace := range b.Traces {
			for _, f := range trace.Frames {
				if s := f.Site; s.Line < b.Start || s.Start > s.End || s.End > s.Length || s.Line+int64(s.Length) > b.Start+int64(len(b.Text)) {
					t.Fatalf("%+v is outside %q at %d", s, b.Text, b.Start)
				}
			}
		}
	}
	if string(joined(batches).Text) != log || !holdsInOrder(annotated(t, batches), log) {
		t.Fatalf("pauses every %d bytes lose some of %q", chunk, log)
	}
}

func FuzzParser(f *testing.F) {
	collectors := dialects.Collectors()
	for i, sample := range dialects.Samples(f, dialects.Run{}) {
		f.Add(sample.Log, uint8(i), i%2 == 0)
		f.Add(collectors[i%len(collectors)].Wrap(sample.Log), uint8(i), i%2 == 1)
	}
	for i, c := range profileCases() {
		f.Add(c.log, uint8(i), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, log string, chunk uint8, bare bool) {
		checkProperties(t, log, int(chunk)+1, parse.Options{BareAddresses: bare})
	})
}

// Fuzzing seldom makes long logs, or mixes producers.
func TestPropertiesOfJumbledLogs(t *testing.T) {
	t.Parallel()
	samples, collectors := dialects.Samples(t, dialects.Run{}), dialects.Collectors()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var log strings.Builder
		for range 12 {
			lines := slices.Collect(strings.Lines(samples[random.IntN(len(samples))].Log))
			// The pauses lie around the distances at which a trace or a report ends.
			pause := strings.Repeat("all quiet\n", []int{0, 0, 7, 11, 14, 197}[random.IntN(6)]+random.IntN(5))
			lines = slices.Insert(lines, random.IntN(len(lines)), pause)
			text := strings.Join(lines[random.IntN(2):len(lines)-random.IntN(2)], "")
			if random.IntN(3) == 0 {
				text = collectors[random.IntN(len(collectors))].Wrap(text + "\n")
			}
			log.WriteString(text)
		}
		checkProperties(t, log.String(), 1+random.IntN(40), parse.Options{BareAddresses: seed%2 == 0})
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain", "\xff\xfea\x00\x3d\xd8\xd2\xde\x3d\xd8b", "\x00a\x00b\x00c\x00d", "\x1f\x8b\x08", "\x28\xb5\x2f\xfd"} {
		f.Add([]byte(seed))
	}
	decode := func(r io.Reader) ([]byte, error) {
		text, err := parse.Decode(r)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(io.LimitReader(text, 1<<20))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, err := decode(bytes.NewReader(data))
		if trickled, _ := decode(iotest.OneByteReader(bytes.NewReader(data))); err == nil && !bytes.Equal(whole, trickled) {
			t.Errorf("read at once it is %q, but byte by byte %q", whole, trickled)
		}
		if utf8.Valid(data) && !bytes.ContainsAny(data, "\x00\x18") && !bytes.HasPrefix(data, []byte("BZh")) && !bytes.Equal(whole, data) {
			t.Errorf("plain text became %q", whole)
		}
	})
}

func TestDecodeKeepsAReadError(t *testing.T) {
	// This reader fails on its second read only.
	text, err := parse.Decode(iotest.TimeoutReader(strings.NewReader("a")))
	if err == nil {
		_, err = io.ReadAll(text)
	}
	if !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v", err)
	}
}
