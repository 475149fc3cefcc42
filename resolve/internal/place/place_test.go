package place

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// The addresses here are as objdump -d shows them for testdata/dialects/bin.
const (
	afterBacktrace = 0x4018c2 // in shop
	afterFatal     = 0x401932
	afterCheckout  = 0x4019ad
	afterRingUp    = 0x401975
	inRingUp       = 0x40199f // follows no call
	record         = 0x201749 // the start of a function in libcart.so
	afterRecord    = 0x20176e
	afterValidate  = 0x201792
	sigreturn      = 0x1296 // in libsignal.so

	bias = 0x7f0000000000
)

// placerFor finds objects in testdata/dialects/bin, some of which may be given.
func placerFor(t *testing.T, given ...string) *Placer {
	t.Helper()
	t.Chdir(testenv.Path("dialects/bin"))
	ignore := func(string) {}
	finder, err := locate.New(t.Context(), locate.Options{
		Given: given, Getenv: func(string) string { return "" }, Notice: ignore, Verbose: ignore, Progress: ignore,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(finder.Close)
	objects := NewObjects(finder)
	objects.Refresh(false)
	return NewPlacer(objects, func(path, message string) { t.Errorf("%s: %s", path, message) })
}

func linked(object string, offsets ...parse.Offset) (frames []parse.Frame) {
	for _, offset := range offsets {
		frames = append(frames, parse.Frame{Object: object, Kind: parse.ELFAddress, Offset: offset})
	}
	return frames
}

func bare(position parse.Position, addresses ...parse.Address) (frames []parse.Frame) {
	for _, a := range addresses {
		frames = append(frames, parse.Frame{Address: a, HasAddress: true, Position: position})
	}
	return frames
}

// A result is the address that is looked up, or the problem.
type result struct {
	at      source.Address
	problem Problem
}

func resultsOf(placements []Placement) (results []result) {
	for _, p := range placements {
		r := result{problem: p.Problem}
		if p.In != nil {
			r.at = p.Step.Back(p.Address)
		}
		results = append(results, r)
	}
	return results
}

func at(addresses ...source.Address) (results []result) {
	for _, a := range addresses {
		results = append(results, result{at: a})
	}
	return results
}

func failed(problem Problem, count int) []result {
	return slices.Repeat([]result{{problem: problem}}, count)
}

func TestPlace(t *testing.T) {
	checkout := parse.Frame{
		Object: "libcart.so", Kind: parse.SymbolRelative, Address: bias + afterValidate, HasAddress: true,
		Symbol: "_ZN4cart8checkoutEiPFvPKcE", SymbolOffset: 9, HasSymbolOffset: true,
	}
	moved := checkout
	moved.Address += 0x10
	otherID := linked("shop", afterFatal)
	otherID[0].BuildID = "0123456789abcdef"
	maps := space.New([]parse.Mapping{
		{Start: bias, End: bias + 0x1000, Kind: parse.FileOffset, Executable: true, Object: "libcart.so"},
		{Start: bias + 0x1000, End: bias + 0x2000, Executable: true},
	})
	for _, test := range []struct {
		name   string
		given  []string
		maps   *space.Space
		frames []parse.Frame
		want   []result
	}{
		{name: "a return address steps back", frames: linked("shop", afterFatal), want: at(afterFatal - 1)},
		{name: "one that follows no call is exact", frames: linked("shop", inRingUp, afterRingUp), want: at(inRingUp, afterRingUp-1)},
		{
			name:   "the frame after a trampoline is exact",
			frames: slices.Concat(linked("libsignal.so", sigreturn), linked("shop", afterCheckout, afterRingUp)),
			want:   at(sigreturn, afterCheckout, afterRingUp-1),
		},
		{
			name: "a symbol shows the load address for the rest", frames: append(bare(parse.ReturnAddress, bias+afterRecord), checkout),
			want: at(afterRecord-1, afterValidate-1),
		},
		{name: "a symbol at another offset into its page", frames: []parse.Frame{moved}, want: failed(WrongBinary, 1)},
		{name: "three misses", frames: linked("shop", afterFatal+1, afterCheckout+1, afterRingUp+1), want: failed(WrongBinary, 3)},
		{name: "another build ID", frames: otherID, want: failed(WrongBinary, 1)},
		{name: "no such file", frames: linked("gone", afterFatal), want: failed(NoObject, 1)},
		{name: "in data", frames: linked("shop", 0x403c28), want: failed(OutsideCode, 1)},
		{name: "junk", frames: bare(parse.ReturnAddress, 1), want: failed(OutsideCode, 1)},
		{name: "nothing to go by", frames: bare(parse.ReturnAddress, bias+afterRecord), want: failed(UnknownLoadAddress, 1)},
		{name: "by a map", maps: maps, frames: bare(parse.ReturnAddress, bias+0x792), want: at(afterValidate - 1)},
		{name: "generated code", maps: maps, frames: bare(parse.ReturnAddress, bias+0x1792), want: failed(NoObject, 1)},
		{
			name: "two unexplained addresses stay", given: []string{"shop"}, frames: bare(parse.UnknownPosition, afterBacktrace, afterFatal),
			want: at(afterBacktrace, afterFatal),
		},
		{
			name: "three after calls step back", given: []string{"shop"}, frames: bare(parse.UnknownPosition, afterBacktrace, afterFatal, afterRingUp),
			want: at(afterBacktrace-1, afterFatal-1, afterRingUp-1),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			placements := placerFor(t, test.given...).Place(&parse.Trace{Frames: test.frames}, Surroundings{Map: test.maps})
			if got := resultsOf(placements); !slices.Equal(got, test.want) {
				t.Errorf("got %x, want %x", got, test.want)
			}
		})
	}
}

func TestALoadAddressLastsForOneReport(t *testing.T) {
	p := placerFor(t)
	both := parse.Frame{Object: "libcart.so", Kind: parse.ELFAddress, Offset: afterValidate, Address: bias + afterValidate, HasAddress: true}
	p.Place(&parse.Trace{Report: 1, Frames: []parse.Frame{both}}, Surroundings{})
	for i, want := range [][]result{at(afterRecord - 1), failed(UnknownLoadAddress, 1)} {
		trace := parse.Trace{Report: 1 + i, Frames: bare(parse.ReturnAddress, bias+afterRecord)}
		if got := resultsOf(p.Place(&trace, Surroundings{})); !slices.Equal(got, want) {
			t.Errorf("report %d: got %x, want %x", trace.Report, got, want)
		}
	}
}

func TestClassify(t *testing.T) {
	const debugOnly = "../../objects/built/debuglink/app.debug"
	for _, test := range []struct {
		name, file string
		logged     parse.Frame
		at         source.Address
		want       outcome
	}{
		{"after a call", "shop", parse.Frame{}, afterRingUp, hit},
		{"stepped into a call", "shop", parse.Frame{Position: parse.Adjusted}, afterRingUp - 1, hit},
		{"said to be stepped", "shop", parse.Frame{Position: parse.Adjusted}, afterRingUp, miss},
		{"after no call", "shop", parse.Frame{}, inRingUp + 2, miss},
		{"exact", "shop", parse.Frame{Position: parse.Exact}, inRingUp, noCallExpected},
		{"doubtful", "shop", parse.Frame{Doubtful: true}, inRingUp, noCallExpected},
		{"an entry", "libcart.so", parse.Frame{}, record, stub},
		{"a trampoline", "libsignal.so", parse.Frame{}, sigreturn, signalled},
		{"no code", debugOnly, parse.Frame{}, 0x358, unreadable},
		{"no code, and out of range", debugOnly, parse.Frame{}, 0x9000, miss},
	} {
		p := placerFor(t, test.file)
		p.start(&parse.Trace{Frames: []parse.Frame{test.logged}}, nil)
		if got := p.classify(p.objects.given[0], trial{frame: &p.frames[0], at: test.at}); got != test.want {
			t.Errorf("%s: got outcome %d, want %d", test.name, got, test.want)
		}
	}
}

func TestThresholds(t *testing.T) {
	for _, test := range []struct {
		fit               fit
		confirms, refutes bool
	}{
		{fit{}, false, false},
		{fit{hits: 1}, true, false},
		{fit{hits: 1, misses: 2}, true, false},
		{fit{hits: 1, misses: 2, firm: 1}, false, true},
		{fit{misses: 1, firm: 1}, false, false},
		{fit{hits: 2, misses: 3}, false, true},
		{fit{hits: 3, misses: 3, firm: 3}, false, false},
		{fit{hits: 9, contradiction: &parse.Frame{}}, false, true},
	} {
		if test.fit.confirms() != test.confirms || test.fit.refutes() != test.refutes {
			t.Errorf("%+v confirms: %v, refutes: %v", test.fit, test.fit.confirms(), test.fit.refutes())
		}
	}
}

func TestThisMachinesLibraryNeedsOneFrameThatFits(t *testing.T) {
	library := filepath.Join(t.TempDir(), "libc.so.6")
	code, err := os.ReadFile(testenv.Path("dialects/bin/shop"))
	if err == nil {
		err = os.WriteFile(library, code, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		offsets []parse.Offset
		want    []result
	}{
		{[]parse.Offset{inRingUp}, failed(WrongBinary, 1)},
		{[]parse.Offset{inRingUp, afterRingUp}, at(inRingUp, afterRingUp-1)},
	} {
		trace := parse.Trace{Frames: slices.Concat(linked("gone", 0x1234), linked(library, test.offsets...))}
		got := resultsOf(placerFor(t).Place(&trace, Surroundings{}))[1:]
		if !slices.Equal(got, test.want) {
			t.Errorf("%x: got %+v, want %+v", test.offsets, got, test.want)
		}
	}
}

func TestBareAddressesUnderAHeadingAreOneStack(t *testing.T) {
	frames := bare(parse.UnknownPosition, afterBacktrace, bias+0x50, afterFatal, afterCheckout, afterRingUp)
	for crash, want := range map[string]source.Address{"assertion": afterBacktrace - 1, "": afterBacktrace} {
		trace := parse.Trace{Crash: crash, Frames: frames}
		if got := resultsOf(placerFor(t, "shop").Place(&trace, Surroundings{}))[0]; got.at != want {
			t.Errorf("under %q: got %+v, want %#x", crash, got, want)
		}
	}
}
