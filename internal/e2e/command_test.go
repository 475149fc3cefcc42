package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"btfilt/internal/testenv"
)

// annotatedSample returns what btfilt makes of the sample crash, read in one piece.
func annotatedSample(t testing.TB) string {
	t.Helper()
	text := btfilt(t, "", "-d", sampleBin(), testenv.Path("logs/crash.log")).stdout
	assertContains(t, text, fmt.Sprintf("shop.cc:%d\n", testenv.Line(t, "shop/shop.cc", "main")))
	return text
}

// assertOneMessage checks that stderr is a single line that holds all parts.
func assertOneMessage(t testing.TB, stderr string, parts ...string) {
	t.Helper()
	if !strings.HasPrefix(stderr, "btfilt: ") || strings.Count(stderr, "\n") != 1 {
		t.Errorf("want one message, got:\n%s", stderr)
	}
	assertContains(t, stderr, parts...)
}

func gzipMember(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	w.Close()
	return packed.String()
}

func TestFlagsComeInAnyOrder(t *testing.T) {
	t.Parallel()
	log := testenv.Path("logs/crash.log")
	bin := sampleBin()
	for _, args := range [][]string{
		{"--format", "json", "--short", "-d", bin, log},
		{log, "--debug-dir=" + bin, "--short", "--format=json"},
		{"--short", log, "-qd" + bin, "--format", "text", "--format", "json"},
		{"--short", "--format=json", "--exe", filepath.Join(bin, "shop"), "-e", filepath.Join(bin, "libcart.so"), "--", log},
	} {
		assertEqual(t, places(decodeTraces(t, btfilt(t, "", args...).stdout)...), complaintStack(t))
	}
}

func TestWrongUsageExits2(t *testing.T) {
	t.Parallel()
	for args, message := range map[string]string{
		"--colour=never":       "unknown flag: --colour",
		"-x":                   "'x'",
		"--no":                 "unknown flag: --no",
		"--format":             "needs an argument",
		"--format xml":         "want one of auto, text,",
		"--color sometimes":    "want one of auto, always, never",
		"--context -1":         "cannot be negative",
		"--context many":       `"many"`,
		"--pid 0":              "must be positive",
		"--source-prefix /src": "OLD=NEW",
		"--signature-ignore (": "missing closing )",
		"--fail-on crash,":     "want crash, unresolved",
		"--quiet=false":        "takes no value",
		"--debug-dir=":         "cannot be empty",
		"-q --fail-on nothing": `"nothing"`,
	} {
		t.Run(args, func(t *testing.T) {
			r := outcome(t, command(t, strings.Fields(args)...), "text\n")
			assertEqual(t, r.status, 2)
			assertEqual(t, r.stdout, "")
			assertOneMessage(t, r.stderr, message, "btfilt --help")
		})
	}
}

func TestUnusableFileOfAFlagExits1(t *testing.T) {
	t.Parallel()
	prose := testenv.Write(t, filepath.Join(t.TempDir(), "prose"), "neither an object nor a map\n")
	for _, args := range [][]string{
		{"-e", "absent"}, {"-e", prose}, {"-e", sampleBin()},
		{"-d", "absent"}, {"-d", prose},
		{"--map", "absent"}, {"--map", prose},
		{"--pid", "2147483647"},
	} {
		r := outcome(t, command(t, append(args, "-q")...), "text\n")
		assertEqual(t, r.status, 1)
		assertEqual(t, r.stdout, "")
		assertOneMessage(t, r.stderr, args[1])
	}
}

func TestOtherInputsOutliveABadOne(t *testing.T) {
	t.Parallel()
	log := testenv.Path("logs/crash.log")
	want := annotatedSample(t)
	bad := []string{"absent.log", "", t.TempDir()}
	if os.Geteuid() > 0 {
		secret := testenv.Write(t, filepath.Join(t.TempDir(), "secret"), "text\n")
		if err := os.Chmod(secret, 0); err != nil {
			t.Fatal(err)
		}
		bad = append(bad, secret)
	}
	for _, name := range bad {
		r := outcome(t, command(t, "-q", "--fail-on=crash", "-d", sampleBin(), log, name, log), "not to be read\n")
		assertEqual(t, r.status, 1)
		assertEqual(t, r.stdout, want+want)
		assertOneMessage(t, r.stderr, name)
	}
}

func TestEachInputIsALogOfItsOwn(t *testing.T) {
	t.Parallel()
	crash, fault := testenv.Path("logs/crash.log"), testenv.Path("logs/segv.log")
	var got []string
	for _, one := range traces(t, "a line\n"+sampleLog(t, "segv.log"), "-d", sampleBin(), crash, "-", fault, "-") {
		got = append(got, fmt.Sprintf("%s:%d", one.Log, one.LogLine))
	}
	assertEqual(t, got, []string{crash + ":2", ":3", fault + ":2"})
}

func TestAFileWinsOverAnAddress(t *testing.T) {
	t.Parallel()
	cmd := command(t, "-q", "-e", filepath.Join(sampleBin(), "shop"), "2026")
	testenv.Write(t, filepath.Join(cmd.Dir, "2026"), "a log named for its year\n")
	assertEqual(t, outcome(t, cmd, "").stdout, "a log named for its year\n")
}

func TestALogIsNotAppendedToItself(t *testing.T) {
	t.Parallel()
	path := testenv.Write(t, filepath.Join(t.TempDir(), "log"), "text\n")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r := outcomeInto(t, command(t, path), file)
	assertEqual(t, r.status, 1)
	assertOneMessage(t, r.stderr, path, "also the output")
	assertEqual(t, testenv.Read(t, path), "text\n")
}

func TestQuietAndVerbose(t *testing.T) {
	t.Parallel()
	const log = "/gone/shop(+0x11ba) [0x55f0518e11ba]\n/gone/shop(+0x12bb) [0x55f0518e12bb]\n"
	usual := btfilt(t, log)
	assertEqual(t, usual.stdout, log)
	assertOneMessage(t, usual.stderr, "/gone/shop", "not found", "2 frames", "--debug-dir")
	assertEqual(t, btfilt(t, log, "-v", "-q").stderr, "")
	assertContains(t, btfilt(t, log, "-q", "-v").stderr, usual.stderr, "looked at ")
}

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"-h":        `(?s)^Usage: btfilt .*Examples:.*Exit status:`,
		"--help":    `^Usage: btfilt `,
		"--version": `^btfilt (devel|v\d\S+) \(commit (unknown|[0-9a-f]{40,})\)\n$`,
	} {
		r := btfilt(t, "", flag, "absent.log")
		if !regexp.MustCompile(want).MatchString(r.stdout) || r.stderr != "" {
			t.Errorf("%s gave %+v", flag, r)
		}
	}
}

func TestDamagedGzipExits1AfterItsGoodPart(t *testing.T) {
	t.Parallel()
	good := gzipMember(sampleLog(t, "crash.log"))
	next := gzipMember("more\n")
	want := annotatedSample(t)
	for _, c := range []struct{ name, input, stdout, message string }{
		{"cut in the header", good[:5], "", "cut short"},
		{"cut before the checksum", good[:len(good)-8], want, "cut short"},
		{"cut in a later member", good + next[:11], want, "cut short"},
		{"wrong checksum", good[:len(good)-8] + "\x00\x00\x00\x00" + good[len(good)-4:], want, "checksum"},
		{"reserved block type", good + next[:10] + "\x07" + next[11:], want, "corrupt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := outcome(t, command(t, "-d", sampleBin()), c.input)
			assertEqual(t, r.status, 1)
			assertEqual(t, r.stdout, c.stdout)
			assertOneMessage(t, r.stderr, "standard input", c.message)
		})
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	t.Parallel()
	assertHarmless := func(what, text string) {
		t.Helper()
		acts := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if text == "" || strings.ContainsFunc(text, acts) || !utf8.ValidString(text) {
			t.Errorf("%s wrote %q", what, text)
		}
	}
	// The same lengths keep the object intact.
	hostile := strings.NewReplacer("apply_discount", "a\x1b]0;x\a\r\u009b\x9b\b\x7fb", "shop.cc", "\x1bc\u202e.c")
	dir := t.TempDir()
	for _, name := range []string{"shop", "libcart.so"} {
		testenv.Write(t, filepath.Join(dir, name), hostile.Replace(testenv.Read(t, filepath.Join(sampleBin(), name))))
	}
	if runtime.GOOS != "windows" { // which forbids such names
		testenv.Write(t, filepath.Join(dir, "testdata/shop", hostile.Replace("shop.cc")), strings.Repeat("source\x1b[2J\a\x9b\n", 99))
	}
	log := sampleLog(t, "crash.log")
	for _, name := range []string{"text", "json", "folded", "summary", "github"} {
		assertHarmless(name, btfilt(t, log, "-d", dir, "--format", name, "--context=1", "--source-prefix=/src="+dir).stdout)
	}
	assertContains(t, btfilt(t, log, "-d", dir).stdout, `a\x1b]0;x\x07\x0d\u009b\x9b\x08\x7fb`, `\x1bc\u202e.c:`)

	assertHarmless("a missing object", btfilt(t, "/gone/a\a\b\u009b\u202eb(+0x11ba) [0x55f0518e11ba]\n", "-v").stderr)
	for _, args := range [][]string{{"\x1bc.log"}, {"-e", "\x1bc"}, {"--\x1bc"}, {"--signature-ignore", "(\x1bc"}} {
		assertHarmless(fmt.Sprintf("%q", args), outcome(t, command(t, args...), "").stderr)
	}
}
