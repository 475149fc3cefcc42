package format_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/format"
	"btfilt/internal/testenv"
	"btfilt/resolve"
)

// oneNew returns a log in which sell crashes twice and ring once, and options that know only of sell.
func oneNew(t *testing.T) (log, format.Options) {
	workspace := t.TempDir()
	testenv.Write(t, filepath.Join(workspace, "src/a#b.cc"), "source\n")
	baseline := report(t, format.Groups, format.Options{}, crashLog(t, "SEGV", "sell a.cc:1"))
	return crashLog(t, "SEGV", "sell /opt/a.cc:4", "sell /opt/a.cc:4", "ring /build/src/a#b.cc:9"), knowing(t, baseline, format.Options{Workspace: workspace})
}

func TestNewGroupsComeFirst(t *testing.T) {
	l, options := oneNew(t)
	assertEqual(t, "summary", report(t, format.Summary, options, l), `3 crashes in 2 groups, from 1 log. 1 group is new.

1. 1x (new) AddressSanitizer: SEGV
   signature: SIGSEGV: ring
   seen at: test.log:8
   => #0  ring at /build/src/a#b.cc:9

2. 2x AddressSanitizer: SEGV
   signature: SIGSEGV: sell
   seen at: test.log:2, test.log:5
   => #0  sell at /opt/a.cc:4
`)
	github, _ := format.Named("github")
	first, _, _ := strings.Cut(report(t, github.New, options, l), "::(new) ")
	assertEqual(t, "the first annotation", first, "::error file=src/a#b.cc,line=9,title=(new) AddressSanitizer%3A SEGV (1x)")
	first, _, _ = strings.Cut(report(t, format.Groups, options, l), `,"dialect"`)
	assertEqual(t, "but not in groups", first, `{"version":1,"signature":"SIGSEGV: sell","crash":"SIGSEGV","title":"AddressSanitizer: SEGV",`+
		`"count":2,"tests":[],"seen":[{"log":"test.log","log_line":2},{"log":"test.log","log_line":5}]`)
}

func TestReportsNameTestsAndLeaveOutExpectedCrashes(t *testing.T) {
	l := readLog(t, "test.log", `1: Test command: /shop
1: shop: a.c:3: f: Assertion 'n' failed.
1/2 Test #1: refuses ...   Passed    0.01 sec
2: Test command: /shop
2: shop: a.c:9: g: Assertion 'm' failed.
2/2 Test #2: totals ...Subprocess aborted***Exception:   0.01 sec
`, resolve.Readable)
	for _, name := range []string{"summary", "github", "junit", "sarif"} {
		f, _ := format.Named(name)
		out := report(t, f.New, format.Options{}, l)
		for _, want := range []string{"1 crash in 1 group", "tests: totals", "Not counted: 1 expected crash"} {
			if !strings.Contains(out, want) || strings.Contains(out, "refuses") {
				t.Errorf("%s lacks %q, or names the test that passed:\n%s", name, want, out)
			}
		}
	}
	var marks []string
	for line := range strings.Lines(report(t, format.JSON, format.Options{}, l)) {
		var trace struct {
			Test     string
			Expected bool
		}
		err := json.Unmarshal([]byte(line), &trace)
		marks = append(marks, fmt.Sprint(trace, err))
	}
	assertEqual(t, "json", marks, []string{"{refuses true} <nil>", "{totals false} <nil>"})
}

func TestUnreadInputIsNoAllClear(t *testing.T) {
	for name, want := range map[string]string{
		"summary": "incomplete: 2 inputs", "github": "incomplete: 2 inputs", "junit": "<error message=", "sarif": `"executionSuccessful":false`,
	} {
		f, _ := format.Named(name)
		if out := report(t, f.New, format.Options{Unread: func() int { return 2 }}, log{}); !strings.Contains(out, want) || strings.Contains(out, "No crashes") {
			t.Errorf("%s lacks %q, or says that all is clear:\n%s", name, want, out)
		}
		if out := report(t, f.New, format.Options{}, log{}); strings.Contains(out, want) || !strings.Contains(out, "No crashes") {
			t.Errorf("%s does not say that all is clear:\n%s", name, out)
		}
	}
}

// junitOutline lists a report's totals, and then its cases.
func junitOutline(t *testing.T, text string) []string {
	t.Helper()
	type outcome struct {
		XMLName xml.Name
		Message string `xml:"message,attr"`
	}
	var root struct {
		Suite struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Skipped  int `xml:"skipped,attr"`
			Cases    []struct {
				Class    string    `xml:"classname,attr"`
				Name     string    `xml:"name,attr"`
				Outcomes []outcome `xml:",any"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	lines := []string{fmt.Sprintf("%d tests, %d failed, %d skipped", root.Suite.Tests, root.Suite.Failures, root.Suite.Skipped)}
	for _, c := range root.Suite.Cases {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s", c.Class, c.Name, c.Outcomes[0].XMLName.Local, c.Outcomes[0].Message))
	}
	return lines
}

func TestJUnit(t *testing.T) {
	const passing = "btfilt.inputs|every input was read|system-out|"
	l, options := oneNew(t)
	assertEqual(t, "with a baseline", junitOutline(t, report(t, format.JUnit, options, l)), []string{
		"3 tests, 1 failed, 1 skipped",
		"btfilt.SIGSEGV|SIGSEGV: ring|failure|(new) AddressSanitizer: SEGV",
		"btfilt.SIGSEGV|SIGSEGV: sell|skipped|known: AddressSanitizer: SEGV",
		passing,
	})
	assertEqual(t, "clean", junitOutline(t, report(t, format.JUnit, options, log{})), []string{"1 tests, 0 failed, 0 skipped", passing})
	hostile := crashLog(t, "SEGV \"/></failure>]]>&amp;\x01\xff.", "sell a.cc:1")
	assertEqual(t, "hostile", junitOutline(t, report(t, format.JUnit, format.Options{}, hostile))[1],
		`btfilt.SIGSEGV|SIGSEGV: sell|failure|AddressSanitizer: SEGV "/></failure>]]>&amp;\x01\xff.`)
}

type sarifResult struct {
	BaselineState string
	Message       struct{ Text string }
	Locations     []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	PartialFingerprints map[string]string
}

func sarifResults(t *testing.T, options format.Options, l log) []sarifResult {
	t.Helper()
	var root struct {
		Runs []struct{ Results []sarifResult }
	}
	if err := json.Unmarshal([]byte(report(t, format.SARIF, options, l)), &root); err != nil {
		t.Fatal(err)
	}
	return root.Runs[0].Results
}

func TestSARIF(t *testing.T) {
	l, options := oneNew(t)
	results := sarifResults(t, options, l)
	var got []string
	for _, r := range results {
		at := r.Locations[0].PhysicalLocation
		got = append(got, fmt.Sprintf("%s %s:%d", r.BaselineState, at.ArtifactLocation.URI, at.Region.StartLine))
	}
	assertEqual(t, "results", got, []string{"new src/a%23b.cc:9", "unchanged test.log:2"})

	moved := sarifResults(t, format.Options{}, crashLog(t, "SEGV [a](b) {0}", "ring /build/src/a#b.cc:30"))[0]
	assertEqual(t, "fingerprints of a moved line", moved.PartialFingerprints, results[0].PartialFingerprints)
	if results[0].PartialFingerprints["primaryLocationLineHash"] == results[1].PartialFingerprints["primaryLocationLineHash"] {
		t.Error("two bugs have one fingerprint")
	}
	title, _, _ := strings.Cut(moved.Message.Text, "\n")
	assertEqual(t, "text stays text", title, `AddressSanitizer: SEGV \[a\](b) {{0}}`)
}
