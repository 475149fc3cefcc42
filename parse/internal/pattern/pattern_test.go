package pattern

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

const (
	frameExpr = `#(?<a>\d{1,7}) +0x(?<b>[0-9a-f]{1,16})  \((?<c>.+?)\+0x(?<d>[0-9a-f]{1,16})\)(?: \(BuildId: (?<e>\w+)\))?`
	frameLine = "    #12 0x7fd03e5bf14a  (/srv/app/lib/libstdc++.so.6+0x114a) (BuildId: 7ac376b5081faa84)"
)

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// canBeEmpty errs towards true.
func canBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar:
		return false
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || canBeEmpty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	default:
		return true
	}
}

// supported is false for what [MustCompile] refuses, and for loops over nothing,
// about which no two engines agree.
func supported(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpNoMatch, syntax.OpAnyCharNotNL, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpNoWordBoundary:
		return false
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if canBeEmpty(re.Sub[0]) {
			return false
		}
	case syntax.OpLiteral:
		return isASCII(string(re.Rune))
	default:
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !supported(sub) })
}

func FuzzMatch(f *testing.F) {
	f.Add(frameExpr, frameLine)
	f.Add(`(?:^|\s)(?<a>\S+)\((?<b>[^()]*)\)$`, "web: main.(*T).run(0x1)")
	f.Add(`\b(?<a>x{2,3}?)(?<b>x*)y`, "axxy xxxxy")
	f.Add(`(?i:fatal)(?: (?<a>\d+|[a-f]+),?)+?;`, "FaTal 12, abc 7;")
	f.Add(`^(?<a>.*?) +(?:(?<b>\d+)/)?(?<c>\d+):`, "my shop 12/13: x")
	f.Fuzz(func(t *testing.T, expr, text string) {
		tree, err := syntax.Parse(expr, syntax.Perl|syntax.DotNL)
		if err != nil || len(expr) > 200 || !isASCII(text) || !supported(tree) || canBeEmpty(tree) {
			t.Skip()
		}
		re, err := regexp.Compile("(?s)" + expr)
		if err != nil {
			t.Skip()
		}
		names := re.SubexpNames()
		want, indexes := make([]Span, len(names)), re.FindStringSubmatchIndex(text)
		for i, name := range names {
			if name != "" && slices.Index(names, name) != i {
				t.Skip()
			}
			if indexes != nil && (i == 0 || name != "") && indexes[2*i] >= 0 {
				want[i] = Span{int32(indexes[2*i]), int32(indexes[2*i+1])}
			}
		}

		m, got := matcher{text: []byte(text), budget: 100_000}, make([]Span, len(names))
		got[0], _ = m.search(MustCompile(expr, re.SubexpIndex), got)
		if diff := cmp.Diff(want, got); diff != "" && m.budget > 0 {
			t.Errorf("%#q on %q (-regexp +pattern):\n%s", expr, text, diff)
		}
	})
}

func TestBacktrackingIsBounded(t *testing.T) {
	for _, expr := range []string{`(?:a|aa)+b`, `.+.+.+.+b`, `.+?a.+?a.+?ab`} {
		if _, found := MustCompile(expr, nil).Match(bytes.Repeat([]byte("a"), 100_000), nil); found {
			t.Errorf("%#q matched text with no b", expr)
		}
	}
}

func FuzzHints(f *testing.F) {
	literals := []string{"+0x", ") [0x", "[0x", "Backtrace:", "aaa", "aaaab", "\x00\x03\x00\x00"}
	var hints Hints
	for n, literal := range literals {
		hints.Add(literal, 0, n*37)
		f.Add("some ordinary text before " + literal)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var got, want Set
		for n, literal := range literals {
			if strings.Contains(line, literal) {
				want.Add(n * 37)
			}
		}
		hints.Find([]byte(line), &got)
		if !slices.Equal(slices.Collect(got.All()), slices.Collect(want.All())) {
			t.Errorf("in %q found %v, want %v", line, slices.Collect(got.All()), slices.Collect(want.All()))
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	re, line := regexp.MustCompile(frameExpr), []byte(frameLine)
	b.Run("pattern", func(b *testing.B) {
		p, spans := MustCompile(frameExpr, re.SubexpIndex), make([]Span, re.NumSubexp()+1)
		for b.Loop() {
			clear(spans)
			p.Match(line, spans)
		}
	})
	b.Run("regexp", func(b *testing.B) {
		for b.Loop() {
			re.FindSubmatchIndex(line)
		}
	})
}
