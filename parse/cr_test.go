package parse_test

import (
	"strings"
	"testing"

	"btfilt/parse"
)

func TestWhereCREndsALine(t *testing.T) {
	t.Parallel()
	const frame = "./shop(+0x12bb) [0x55f0518e12bb]"
	long := strings.Repeat(strings.Repeat("x", 1023)+"\r", 9<<10)
	for name, c := range map[string]struct {
		log  string
		line int
	}{
		"with no LF":                   {"one\rtwo\r" + frame + "\r", 3},
		"a progress bar":               {"10%\r20%\rdone\n" + frame + "\n", 2},
		"longer than the longest line": {long + frame + "\r\n", 9<<10 + 1},
	} {
		for _, size := range []int{len(c.log), len(c.log)/7 + 1} {
			got := joined(inBatches(c.log, size, parse.Options{}))
			if string(got.Text) != c.log || len(got.Traces) != 1 || got.Traces[0].Line != c.line {
				t.Errorf("%s, in chunks of %d: got %+v, want one trace at line %d", name, size, got.Traces, c.line)
			}
		}
	}
}
