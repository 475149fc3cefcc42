package unwrap

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// readAll gives each line of a log to a reader for which a frame is whatever has "0x".
func readAll(log string, deliver func(*Line, Source)) {
	hasNumber := func(text []byte) bool { return contains(text, "0x") }
	r := &Reader{
		Interesting: hasNumber,
		HasNumber:   hasNumber,
		Classify:    func(text []byte) (known, frame bool) { return hasNumber(text), hasNumber(text) },
		Ours:        func(text []byte) bool { return hasPrefix(text, "    -> ") },
		Prefix: func(text []byte) (length int, speaker []byte) {
			name, _, found := bytes.Cut(text, []byte(" | "))
			if !found {
				return 0, nil
			}
			return len(name) + len(" | "), name
		},
	}
	r.Deliver = func(l *Line) bool {
		deliver(l, r.Source)
		return hasNumber(l.Text)
	}
	var source Source
	for line := range strings.Lines(log) {
		source.Number++
		r.Read([]byte(strings.TrimSuffix(line, "\n")), LF, source)
		source.Offset += int64(len(line))
	}
	r.Close(source.Offset)
}

// linesOf spells a tag in braces, and puts a speaker before its line.
func linesOf(log string) (lines []string) {
	readAll(log, func(l *Line, source Source) {
		text := string(l.Text)
		switch {
		case l.Kind == Tag && l.Attributes != nil:
			text = fmt.Sprintf("{%s %q}", text, l.Attributes)
		case l.Kind == Tag:
			text = "{" + text + "}"
		}
		if source.Speaker != nil {
			text = string(source.Speaker) + ": " + text
		}
		lines = append(lines, text)
	})
	return lines
}

const stamp = "2026-03-04T05:06:07.1Z "

func docker(stream, text string) string {
	return fmt.Sprintf(`{"log":%q,"stream":%q,"time":"now"}`+"\n", text, stream)
}

func goTest(pkg, text string) string {
	return fmt.Sprintf(`{"Action":"output","Package":%q,"Output":%q}`+"\n", pkg, text)
}

type example struct {
	name, log string
	want      []string
}

func xmlExamples() []example {
	return []example{
		{"two elements on a line", `<system-err>a &lt; b</system-err><system-err>c&#10;d</system-err>`, []string{
			"{system-err}", "a < b", "{/system-err}", "{system-err}", "c", "d", "{/system-err}",
		}},
		{"tags", "<testcase name='a&amp;b'>\n\t<failure/>\n</testcase>", []string{`{testcase map["name":"a&b"]}`, "{failure}", "{/failure}", "{/testcase}"}},
		{"a tag over lines", "<failure message=\"a&#10;b\nc\"\n type=\"t\"\n/>", []string{`{failure map["message":"a\nb\nc" "type":"t"]}`, "a", "b", "c", "{/failure}"}},
		{"a test's name is no line", `<testsuite name="0x12"></testsuite>`, []string{`{testsuite map["name":"0x12"]}`, "{/testsuite}"}},
		{"CDATA", "<system-err><![CDATA[a &lt; <b>\n\nc]]]]><![CDATA[>d]]></system-err>", []string{"{system-err}", "a &lt; <b>", "", "c]]>d", "{/system-err}"}},
		{"entities are read once", "<system-err>&amp;lt;</system-err>", []string{"{system-err}", "&lt;", "{/system-err}"}},
		{"a comment", "<?xml version='1.0'?>\n<!DOCTYPE a [\n<!ELEMENT a ANY>\n]>\n<!-- <b>\nc --><a>d</a>", []string{" <b>", "c ", "d"}},
		{"in a log", "a\n<testsuite>\nb &gt; c\n</testsuite>\n<unknown> d", []string{"a", "{testsuite}", "b > c", "{/testsuite}", "<unknown> d"}},
		{"cut short in text", "<system-err>a\nvector<int> b\n<c> d", []string{"{system-err}", "a", "vector<int> b", "<c> d"}},
		{"cut short in a tag", "<testcase name='a'\nAborted", []string{`{testcase map["name":"a"]}`, "Aborted"}},
		{"cut short in a value", "<error message='a&#10;b", []string{`{error map["message":"a\nb\n"]}`, "a", "b"}},
		{"never escaped", "<system-out>f(int&)\na < b</system-out><failure/>", []string{"{system-out}", "f(int&)", "a < b", "{/system-out}", "{failure}", "{/failure}"}},
		{"behind prefixes", "a | <testcase\nb | <c>\na |  name='d'>e\n", []string{"b | <c>", `a: {testcase map["name":"d"]}`, "a: e"}},
		{"no XML", "<unknown>\n<error>\n<error reading variable>\nf<testcase>()\n<info> a", []string{"<unknown>", "<error>", "<error reading variable>", "f<testcase>()", "<info> a"}},
	}
}

func jsonExamples() []example {
	return []example{
		{"last record", `{"log":"a"}]`, []string{"a"}},
		{"leading comma", `, "a" ], "msg": "b" }`, []string{"a", "b"}},
		{"byte-order mark and NaN", byteOrderMark + `[{"loss":-Infinity,"n":NaN,"msg":"a"}]`, []string{"a"}},
		{"cut short in an escape", `{"msg":"a\nb\u00`, []string{"a", "b"}},
		{"cut short in a word", `{"msg":"a","ok":tr`, []string{"a"}},
		{"no JSON", "\"a\" \"b\"\n\"a\n[1] \"a\"", []string{`"a" "b"`, `"a`, `[1] "a"`}},
	}
}

func partExamples() []example {
	return []example{
		{"containers", stamp + "stderr P a\n" + stamp + "stdout F b\n" + stamp + "stderr P c\n" + stamp + "stderr F d", []string{stamp + "stdout F b", stamp + "stderr P acd"}},
		{"JSON in parts", stamp + "stderr P {\"msg\":\"a\\\n" + stamp + "stderr F nb\"}", []string{"a", "b"}},
		{"no last part", stamp + "stderr P a\n" + stamp + "stdout F b", []string{stamp + "stdout F b", stamp + "stderr P a"}},
		{"Docker", docker("stdout", "a\n") + docker("stderr", "b") + docker("stdout", "c\n") + docker("stderr", "d\n"), []string{"a", "c", "bd"}},
		{"Docker's first line", docker("stdout", "a") + docker("stdout", "b\n"), []string{"a", "ab"}},
		{"a forwarder", docker("stdout", "a") + docker("stdout", "b"), []string{"a", "b"}},
		{"go test", goTest("p", "a") + goTest("q", "b\nc") + goTest("p", "d\n"), []string{"q: b", "p: ad", "q: c"}},
	}
}

func pasteExamples() []example {
	return []example{
		{"blanks", "\u00a0\u2003a\u200b\u00adb&nbsp;c", []string{"  ab c"}},
		{"entities", "f&lt;int&gt;(&amp;amp;, &#39;, &sum;)", []string{"f<int>(&amp;, ', &sum;)"}},
		{"printed entities", "a &&&nbsp;'&amp;'\n<a>&lt;", []string{"a && '&amp;'", "<a>&lt;"}},
		{"breaks", "a<br>b &lt;br&gt;<br />\nc", []string{"a", "b <br>", "c"}},
		{"Markdown", `\#0 \_start \[a\] \*p C:\\a`, []string{`#0 _start [a] *p C:\a`}},
		{"no Markdown", `C:\_work\_temp` + "\n" + `a\_b\c`, []string{`C:\_work\_temp`, `a\_b\c`}},
		{"backticks", "- `a`\nat ``0x1`` again\nAssertion `a` failed", []string{"- a", "at 0x1 again", "Assertion `a` failed"}},
		{"quotes", "thread ‘main’ said “é”", []string{`thread 'main' said "é"`}},
		{"an added line", "    -> f(&lt;)", []string{"    -> f(&lt;)"}},
	}
}

func examples() []example {
	return append(append(append(xmlExamples(), jsonExamples()...), partExamples()...), pasteExamples()...)
}

func TestLinesAsPrinted(t *testing.T) {
	for _, e := range examples() {
		if diff := cmp.Diff(e.want, linesOf(e.log)); diff != "" {
			t.Errorf("%s:\n%s", e.name, diff)
		}
	}
}

func TestLimitsLoseNothing(t *testing.T) {
	const parts = 3000
	part := strings.Repeat("x", 1000)
	for name, log := range map[string]string{
		"a value":  "<failure message='" + strings.Repeat(part+"\n", parts),
		"a line":   strings.Repeat(stamp+"stderr P "+part+"\n", parts),
		"elements": "<testsuite>" + strings.Repeat("<a>"+part+"</a><b>", parts),
	} {
		got := 0
		readAll(log, func(l *Line, _ Source) { got += bytes.Count(l.Text, []byte("x")) })
		if got != parts*len(part) {
			t.Errorf("%s: %d bytes were delivered, of %d", name, got, parts*len(part))
		}
	}
}

// Whatever the log, each line points into it, from left to right.
func FuzzReader(f *testing.F) {
	for _, e := range examples() {
		f.Add(e.log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		readAll(log, func(l *Line, source Source) {
			if l.Break == Nowhere || l.Kind == Tag || l.Kind == Aside {
				return
			}
			for i := range len(l.Text) {
				if l.Origin(i) > l.Origin(i+1) {
					t.Fatalf("the origins of %q go back at %d", l.Text, i)
				}
			}
			if l.Start() < 0 || source.Offset+int64(l.Origin(len(l.Text))) > int64(len(log)) {
				t.Fatalf("%q lies outside the log", l.Text)
			}
		})
	})
}
