package resolve

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
)

func newResolver(t *testing.T, options Options) *Resolver {
	t.Helper()
	options.Getenv = func(string) string { return "" }
	r, err := New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func only(batches ...*parse.Batch) iter.Seq2[*parse.Batch, error] {
	return func(yield func(*parse.Batch, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

func framesOf(t *testing.T, batches iter.Seq2[*Batch, error]) (frames []*Frame) {
	t.Helper()
	for f, err := range Frames(batches) {
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, f)
	}
	return frames
}

const (
	mangled = "_ZN4cart6recordEPii"
	// These are in testdata/dialects/bin/shop, as objdump -d shows them.
	afterCheckout = 0x4019ad
	start         = 0x4017c0
)

func shop() string { return testenv.Path("dialects/bin/shop") }

func callOfCheckout() *parse.Batch {
	return &parse.Batch{Traces: []parse.Trace{{Frames: []parse.Frame{{Object: shop(), Kind: parse.ELFAddress, Offset: afterCheckout}}}}}
}

func TestOneBatchInSeveralStyles(t *testing.T) {
	batch := func() *parse.Batch {
		return &parse.Batch{Traces: []parse.Trace{{Frames: []parse.Frame{
			{Kind: parse.NameOnly, Symbol: mangled},
			{Kind: parse.NameOnly, Locations: []parse.Location{{Function: mangled, File: "cart.cc", Line: 18}}},
		}}}}
	}
	r := newResolver(t, Options{})
	shared := batch()
	for _, test := range []struct {
		style Style
		want  string
	}{{Short, "cart::record"}, {Mangled, mangled}, {Readable, "cart::record(int*, int)"}} {
		var got []string
		for _, f := range framesOf(t, r.Resolve(only(nil, shared, nil), test.style)) {
			got = append(got, f.Known()[0].Function)
		}
		if !slices.Equal(got, []string{test.want, test.want}) {
			t.Errorf("got %q, want %q twice", got, test.want)
		}
	}
	if diff := cmp.Diff(batch(), shared); diff != "" {
		t.Errorf("the batch was changed (-before +after):\n%s", diff)
	}
}

func TestLookup(t *testing.T) {
	r := newResolver(t, Options{})
	addresses := []ELFAddress{afterCheckout - 1, 1, start + 2, afterCheckout - 1}
	lines := []int{testenv.Line(t, "shop/shop.cc", "apply_discount"), testenv.Line(t, "shop/shop.cc", "ring_up")}
	for range 2 { // the second time, answers are remembered
		got, err := r.Lookup(shop(), addresses, Short)
		if err != nil {
			t.Fatal(err)
		}
		chain := got[0].Locations
		if len(chain) != 2 || chain[0].Line != lines[0] || chain[1].Line != lines[1] || chain[1].Function != "shop::Till::ring_up" {
			t.Errorf("got %+v, want lines %v", chain, lines)
		}
		want := []Answer{
			{Problem: OutsideCode},
			{Locations: []parse.Location{{Function: "_start"}}, SymbolOffset: 2, HasSymbolOffset: true, Problem: NoDebugInfo},
			{Locations: chain},
		}
		if diff := cmp.Diff(want, got[1:]); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	if _, err := r.Lookup(testenv.Path("gone"), addresses, Short); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a missing file", err)
	}
}

func TestLookupInTheMiddleOfALog(t *testing.T) {
	r := newResolver(t, Options{})
	batches := func(yield func(*parse.Batch, error) bool) {
		for range 2 {
			yield(callOfCheckout(), nil)
			if _, err := r.Lookup(shop(), []ELFAddress{afterCheckout - 1}, Mangled); err != nil {
				t.Error(err)
			}
		}
	}
	var got []string
	for _, f := range framesOf(t, r.Resolve(batches, Short)) {
		got = append(got, f.Locations[1].Function)
	}
	if want := []string{"shop::Till::ring_up", "shop::Till::ring_up"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadYieldsAllTextBeforeAnError(t *testing.T) {
	const text = "starting\n./gone(+0x1234) [0x7f66d6811234]\nhalf a li"
	broken := errors.New("broken")
	var got []byte
	var last error
	for batch, err := range newResolver(t, Options{}).Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)), Short) {
		last = err
		if batch != nil {
			got = append(got, batch.Text...)
		}
	}
	if string(got) != text || !errors.Is(last, broken) {
		t.Errorf("got %q, and then %v", got, last)
	}
}

// A buggy image panics where a format's reader might.
type buggy struct{ image.Image }

func (buggy) DebugSection(string) section.Section { panic("index out of range") }

func (buggy) SymbolTables() []image.SymbolTable { panic("index out of range") }

func TestAPanicIsNotBlamedOnTheFile(t *testing.T) {
	bySymbol := callOfCheckout()
	bySymbol.Traces[0].Frames[0] = parse.Frame{Object: shop(), Kind: parse.SymbolRelative, Symbol: "main", HasSymbolOffset: true}
	for stage, batch := range map[string]*parse.Batch{"placing": bySymbol, "looking up": callOfCheckout()} {
		var told string
		r := newResolver(t, Options{Objects: []string{shop()}, Notice: func(message string) { told += message }})
		file := r.finder.Given()[0]
		file.Image = buggy{file.Image}
		problem := framesOf(t, r.Resolve(only(batch), Short))[0].Problem
		r.Complain()
		if problem != InternalError || !strings.Contains(told, "a bug in btfilt") || strings.Contains(told, "damaged") {
			t.Errorf("%s: the problem is %v, and the message %q", stage, problem, told)
		}
	}
}
