package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"btfilt/format"
)

type verbosity int

const (
	quiet verbosity = iota
	normal
	verbose
)

// A console writes messages and a progress line to standard error. Messages can
// quote the log, so it makes them printable. It is safe for concurrent use.
type console struct {
	verbosity verbosity
	animated  bool

	mu       sync.Mutex
	activity string
	since    time.Time
	timer    *time.Timer // runs while there is an activity
	shown    bool
}

func newConsole(level verbosity) *console {
	return &console{verbosity: level, animated: level > quiet && isCapableTerminal(os.Stderr)}
}

func (c *console) fail(err error)         { c.say(quiet, err.Error()) }
func (c *console) notice(message string)  { c.say(normal, message) }
func (c *console) verbose(message string) { c.say(verbose, message) }

func (c *console) say(level verbosity, message string) {
	const maxLength = 2000
	if level > c.verbosity {
		return
	}
	if len(message) > maxLength {
		message = message[:maxLength/2] + "..." + message[len(message)-maxLength/2:]
	}
	message = strings.ReplaceAll(message, "##[", "## [") // GitHub's runner obeys that anywhere in a line
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	fmt.Fprintf(os.Stderr, "btfilt: %s\n", format.Printable(message))
}

// busy names the current work, which is shown once it has taken a second.
func (c *console) busy(activity string) {
	if !c.animated {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity = activity
	if c.timer == nil {
		c.since = time.Now()
		c.timer = time.AfterFunc(time.Second, c.draw)
	}
}

func (c *console) draw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		return
	}
	line := []rune(fmt.Sprintf("btfilt: %.0fs %s", time.Since(c.since).Seconds(), format.Printable(c.activity)))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprintf(os.Stderr, "\r%s\x1b[K", string(line))
	c.shown = true
	c.timer.Reset(200 * time.Millisecond)
}

// idle ends the current work.
func (c *console) idle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	c.erase()
}

func (c *console) erase() {
	if c.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.shown = false
	}
}
