package space

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"btfilt/parse"
)

const base = 0x7f0000000000

func code(object string, start, end parse.Address) parse.Mapping {
	return parse.Mapping{Start: start, End: end, Kind: parse.FileOffset, Executable: true, Object: object}
}

func framesAt(addresses ...parse.Address) (frames []parse.Frame) {
	for _, a := range addresses {
		frames = append(frames, parse.Frame{Address: a, HasAddress: true})
	}
	return frames
}

func objectOf(m *parse.Mapping) string {
	if m == nil {
		return ""
	}
	return m.Object
}

func TestFindAndNamed(t *testing.T) {
	rows := Parse([]byte(`00400000-00401000 r-xp 00000000 08:01 12 /srv/shop (deleted)
00401000-00402000 r--p 00001000 08:01 12 /srv/shop (deleted)
00500000-00501000 rw-p 00000000 00:00 0 [heap]
`))
	s := New(rows)
	for a, want := range map[parse.Address]*parse.Mapping{0x3fffff: nil, 0x400fff: &rows[0], 0x401000: &rows[1], 0x402000: nil, 0x500000: &rows[2]} {
		if got := s.Find(a); got != want {
			t.Errorf("%#x is in %+v, want %+v", a, got, want)
		}
	}
	if s.Named("shop") != &rows[0] || s.Named("[heap]") != nil {
		t.Errorf("shop is %+v, and the heap %+v", s.Named("shop"), s.Named("[heap]"))
	}
}

func TestWhichNeighbourServesATrace(t *testing.T) {
	const traceAt = 1000
	const here, elsewhere, low = base, base + 0x100000, 0x400000
	for _, test := range []struct {
		name          string
		before, after parse.Address // where each map has its code
		distance      int64
		mapFollows    bool
		frames        []parse.Address
		want          string
	}{
		{"the one before", here, elsewhere, 1, false, []parse.Address{here}, "before"},
		{"the one after", elsewhere, here, 1, false, []parse.Address{here}, "after"},
		{"too far after", elsewhere, here, Reach + 1, false, []parse.Address{here}, ""},
		{"a tie", here, here, 1, false, []parse.Address{here}, "before"},
		{"a tie where maps come last", here, here, 1, true, []parse.Address{here}, "after"},
		{"junk below any code", low, elsewhere, 1, false, []parse.Address{low, 1}, "before"},
		{"another run of a fixed program", low, elsewhere, 1, false, []parse.Address{low, low + 1, here}, ""},
		{"one junk frame among four", low, elsewhere, 1, false, []parse.Address{low, low + 1, low + 2, here}, "before"},
		{"a library loaded since", here, low, 1, false, []parse.Address{here, here + 1, elsewhere}, "before"},
	} {
		var maps Neighbours
		maps.Add([]parse.Map{
			{Start: 0, Mappings: []parse.Mapping{code("before", test.before, test.before+0x1000)}},
			{Start: traceAt + test.distance, Mappings: []parse.Mapping{code("after", test.after, test.after+0x1000)}},
		})
		trace := parse.Trace{Frames: framesAt(test.frames...), MapFollows: test.mapFollows}
		trace.Frames[0].Site.Line = traceAt
		if got := objectOf(maps.For(&trace).Find(test.frames[0])); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestWhatWasMappedAtASample(t *testing.T) {
	const parent, sampled, sampledAt = 1, 2, 10
	mmap := func(pid int, at time.Duration, object string, start, end parse.Address) parse.Event {
		return parse.Event{Kind: parse.Mmap, PID: pid, Thread: pid, Time: at, Mapping: code(object, base+start, base+end)}
	}
	old := mmap(sampled, 1, "old", 0, 0x3000)
	fork := parse.Event{Kind: parse.Fork, PID: sampled, Thread: sampled, Parent: parent, Time: 5}
	for _, test := range []struct {
		name   string
		events []parse.Event
		want   string
		offset parse.Offset
	}{
		{"earlier", []parse.Event{old}, "old", 0},
		{"later", []parse.Event{old, mmap(sampled, 11, "new", 0, 0x3000)}, "old", 0},
		{"replaced", []parse.Event{old, mmap(sampled, 2, "new", 0, 0x3000)}, "new", 0},
		{"logged out of order", []parse.Event{mmap(sampled, 2, "new", 0, 0x3000), old}, "new", 0},
		{"cut in two", []parse.Event{old, mmap(sampled, 2, "new", 0x1000, 0x2000)}, "old", 0x2000},
		{"another process", []parse.Event{mmap(parent, 1, "old", 0, 0x3000)}, "", 0},
		{"inherited", []parse.Event{mmap(parent, 1, "old", 0, 0x3000), fork, mmap(parent, 6, "new", 0, 0x3000)}, "old", 0},
		{"dropped by exec", []parse.Event{old, {Kind: parse.Exec, PID: sampled, Thread: sampled, Time: 5}}, "", 0},
	} {
		var timeline Timeline
		last := timeline.Add(&parse.Batch{Events: test.events, Traces: []parse.Trace{{
			PID: sampled, Frames: framesAt(base + 0x2800), Profile: &parse.Profile{Sampled: true, Thread: sampled, Time: sampledAt},
		}}})
		if timeline.Settled(last) {
			t.Errorf("%s: the sample did not wait for late events", test.name)
		}
		timeline.Drain()
		got := New(timeline.Take().Mappings).Find(base + 0x2800)
		if objectOf(got) != test.want || got != nil && got.Offset != test.offset {
			t.Errorf("%s: got %+v, want %q from offset %#x", test.name, got, test.want, test.offset)
		}
	}
}

func libraries(count int) (mappings []parse.Mapping) {
	for i := range parse.Address(count) {
		mappings = append(mappings, code(fmt.Sprintf("/srv/libcart%d.so", i), base+i<<20, base+i<<20+0x80000))
	}
	return mappings
}

func TestNamedKnowsWindowsSpellings(t *testing.T) {
	const module = `C:\shop\Shop-Core.2.dll`
	s := New(append(libraries(3), code(module, 2*base, 2*base+0x1000)))
	for name, want := range map[string]string{"Shop_Core_2": module, "shop-core.2.DLL": module, "Shop-Core.2.exe": "", "LIBCART1.so": ""} {
		if got := objectOf(s.Named(name)); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func BenchmarkNamedInALargeMap(b *testing.B) {
	s := New(libraries(20_000))
	for b.Loop() {
		s.Named("libother.so")
	}
}

// recording maps some libraries, and then samples one file offset in each of objects.
func recording(mapped []parse.Mapping, offset parse.Address, objects ...string) *parse.Batch {
	batch := new(parse.Batch)
	for _, m := range mapped {
		batch.Events = append(batch.Events, parse.Event{Kind: parse.Mmap, PID: 1, Thread: 1, Mapping: m})
	}
	for i, object := range objects {
		frame := parse.Frame{Kind: parse.AbsoluteOrFileOffset, Address: offset, HasAddress: true, Object: object}
		batch.Traces = append(batch.Traces, parse.Trace{Line: 1 + i, PID: 1, Frames: []parse.Frame{frame}, Profile: &parse.Profile{Sampled: true}})
	}
	return batch
}

func TestWhichFilesAnOffsetMayBeIn(t *testing.T) {
	const offset = 0x11ba
	var timeline Timeline
	take := func() *Files {
		timeline.Drain()
		return timeline.Take().FilesOf(0)
	}
	timeline.Add(recording(libraries(5), offset, "libcart1.so", "", "", "libother.so"))
	named, unnamed, again, unmapped := take(), take(), take(), take()
	if got := named.Holding(offset); len(got) != 1 || got[0].Object != "/srv/libcart1.so" {
		t.Errorf("a frame that names its library may be in %+v", got)
	}
	if again != unnamed || unmapped != nil {
		t.Errorf("like frames have %p and %p, and one of an unmapped library %+v", unnamed, again, unmapped)
	}
	timeline.Add(recording(libraries(6), offset, ""))
	if before, after := len(unnamed.Holding(offset)), len(take().Holding(offset)); before != 5 || after != 6 {
		t.Errorf("it may be in %d libraries before a sixth is mapped, and in %d after", before, after)
	}
}

func BenchmarkSamplesAmongManyLibraries(b *testing.B) {
	batch := recording(libraries(800), 0x11ba, slices.Repeat([]string{"libcart1.so", ""}, 10_000)...)
	for b.Loop() {
		var timeline Timeline
		timeline.Add(batch)
		timeline.Drain()
	}
}
