package process

import (
	"os"
	"testing"
	"time"

	"btfilt/internal/testenv"
)

func TestWhenAMapIsReadAgain(t *testing.T) {
	testenv.Need(t)
	pid := os.Getpid()
	code := status(pid, "VmLib")
	ordinary, huge := make([]byte, 100<<10), make([]byte, 64<<20)
	for name, c := range map[string]struct {
		listing  []byte
		age      time.Duration
		codeSize []int
		due      bool
	}{
		"an ordinary one":          {ordinary, 0, code, true},
		"a huge one":               {huge, 0, code, false},
		"a huge one, later":        {huge, time.Minute, code, true},
		"a huge one with new code": {huge, 0, []int{-1}, true},
	} {
		p := Process{PID: pid, listing: c.listing, listed: time.Now().Add(-c.age), codeSize: c.codeSize}
		if got := p.isDue(); got != c.due {
			t.Errorf("%s: due is %v", name, got)
		}
	}
}
