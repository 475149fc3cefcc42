package parse_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

const codeRow = "00400000-00402000 r-xp 00001000 08:01 12 /srv/shop\n"

func shopCode() []parse.Mapping {
	return []parse.Mapping{{Start: 0x400000, End: 0x402000, Offset: 0x1000, Kind: parse.FileOffset, Executable: true, Object: "/srv/shop"}}
}

func inWords(size int, order binary.AppendByteOrder, period uint64, records ...uint64) (data []byte) {
	for _, word := range slices.Concat([]uint64{0, 3, 0, period, 0}, records, []uint64{0, 1, 0}) {
		if size == 4 {
			data = order.AppendUint32(data, uint32(word))
		} else {
			data = order.AppendUint64(data, word)
		}
	}
	return data
}

func readBinary(data []byte) (batches []*parse.Batch, err error) {
	all, err := parse.ReadBinaryProfile(bufio.NewReader(bytes.NewReader(data)), parse.Options{})
	if err != nil {
		return nil, err
	}
	return slices.Collect(all), nil
}

func assertBinary(t *testing.T, data []byte, want ...parse.Trace) {
	t.Helper()
	batches, err := readBinary(data)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, batches[0].Traces); diff != "" {
		t.Error(diff)
	}
}

func weighing(name, unit string, value uint64, isDefault bool) parse.Weight {
	return parse.Weight{Measure: parse.Measure{Name: name, Unit: unit}, Value: value, Default: isDefault}
}

func TestCPUProfileInEveryKindOfWord(t *testing.T) {
	for _, size := range []int{4, 8} {
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			data := inWords(size, order, 4000, 2, 2, 0x400010, 0x400020, 5, 2, 0x400010, 0x400020)
			assertBinary(t, append(data, "00300000-00301000 r--p 00000000 08:01 12 /srv/shop\n"+codeRow...), parse.Trace{
				Line: 1, Report: 1, Dialect: "gperftools-cpu", Mappings: shopCode(),
				Frames: []parse.Frame{
					{Address: 0x400010, HasAddress: true, Position: parse.Exact},
					{Address: 0x400020, HasAddress: true, Position: parse.ReturnAddress},
				},
				Profile: &parse.Profile{Count: 7, Weights: []parse.Weight{weighing("samples", "count", 7, true), weighing("cpu", "nanoseconds", 28e6, false)}},
			})
		}
	}
}

func TestThriftsBinaryProfileHasOnlyReturnAddresses(t *testing.T) {
	assertBinary(t, inWords(8, binary.LittleEndian, 0))
	assertBinary(t, inWords(8, binary.LittleEndian, 0, 9, 1, 0x400010), parse.Trace{
		Line: 1, Report: 1, Dialect: "thrift-binary",
		Frames:  []parse.Frame{{Address: 0x400010, HasAddress: true, Position: parse.ReturnAddress}},
		Profile: &parse.Profile{Count: 9, Weights: []parse.Weight{weighing("calls", "count", 9, true)}},
	})
}

func TestBinaryProfileComesInBoundedBatches(t *testing.T) {
	const stacks = 20_000
	var records []uint64
	for i := range uint64(stacks) {
		records = append(records, 1, 1, 0x400000+i)
	}
	batches, err := readBinary(inWords(8, binary.LittleEndian, 0, records...))
	count := 0
	for _, batch := range batches {
		count += len(batch.Traces)
	}
	if err != nil || len(batches) < 2 || count != stacks {
		t.Errorf("got %d traces in %d batches, and %v", count, len(batches), err)
	}
}

// protobufOf has one stack, of a named location and a bare one, with a sample for each value.
func protobufOf(t testing.TB, values ...int64) []byte {
	t.Helper()
	m := &profile.Mapping{ID: 1, Start: 0x400000, Limit: 0x402000, Offset: 0x1000, File: "/srv/shop", BuildID: "AB12"}
	tax, price := &profile.Function{ID: 1, Name: "tax", Filename: "tax.h"}, &profile.Function{ID: 2, SystemName: "price"}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "space", Unit: "bytes"}, {Type: "objects", Unit: "count"}},
		TimeNanos:  1_700_000_000e9, DurationNanos: 3e9,
		DefaultSampleType: "space", Mapping: []*profile.Mapping{m}, Function: []*profile.Function{tax, price},
		Location: []*profile.Location{
			{ID: 1, Mapping: m, Address: 0x400010, Line: []profile.Line{{Function: tax, Line: 7}, {Function: price}}},
			{ID: 2, Mapping: m, Address: 0x40001f},
		},
	}
	for _, value := range values {
		p.Sample = append(p.Sample, &profile.Sample{
			Location: p.Location, Value: []int64{value, 1},
			Label: map[string][]string{"till": {"east"}}, NumLabel: map[string][]int64{"bytes": {64}},
		})
	}
	var out bytes.Buffer
	if err := p.WriteUncompressed(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestProtobufKeepsNamesAndLabels(t *testing.T) {
	code := shopCode()
	code[0].BuildID = "ab12"
	assertBinary(t, protobufOf(t, 100, 28), parse.Trace{
		Line: 1, Report: 1, Dialect: "pprof", Mappings: code,
		Frames: []parse.Frame{
			{
				Address: 0x400010, HasAddress: true, Position: parse.Exact, Object: "/srv/shop", BuildID: "ab12",
				Locations: []parse.Location{{Function: "tax", File: "tax.h", Line: 7}, {Function: "price"}},
			},
			{Address: 0x40001f, HasAddress: true, Position: parse.Adjusted},
		},
		Profile: &parse.Profile{
			Span:  parse.Span{Start: 1_700_000_000e9, Duration: 3 * time.Second},
			Count: 128, Weights: []parse.Weight{weighing("space", "bytes", 128, true), weighing("objects", "count", 2, false)},
			Labels: []parse.Label{{Key: "till", Value: "east"}, {Key: "bytes", Value: "64", IsNumber: true, Number: 64}},
		},
	})
}

func TestPaddingOfAThreadcreateProfileIsNoFrame(t *testing.T) {
	zero := &profile.Location{ID: 1, Address: math.MaxUint64}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "threadcreate", Unit: "count"}}, Location: []*profile.Location{zero},
		Sample: []*profile.Sample{{Location: []*profile.Location{zero, zero}, Value: []int64{4}}},
	}
	var out bytes.Buffer
	if err := p.WriteUncompressed(&out); err != nil {
		t.Fatal(err)
	}
	assertBinary(t, out.Bytes(), parse.Trace{
		Line: 1, Report: 1, Dialect: "pprof", Frames: []parse.Frame{},
		Profile: &parse.Profile{Count: 4, Weights: []parse.Weight{weighing("threadcreate", "count", 4, true)}},
	})
}

func TestNegativeWeightsCountAsZero(t *testing.T) {
	batches, err := readBinary(protobufOf(t, 5, -9))
	if err != nil || batches[0].Traces[0].Profile.Count != 0 || len(batches[0].Notices) != 1 {
		t.Errorf("got %+v, and %v", batches, err)
	}
}

func TestDamagedBinaryProfiles(t *testing.T) {
	cpu, proto := string(inWords(8, binary.LittleEndian, 100, 1, 1, 0x400010)), string(protobufOf(t, 1))
	for name, test := range map[string]struct{ data, want string }{
		"in the first word": {cpu[:5], "cut short"},
		"in the magic":      {cpu[:23], "cut short"},
		"a wrong magic":     {strings.Repeat("x", 24) + cpu[24:], "its header"},
		"in the header":     {cpu[:30], "cut short"},
		"in a record":       {cpu[:60], "cut short"},
		"with no trailer":   {cpu[:64], "cut short"},
		"in the map":        {cpu + codeRow[:45], "cut short"},
		"two in one":        {cpu + cpu, "binary data follows"},
		"zeros":             {cpu[:64] + strings.Repeat("\x00", 99), "zeros"},
		"too deep":          {string(inWords(8, binary.LittleEndian, 100, 1, 1<<61)), "100000 frames"},
		"in a field":        {proto + "\x12\x7f\x08", "cut short"},
		"in a tag":          {proto + "\x12", "cut short"},
		"a huge field":      {proto + "\x12\xff\xff\xff\xff\x7f", "1 MiB"},
		"no such location":  {proto + "\x12\x06\x08\x63\x10\x01\x10\x01", "location"},
		"too few values":    {proto + "\x12\x04\x08\x01\x10\x01", "values"},
		"with no strings":   {proto[:12], "damaged"},
	} {
		if _, err := readBinary([]byte(test.data)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

// A silentPipe fails a test that would have waited for it.
type silentPipe struct{ t *testing.T }

func (p silentPipe) Read([]byte) (int, error) {
	p.t.Error("it waited for more")
	return 0, io.EOF
}

func TestTextIsNoBinaryProfileAndDoesNotWait(t *testing.T) {
	texts := []string{"\n", "\n\n", "H", "Hi", "Password: ", "2", "*\n", "Z\n\b\b", "\"\x04\ba b", "\n\x1b[1m", "x\b", "ready\x00"}
	texts = slices.AppendSeq(texts, strings.Lines(testenv.Read(t, testenv.Path("dialects/ordinary.txt"))))
	for _, text := range texts {
		for _, start := range []string{"", "\n"} {
			if parse.IsBinaryProfile(bufio.NewReader(io.MultiReader(strings.NewReader(start+text), silentPipe{t}))) {
				t.Errorf("%q is taken for a profile", start+text)
			}
		}
	}
}

func TestProtobufIsRecognisedInAnyOrder(t *testing.T) {
	for name, head := range map[string]string{
		"sample types first": "\x0a\x04\x08\x01\x10\x02",
		"the time first":     "\x48\xe6\xab\x8d\x18\x0a\x04\x08\x01\x10\x02",
		"strings first":      "\x32\x00" + strings.Repeat("\x32\x04main", 1000),
	} {
		trickle := io.MultiReader(strings.NewReader(head[:5]), iotest.OneByteReader(strings.NewReader(head[5:])))
		if !parse.IsBinaryProfile(bufio.NewReader(trickle)) {
			t.Errorf("%s: not recognised", name)
		}
	}
}

func FuzzBinaryProfile(f *testing.F) {
	f.Add(protobufOf(f, 1, 2))
	f.Add(append(inWords(4, binary.BigEndian, 100, 1, 1, 0x400010), codeRow...))
	f.Fuzz(func(t *testing.T, data []byte) {
		batches, _ := readBinary(data)
		for _, batch := range batches {
			for _, trace := range batch.Traces {
				defaults := slices.DeleteFunc(trace.Profile.Weights, func(w parse.Weight) bool { return !w.Default })
				if len(defaults) != 1 || defaults[0].Value != trace.Profile.Count {
					t.Errorf("the count is %d, and the default weights %v", trace.Profile.Count, defaults)
				}
			}
		}
	})
}
