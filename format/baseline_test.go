package format_test

import (
	"encoding/binary"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"btfilt/format"
	"btfilt/internal/testenv"
	"btfilt/resolve"
)

// newIn returns the signatures of the groups that are new.
func newIn(t *testing.T, options format.Options, logs ...log) (signatures []string) {
	t.Helper()
	groups := report(t, format.Groups, options, logs...)
	if groups == "" {
		t.Fatal("there are no groups")
	}
	for line := range strings.Lines(groups) {
		var group struct {
			Signature string
			New       bool
		}
		if err := json.Unmarshal([]byte(line), &group); err != nil {
			t.Fatal(err)
		}
		if group.New {
			signatures = append(signatures, group.Signature)
		}
	}
	return signatures
}

// outdated gives each entry a signature that no rules would.
func outdated(baseline string) string {
	return regexp.MustCompile(`"signature":"(?:[^"\\]|\\.)*"`).ReplaceAllString(baseline, `"signature":"by older rules"`)
}

// The file is as version 1 was first written. Never write it anew: people's own files are as old.
func TestVersion1StillMatches(t *testing.T) {
	baseline := testenv.Read(t, testenv.Path("triage/baseline-v1.jsonl"))
	var names []string
	for _, m := range regexp.MustCompile(`"log":"([^"]+)"`).FindAllStringSubmatch(baseline, -1) {
		names = append(names, m[1])
	}
	logs := append(committedLogs(t, resolve.Readable, names...), crashLog(t, "SEGV", "unheard_of a.cc:1"))
	assertEqual(t, "new", newIn(t, knowing(t, outdated(baseline), format.Options{}), logs...), []string{"SIGSEGV: unheard_of"})
}

func TestAnEntryStoresAllThatItsSignatureNeeds(t *testing.T) {
	patterns := []string{"triage/logs/*.log", "logs/*.log", "dialects/samples.txt", "kernel/reports.txt"}
	logs := committedLogs(t, resolve.Readable, patterns...)
	moved := format.Options{SourcePrefixes: []format.Prefix{{Old: "/usr/include", New: "a"}, {Old: "/rustc", New: "b"}, {Old: ".", New: "/rustc"}}}
	for name, baseline := range map[string]string{
		"as it is":        report(t, format.Groups, format.Options{}, logs...),
		"--source-prefix": report(t, format.Groups, moved, logs...),
		"--short":         report(t, format.Groups, format.Options{}, committedLogs(t, resolve.Short, patterns...)...),
		"--no-demangle":   report(t, format.Groups, format.Options{}, committedLogs(t, resolve.Mangled, patterns...)...),
	} {
		assertEqual(t, name, newIn(t, knowing(t, outdated(baseline), format.Options{}), logs...), nil)
	}
}

func TestSignatureIgnoreAppliesToTheBaseline(t *testing.T) {
	logs := committedLogs(t, resolve.Readable, "triage/logs/asan-names.log")
	baseline := report(t, format.Groups, format.Options{}, logs...)
	options := format.Options{SignatureIgnore: []*regexp.Regexp{regexp.MustCompile("maintain")}}
	assertEqual(t, "new", newIn(t, knowing(t, baseline, options), logs...), nil)
}

func TestBytesThatAreNotUTF8StayKnown(t *testing.T) {
	l := readLog(t, "a.log", "shop: a.c:3: f: Assertion `caf\xe9\xe9' failed.\n", resolve.Readable)
	assertEqual(t, "new", newIn(t, knowing(t, report(t, format.Groups, format.Options{}, l), format.Options{}), l), nil)
}

const plainEntry = `{"version":1,"signature":"old","crash":"SIGSEGV","title":"","count":1,"tests":[],"seen":[],` +
	`"frames":[{"locations":[{"function":"sell(int)"}]}]}`

func TestABaselineCanBeSavedAnyWay(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+plainEntry+"\r\n")))
	l := crashLog(t, "SEGV", "sell a.cc:1", "ring a.cc:2")
	for name, baseline := range map[string]string{
		"with no last newline": plainEntry,
		"on Windows":           "\ufeff\r\n" + plainEntry + "\r\n \r\n",
		"by PowerShell":        string(wide),
		"by a later release":   `{"owner":"me",` + plainEntry[1:],
	} {
		assertEqual(t, name, newIn(t, knowing(t, baseline, format.Options{}), l), []string{"SIGSEGV: ring"})
	}
}

func TestADamagedBaselineIsRefused(t *testing.T) {
	for baseline, want := range map[string]string{
		plainEntry + "\n" + plainEntry[:40]:                      "line 2 is cut short",
		"<<<<<<< HEAD\n" + plainEntry:                            "line 1 starts a merge conflict",
		`{"frames":7,"version":2}`:                               "line 1 is of version 2",
		`{"log_line":2,"signature":"a","crash":"a","frames":[]}`: "line 1 is not a group",
		`{"version":1,"signature":"a","crash":"a"}`:              `it needs "signature", "crash" and "frames"`,
		`{"version":1,"tests":"a"}`:                              `"tests" has the wrong type`,
		"2 crashes in 1 group":                                   "line 1 is not a group",
		plainEntry + plainEntry:                                  "line 1 is not a group",
		"null":                                                   "line 1 is not a group",
		"\n" + strings.Repeat("x", 17<<20):                       "line 2 is over 16 MiB long",

		`{"version":1,"signature":"a","crash":"a","frames":[{"address":"12"}]}`: `"12" is no address`,
	} {
		err := format.NewBaseline(nil).Load(strings.NewReader(baseline))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", baseline, err, want)
		}
	}
}

func FuzzBaseline(f *testing.F) {
	f.Add(plainEntry)
	for line := range strings.Lines(testenv.Read(f, testenv.Path("triage/baseline-v1.jsonl"))) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, baseline string) {
		err := format.NewBaseline(nil).Load(strings.NewReader(baseline))
		if err == nil && strings.HasPrefix(baseline, `{"`) && !strings.Contains(baseline, "}") {
			t.Error("an entry that is cut short was accepted")
		}
	})
}

func TestEachMessageOfOneLineIsKnownOrNew(t *testing.T) {
	panicked := func(messages ...string) log {
		var text strings.Builder
		for _, message := range messages {
			text.WriteString("thread 'main' panicked at lib.rs:5:9:\n" + message + "\n\n")
		}
		return readLog(t, "test.log", text.String(), resolve.Readable)
	}
	options := knowing(t, report(t, format.Groups, format.Options{}, panicked("no tea", "no ale")), format.Options{})
	assertEqual(t, "new among known messages", len(newIn(t, options, panicked("no ale", "no tea"))), 0)
	assertEqual(t, "new beside a known message", len(newIn(t, options, panicked("no tea", "bad month"))), 1)
}
