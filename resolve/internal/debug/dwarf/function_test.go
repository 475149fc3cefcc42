package dwarf

import (
	std "debug/dwarf"
	"testing"
)

func TestInlineChains(t *testing.T) {
	outer := subprogram(named("outer")).covering(0x1000, 0x1100)
	next := subprogram(named("next")).covering(0x1100, 0x1200).as("next")
	method := subprogram(named("method")).covering(0x1200, 0x1300)
	toNext := refer(std.AttrSibling, "next")
	for _, test := range []struct {
		name    string
		entries []node
		want    answers
	}{
		{"a range holds its start and not its end", []node{outer, next},
			answers{0xfff: "", 0x1000: "outer a.c:7", 0x10ff: "outer a.c:7", 0x1100: "next a.c:7", 0x1200: "a.c:7"}},
		{"each caller gets the line of its call", []node{outer.holding(
			call("f", 20).covering(0x1010, 0x1030).holding(call("g", 30).covering(0x1018, 0x1020)),
			call("g", 21).covering(0x1030, 0x1040),
		)}, answers{
			0x1000: "outer a.c:7",
			0x1010: "f a.c:7 < outer a.c:20",
			0x1018: "g a.c:7 < f a.c:30 < outer a.c:20",
			0x1020: "f a.c:7 < outer a.c:20",
			0x1030: "g a.c:7 < outer a.c:21",
		}},
		{"a call has its own file and column", []node{outer.holding(die(std.TagInlinedSubroutine,
			refer(std.AttrAbstractOrigin, "f"), number(std.AttrCallFile, 2), number(std.AttrCallLine, 20), number(std.AttrCallColumn, 3),
		).covering(0x1000, 0x1010))}, answers{0x1000: "f a.c:7 < outer b.h:20:3"}},
		{"a call with no line", []node{outer.holding(call("f", 0).covering(0x1000, 0x1010))}, answers{0x1000: "f a.c:7 < outer"}},
		{"blocks are looked through", []node{outer.holding(die(std.TagLexDwarfBlock).holding(
			die(std.TagTryDwarfBlock).holding(die(std.TagCatchDwarfBlock).holding(call("f", 20).covering(0x1000, 0x1010))),
		))}, answers{0x1000: "f a.c:7 < outer a.c:20"}},
		{"a call cannot take another function's code", []node{outer.holding(call("f", 20).covering(0x10f0, 0x1110)), next},
			answers{0x10f0: "f a.c:7 < outer a.c:20", 0x1100: "next a.c:7"}},
		{"a nested function is no call", []node{outer.holding(method)}, answers{0x1000: "outer a.c:7", 0x1200: "method a.c:7"}},
		{"a function inside one that was leapt over", []node{outer.with(toNext).holding(method), next}, answers{0x1200: "method a.c:7"}},
		{"a function inside a type that was leapt over", []node{die(std.TagClassType, toNext).holding(method), next},
			answers{0x1100: "next a.c:7", 0x1200: "method a.c:7"}},
		{"the first of two folded functions", []node{outer, subprogram(named("twin")).covering(0x1000, 0x1100)},
			answers{0x1000: "outer a.c:7", 0x1800: "a.c:7"}},
		{"a discarded function and its calls", []node{
			subprogram(named("dead")).covering(0, 0x1800).holding(call("f", 20).covering(0x1000, 0x1010)), outer,
		}, answers{0x1000: "outer a.c:7", 0x1400: "a.c:7"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			abstract := []node{subprogram(named("f")).as("f"), subprogram(named("g")).as("g")}
			s := sectionsWith(root(languageC, append(abstract, test.entries...)...))
			check(t, open(s, liveCode(), otherFiles{}), test.want, "")
		})
	}
}
