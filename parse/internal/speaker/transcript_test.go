package speaker

import (
	"fmt"
	"strings"
	"testing"
)

func TestLinesAboveAreTheSpeakersOwn(t *testing.T) {
	transcript := NewTranscript()
	transcript.AddStretch([]byte("[rank1]: one\r\n[rank2]: other\nplain\n"), 3)
	transcript.AddRaw([]byte(`{"log":"[rank1]: two\n"}`))
	transcript.AddStretch([]byte("\n[rank2]: more\n"), 2)
	for name, want := range map[string]string{"rank1": `["" "two" "one"]`, "rank2": `["more" "" "other"]`, "": `["" "plain"]`} {
		if got := fmt.Sprintf("%q", transcript.LinesAbove([]byte(name), 9)); got != want {
			t.Errorf("%q printed %s, want %s", name, got, want)
		}
	}
	if got := transcript.Count([]byte("rank1"), 1, 9); got != 2 {
		t.Errorf("rank1 has %d lines after its first, want 2", got)
	}
}

func TestForgottenLinesCountAsTheLimit(t *testing.T) {
	for _, filler := range []struct{ lines, length int }{{Memory, 1}, {5, maxRemembered / 4}} {
		transcript := NewTranscript()
		transcript.AddRaw([]byte("[rank1]: one"))
		transcript.AddStretch([]byte(strings.Repeat(strings.Repeat("x", filler.length)+"\n", filler.lines)), filler.lines)
		transcript.Trim()
		if lines, count := transcript.LinesAbove([]byte("rank1"), 1), transcript.Count([]byte("rank1"), 0, 9); lines != nil || count != 9 {
			t.Errorf("after %+v: lines %q and count %d, want none and 9", filler, lines, count)
		}
	}
}
