package format_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
)

// entry makes a trace from frames, innermost first. A frame is calls joined by "<", each "function file:line".
func entry(p parse.Profile, types string, frames ...string) resolve.Trace {
	t := resolve.Trace{Logged: &parse.Trace{Profile: &p}}
	if types != "" {
		t.Types, p.Types = []string{types}, []string{types}
	}
	for i, text := range frames {
		frame := resolve.Frame{Logged: &parse.Frame{}, Object: "/srv/shop", BuildID: "7ac3", ELFAddress: resolve.ELFAddress(0x1000 + 16*i), HasELFAddress: true}
		for call := range strings.SplitSeq(text, " < ") {
			var at parse.Location
			_, _ = fmt.Sscan(call, &at.Function, &at.File, &at.Line)
			if file, line, found := strings.Cut(at.File, ":"); found {
				at.File = file
				_, _ = fmt.Sscan(line, &at.Line)
			}
			frame.Locations = append(frame.Locations, at)
		}
		t.Frames = append(t.Frames, frame)
	}
	return t
}

// weighed returns a format's output, and after it its notices or its error.
func weighed(newWriter func(io.Writer, format.Options) format.Writer, weight string, traces ...resolve.Trace) string {
	var out, said bytes.Buffer
	w := newWriter(&out, format.Options{Weight: weight, Notice: func(message string) { fmt.Fprintln(&said, "notice:", message) }})
	w.Begin("")
	err := w.Write(&resolve.Batch{Traces: traces})
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		fmt.Fprintln(&said, "error:", err)
	}
	return out.String() + said.String()
}

func sample(event string, period uint64, function string) resolve.Trace {
	return entry(parse.Profile{Count: 1, Event: event, Period: period, Sampled: true, Thread: 7}, "", function+" a.cc:3", "main a.cc:9")
}

func weighedAs(w parse.Weight, frames ...string) resolve.Trace {
	return entry(parse.Profile{Count: w.Value, Weights: []parse.Weight{w}}, "", frames...)
}

// ofLogs gives a writer each trace as a log of its own, named "a", "b" and so on.
func ofLogs(t *testing.T, w format.Writer, traces ...resolve.Trace) {
	t.Helper()
	for i := range traces {
		w.Begin(string(rune('a' + i)))
		if err := w.Write(&resolve.Batch{Traces: traces[i : i+1]}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestALogThatLacksTheWeightIsNamed(t *testing.T) {
	var said string
	w := format.Folded(io.Discard, format.Options{Weight: "cycles", Notice: func(message string) { said += message }})
	ofLogs(t, w, sample("cycles", 9, "hot"), weighedAs(parse.Weight{Measure: parse.Measure{Name: "cpu"}, Value: 5, Default: true}, "spin b.cc:1"))
	assertEqual(t, "notice", said, "b is left out: its weights (cpu) cannot be added to cycles")
}

func TestPprofKeepsTimesAndNumbers(t *testing.T) {
	taken := func(start int64) resolve.Trace {
		labels := []parse.Label{{Key: "size", Value: "64 bytes", IsNumber: true, Number: 64, Unit: "bytes"}}
		return entry(parse.Profile{Count: 1, Labels: labels, Span: parse.Span{Start: start, Duration: 30}}, "", "main a.cc:9")
	}
	var out bytes.Buffer
	ofLogs(t, format.Pprof(&out, format.Options{}), taken(2000), taken(1000))
	p, err := profile.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	s := p.Sample[0]
	assertEqual(t, "profile", fmt.Sprint(p.TimeNanos, p.DurationNanos, s.Label, s.NumLabel, s.NumUnit), "1000 60 map[] map[size:[64]] map[size:[bytes]]")
}

func TestWhatProfilesShow(t *testing.T) {
	labelled := entry(parse.Profile{Count: 1, Labels: []parse.Label{{Key: "till", Value: "east"}}}, "", "main a.cc:9", "_start")
	missed := entry(parse.Profile{Count: 1}, "", "main a.cc:9")
	missed.Frames = append([]resolve.Frame{{Logged: &parse.Frame{Symbol: "[Missed Kernel Stack]"}}}, missed.Frames...)
	svg := weighed(format.FlameGraph, "", labelled)
	for _, c := range []struct{ output, want string }{
		{weighed(format.JSON, "", labelled), `"labels":{"till":["east"]}`},
		{weighed(format.Summary, "", missed), "that it calls:\n  100.0%  1  main at a.cc:9\n"},
		{svg, "<title>_start\n1 sample, 100.0%, system"},
		{weighed(format.FlameGraph, "", entry(parse.Profile{Count: 1}, "Wire", "main a.cc:9")), ">Thrift type<"},
	} {
		if !strings.Contains(c.output, c.want) {
			t.Errorf("no %q in:\n%s", c.want, c.output)
		}
	}
	if strings.Contains(svg, ">Thrift type<") {
		t.Error("the legend has Thrift's types, and the graph has none")
	}
}

func TestWeights(t *testing.T) {
	faults := []resolve.Trace{sample("page-faults:u", 1, "drip"), sample("page-faults:u", 1, "drip"), sample("page-faults:u", 98, "burst")}
	mixed := append([]resolve.Trace{sample("cpu-clock", 500, "hot"), sample("cpu-clock", 500, "drip")}, faults...)
	heap := []resolve.Trace{entry(parse.Profile{Weights: []parse.Weight{
		{Measure: parse.Measure{Name: "alloc_space", Unit: "bytes"}, Value: 64},
		{Measure: parse.Measure{Name: "inuse_space", Unit: "bytes"}, Value: 16, Default: true},
	}}, "", "main a.cc:9")}
	cpu := weighedAs(parse.Weight{Measure: parse.Measure{Name: "samples", Unit: "count"}, Value: 5, Default: true}, "spin b.cc:1")
	unrecorded := weighedAs(parse.Weight{Measure: parse.Measure{Name: "@b"}, Advice: "it is no count"}, "spin b.cc:1")
	for name, c := range map[string]struct {
		traces       []resolve.Trace
		weight, want string
	}{
		"uneven periods": {faults, "", "main;burst 1\nmain;drip 2\nnotice: samples are counted, but their periods are uneven: " +
			"burst has 33% of the samples and 98% of the events; to weigh those, use --weight page-faults:u\n"},
		"samples, as asked":  {faults, "samples", "main;burst 1\nmain;drip 2\n"},
		"without a modifier": {mixed, "page-faults", "main;burst 98\nmain;drip 2\n"},
		"two events": {mixed, "", "main;drip 1\nmain;hot 1\n" +
			"notice: weighing by cpu-clock, and not by page-faults:u, which cannot be added to it; choose with --weight\n"},
		"samples of two profilers": {[]resolve.Trace{mixed[0], cpu}, "samples", "spin 5\n" +
			"notice: weighing by samples, and not by cpu-clock, which cannot be added to it; for that, use --weight cpu-clock\n"},
		"an empty stack":            {[]resolve.Trace{entry(parse.Profile{Count: 3}, ""), cpu}, "", "[unknown] 3\nspin 5\n"},
		"nothing recorded":          {[]resolve.Trace{unrecorded}, "@b", "notice: no stack has any @b: it is no count\n"},
		"nothing recorded, unasked": {[]resolve.Trace{unrecorded}, "", "notice: no stack has any @b: it is no count\n"},
		"the profile's own":         {heap, "", "main 16\n"},
		"another type":              {heap, "alloc_space", "main 64\n"},
		"no such type":              {heap, "cpu", "error: --weight cpu: the input has no such weight, only alloc_space, inuse_space\n"},
	} {
		assertEqual(t, name, weighed(format.Folded, c.weight, c.traces...), c.want)
	}
}

func TestSummaryOfThriftNamesTheUsersLines(t *testing.T) {
	const wrapper = "apache::thrift::protocol::TProtocol::writeI32 /usr/include/thrift/protocol/TProtocol.h:470"
	assertEqual(t, "summary", weighed(format.Summary, "",
		entry(parse.Profile{Count: 1200}, "shop::Wire", wrapper+" < shop::Order::write gen-cpp/shop_types.cpp:80", "send_order till.cc:12", "main till.cc:40"),
		entry(parse.Profile{Count: 300}, "shop::Wire", wrapper+" < ping till.cc:20", "main till.cc:41"),
		entry(parse.Profile{Count: 500}, "shop::Socket", "flush till.cc:30", "main till.cc:42"),
	), `A profile of 2,000 calls, in 3 stacks.

1. shop::Wire: 1,500 calls, 75.0%
    60.0%  1,200  send_order at till.cc:12, through shop::Order::write
    15.0%    300  ping at till.cc:20

2. shop::Socket: 500 calls, 25.0%
    25.0%  500  flush at till.cc:30
`)
}

func TestSummaryOfARecording(t *testing.T) {
	clock := func(period uint64, frames ...string) resolve.Trace {
		return entry(parse.Profile{Count: 1, Event: "cpu-clock", Period: period}, "", frames...)
	}
	assertEqual(t, "summary", weighed(format.Summary, "",
		clock(3e9, "memcpy string.c:1", "load a.cc:3", "main a.cc:9"),
		clock(1e9, "walk a.cc:5", "walk a.cc:6", "main a.cc:10"),
	), `A profile of 4.00 s of cpu-clock, in 2 stacks. --weight also takes samples.

Your own lines, each with the library code that it calls:
   75.0%  3.00 s  load at a.cc:3
   25.0%  1.00 s  walk at a.cc:5

Functions, each by itself:
   75.0%  3.00 s  memcpy
   25.0%  1.00 s  walk

Your own functions, each with all that it calls:
  100.0%  4.00 s  main
   75.0%  3.00 s  load
   25.0%  1.00 s  walk
`)
}

func TestPprofHasAllThatPprofNeeds(t *testing.T) {
	perf := entry(parse.Profile{Count: 1, Event: "cycles", Period: 40, Sampled: true, Thread: 7}, "", "tax a.cc:3 < price a.cc:6", "main a.cc:9")
	thrift := entry(parse.Profile{Count: 5}, "shop::Wire\xff", "main a.cc:9")
	var got []string
	for _, traces := range [][]resolve.Trace{{perf, perf}, {thrift}} {
		p, err := profile.Parse(strings.NewReader(weighed(format.Pprof, "", traces...)))
		if err != nil {
			t.Fatal(err)
		}
		s := p.Sample[0]
		text := fmt.Append(nil, len(p.Sample), " ", p.DefaultSampleType, s.Value, s.Label, s.Location[0].Mapping.File, " ", s.Location[0].Mapping.BuildID)
		for _, line := range s.Location[0].Line {
			text = fmt.Appendf(text, " %s@%s:%d", line.Function.Name, line.Function.Filename, line.Line)
		}
		got = append(got, string(text))
	}
	assertEqual(t, "profiles", strings.Join(got, "\n"), `1 cycles[2 80] map[thread:[7]]/srv/shop 7ac3 tax@a.cc:3 price@a.cc:6
1 calls[5] map[type:[shop::Wire\xff]]/srv/shop 7ac3 main@a.cc:9`)
}
