package triage

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

// A logOf is the traces of one log.
type logOf []*resolve.Trace

type wholeGroup = Group[*Crash]

func newTestCollector(known *Known) *Collector[*Crash] {
	return NewCollector(NewSigner(nil), known, func(c *Crash) *Crash { return c })
}

// feed gives a log a batch for each trace, and then one of its tests. A trace
// with no line is on the next.
func feed(c *Collector[*Crash], name string, log logOf, tests ...parse.Test) {
	c.Begin(name)
	for i, t := range log {
		t.Logged.Line = cmp.Or(t.Logged.Line, i+1)
		c.Add(&resolve.Batch{Traces: []resolve.Trace{*t}})
	}
	c.Add(&resolve.Batch{Tests: tests})
}

// collect groups logs, which it names log1, log2 and so on.
func collect(logs ...logOf) []*wholeGroup {
	c := newTestCollector(nil)
	for i, log := range logs {
		feed(c, fmt.Sprint("log", i+1), log)
	}
	return c.Groups()
}

func crashIn(report int, calls ...string) *resolve.Trace {
	return traceOf(parse.Trace{Report: report, Title: "fault"}, stack(calls...)...)
}

// excerptIn and bystanderIn return traces of report 1.
func excerptIn(call string) *resolve.Trace {
	return traceOf(parse.Trace{Report: 1, Excerpt: true}, stack(call)...)
}

func bystanderIn(call string) *resolve.Trace {
	return traceOf(parse.Trace{Report: 1, Bystander: true}, stack(call)...)
}

func describe(groups []*wholeGroup) (lines []string) {
	for _, g := range groups {
		words := []string{fmt.Sprintf("%dx %s", g.Count, g.Signature)}
		for _, s := range g.Sightings {
			words = append(words, fmt.Sprintf("%s:%d", s.Log, s.Line))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestGrouping(t *testing.T) {
	for _, c := range []struct {
		name string
		logs []logOf
		want []string
	}{
		{"a profile is no crash", []logOf{{{Logged: &parse.Trace{Report: 1}, Frames: stack("a")}}}, nil},
		{
			"most frequent first, then as seen",
			[]logOf{{crashIn(1, "z"), crashIn(2, "b@b.cc:1")}, {crashIn(1, "a"), crashIn(2, "b@b.cc:9")}},
			[]string{"2x SIGSEGV: b log1:2 log2:2", "1x SIGSEGV: z log1:1", "1x SIGSEGV: a log2:1"},
		},
		{
			"a report counts once, by its first stack",
			[]logOf{{crashIn(1, "a"), crashIn(2, "b"), crashIn(1, "freed")}},
			[]string{"1x SIGSEGV: a log1:1", "1x SIGSEGV: b log1:2"},
		},
		{"a stack outweighs an excerpt", []logOf{{excerptIn("quoted"), crashIn(1, "a")}}, []string{"1x SIGSEGV: a log1:2"}},
		{
			"an excerpt outweighs another thread",
			[]logOf{{bystanderIn("idle"), excerptIn("quoted"), bystanderIn("busy")}},
			[]string{"1x SIGSEGV: quoted log1:2"},
		},
		{
			"the first other thread outweighs a heading",
			[]logOf{{crashIn(1), bystanderIn("idle"), bystanderIn("busy")}},
			[]string{"1x SIGSEGV: idle log1:2"},
		},
		{"a report ends with its log", []logOf{{crashIn(1)}, {crashIn(1, "a")}}, []string{"1x SIGSEGV: fault log1:1", "1x SIGSEGV: a log2:1"}},
		{
			"a report that is counted late keeps its place",
			[]logOf{{excerptIn("a"), crashIn(2, "a")}},
			[]string{"2x SIGSEGV: a log1:1 log1:2"},
		},
	} {
		assertEqual(t, c.name, describe(collect(c.logs...)), c.want)
	}
}

func TestGroupCountsAllAndListsFive(t *testing.T) {
	var log logOf
	for report := range 3000 { // more than can be open at once
		log = append(log, crashIn(report+1))
	}
	assertEqual(t, "groups", describe(collect(log)), []string{"3000x SIGSEGV: fault log1:1 log1:2 log1:3 log1:4 log1:5"})
}

func TestGroupStack(t *testing.T) {
	type shown struct {
		Files     []string
		Own       int
		Stackless bool
	}
	origin := parse.Trace{Origin: parse.Location{File: "crates/cart/src/lib.rs", Line: 7}}
	for _, c := range []struct {
		name  string
		trace *resolve.Trace
		want  shown
	}{
		{
			"own code is past machinery and installed headers",
			crashIn(1, "memcpy@m.c:1", "fmt::copy@/usr/include/fmt/core.h:2", "a@a.cc:3"),
			shown{[]string{"m.c", "/usr/include/fmt/core.h", "a.cc"}, 2, false},
		},
		{"no own code", crashIn(1, "memcpy@m.c:1"), shown{[]string{"m.c"}, -1, false}},
		{"only a heading", crashIn(1), shown{nil, -1, true}},
		{"only an excerpt", excerptIn("a@a.cc:3"), shown{[]string{"a.cc"}, 0, true}},
		{"the heading's place stands in for a stack", traceOf(origin), shown{[]string{"crates/cart/src/lib.rs"}, 0, true}},
		{
			"Cargo's paths gain their crate's folder",
			traceOf(origin, stack("a@./src/lib.rs:7", "b@./tests/add.rs:2", "c@/src/c.rs:1")...),
			shown{[]string{"crates/cart/src/lib.rs", "crates/cart/tests/add.rs", "/src/c.rs"}, 0, false},
		},
		{"but not if no frame is the heading's", traceOf(origin, stack("a@./src/lib.rs:8")...), shown{[]string{"./src/lib.rs"}, 0, false}},
	} {
		group := collect(logOf{c.trace})[0].Sample
		got := shown{Own: group.Own, Stackless: group.Stackless}
		for _, step := range group.Stack {
			got.Files = append(got.Files, step.File)
		}
		assertEqual(t, c.name, got, c.want)
	}
}

// placed returns a crash with no stack, as the signer would place it.
func placed(signature string, line int) *Crash {
	trace := traceOf(parse.Trace{Line: 100 - line, Origin: parse.Location{File: "lib.rs", Line: line}})
	return &Crash{Trace: trace, signature: signature, place: fmt.Sprint("lib.rs:", line)}
}

func TestCrashesWithAPlaceGroupByIt(t *testing.T) {
	known := NewKnown(NewSigner(nil))
	known.Add("no price for tea", crashIn(1, "a"), nil)
	c := newTestCollector(known)
	for _, crash := range []*Crash{placed("unwrap", 9), placed("unwrap", 3), placed("no price for ale", 5), placed("no price for tea", 5)} {
		c.count(crash)
	}
	var got []string
	for _, g := range c.Groups() {
		got = append(got, fmt.Sprintf("%dx %s at %s #%d new=%v", g.Count, g.Signature, g.place, g.Ordinal, g.New))
	}
	assertEqual(t, "groups", got, []string{
		"2x no price for ale at lib.rs:5 #1 new=true", "1x unwrap at lib.rs:9 #2 new=true", "1x unwrap at lib.rs:3 #1 new=true",
	})
}
