package logs_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"btfilt/internal/logs"
	"btfilt/internal/testenv"
	"btfilt/internal/unpack"
	"btfilt/internal/walk"
	"btfilt/parse"
)

// first returns what is made of one file, and the log's text.
func first(contents io.Reader, inside bool) (logs.Log, string) {
	in := unpack.Buffer(contents)
	file := walk.File{Name: "f", Inside: inside, Kind: unpack.Peek(in), Content: in}
	for log := range logs.Among("in", slices.Values([]walk.File{file}), parse.Options{}) {
		var text []byte
		if log.Text != nil {
			text, log.Err = io.ReadAll(log.Text)
		}
		return log, string(text)
	}
	return logs.Log{}, ""
}

func random(length int) string {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func TestLogsAreKeptWhole(t *testing.T) {
	t.Parallel()
	crash := testenv.Read(t, testenv.Path("logs/crash.log"))
	for name, text := range map[string]string{
		"empty":        "",
		"a few NULs":   "a\x00b\x00\x00c\n",
		"a hole":       strings.Repeat("\x00", 200_000) + crash,
		"a later hole": "up\n" + strings.Repeat("\x00", 200_000) + crash,
		"Latin-1":      "caf\xe9 \xfcber \xe0\n",
		"colours":      "\x1b[1mok\x1b[0m\r\a\b",
		"quoted data":  random(600) + "\n" + crash,
	} {
		if log, got := first(strings.NewReader(text), true); got != text || log.Skipped != "" || log.Err != nil {
			t.Errorf("%s: got %d bytes, and %+v", name, len(got), log)
		}
	}
	if _, got := first(strings.NewReader("\xff\xfe"+strings.Repeat("o\x00k\x00", 50)), true); got != strings.Repeat("ok", 50) {
		t.Errorf("UTF-16 gave %q", got)
	}
}

func TestOtherFilesAreSkipped(t *testing.T) {
	t.Parallel()
	for name, contents := range map[string]string{
		"an object": testenv.Read(t, testenv.Path("bin/shop")),
		"an image":  "\x89PNG\r\n\x1a\n",
		"random":    random(1000),
		"zeros":     strings.Repeat("\x00", 100_000),
		"integers":  strings.Repeat("A\x00\x00\x00", 100),
	} {
		if log, _ := first(strings.NewReader(contents), true); log.Skipped == "" {
			t.Errorf("%s: got %+v", name, log)
		}
	}
}

func TestAnErrorIsNotSkipped(t *testing.T) {
	t.Parallel()
	for _, start := range []string{"", "text\n", "\x00\x00", random(1000)} {
		log, _ := first(io.MultiReader(strings.NewReader(start), iotest.ErrReader(iotest.ErrTimeout)), true)
		if !errors.Is(log.Err, iotest.ErrTimeout) {
			t.Errorf("after %.9q: got %+v", start, log)
		}
	}
}

func TestAnObjectThatIsGivenGetsAdvice(t *testing.T) {
	t.Parallel()
	object := testenv.Read(t, testenv.Path("bin/shop"))
	for flag, contents := range map[string]string{"-e": object, "--map": object[:16] + "\x04" + object[17:]} {
		if log, _ := first(strings.NewReader(contents), false); log.Err == nil || !strings.Contains(log.Err.Error(), "with "+flag) {
			t.Errorf("got %+v, want advice to use %s", log, flag)
		}
	}
}

func TestAnInputWithNoLogFails(t *testing.T) {
	t.Parallel()
	got := slices.Collect(logs.Among("in", slices.Values([]walk.File{{Name: "in/link", Inside: true, Skipped: "a link"}}), parse.Options{}))
	if len(got) != 2 || got[1].Name != "in" || got[1].Err == nil {
		t.Errorf("got %+v", got)
	}
}
