// Package debuginfod fetches debug info and executables by build ID from the
// servers in DEBUGINFOD_URLS, and shares its cache with elfutils and gdb.
package debuginfod

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Kind is which of a build's files is wanted.
type Kind string

// The kinds of file. A dwz supplement is DebugInfo under its own build ID.
const (
	DebugInfo  Kind = "debuginfo"
	Executable Kind = "executable"
)

// ErrNotFound means that every server lacks the file, or lacked it lately.
var ErrNotFound = errors.New("not on any debuginfod server")

// Options connect a client to its program. Calls of Notice and Progress, which
// may both be nil, never overlap and only happen during Fetch.
type Options struct {
	// Getenv reads an environment variable.
	Getenv func(string) string
	// Verify returns an error unless the file has the build ID, which is in
	// lower-case hex. It may be called concurrently.
	Verify func(path, buildID string) error
	// Notice is told of failing servers and bad settings, each once.
	Notice func(message string)
	// Progress is told a few times a second how far a download has come.
	Progress func(message string)
}

// A Client is safe for concurrent use. A nil Client finds nothing.
type Client struct {
	options Options

	setUp sync.Once
	settings
	report *reporter
	cache  *cache
	http   *http.Client

	turns sync.Map // of each file's turn, so that it is downloaded once
}

// New returns a client, or nil if DEBUGINFOD_URLS names no server. All other
// work waits for the first Fetch.
func New(options Options) *Client {
	words := strings.Fields(options.Getenv("DEBUGINFOD_URLS"))
	if !slices.ContainsFunc(words, func(word string) bool { return !isPolicy(word) }) {
		return nil
	}
	return &Client{options: options}
}

func (c *Client) start() {
	c.report = newReporter(c.options)
	c.settings = readSettings(c.options.Getenv, c.report)
	c.cache = &cache{root: cacheRoot(c.options.Getenv), report: c.report}
	c.http = newHTTPClient()
}

// Fetch returns the path of a verified file with the given build ID, from the
// cache or else from the first server that has it.
func (c *Client) Fetch(ctx context.Context, buildID string, kind Kind) (path string, err error) {
	if c == nil {
		return "", ErrNotFound
	}
	f, err := newFile(buildID, kind)
	if err != nil {
		return "", err
	}
	c.setUp.Do(c.start)

	stored, _ := c.turns.LoadOrStore(f, newTurn())
	turn := stored.(turn)
	if err := turn.take(ctx); err != nil {
		return "", err
	}
	defer turn.release()

	for _, path := range c.cache.copies(f) {
		if err := c.options.Verify(path, f.buildID); err != nil {
			c.report.trace("ignoring %s: %v", path, err)
			continue
		}
		c.report.trace("%s is cached at %s", f, path)
		markUsed(path)
		return path, nil
	}
	if c.cache.missedLately(f) {
		c.report.trace("%s was not found a short while ago", f)
		return "", ErrNotFound
	}
	path, err = c.askAll(ctx, f)
	// A recorded miss would also stop other programs asking the servers we skip.
	if errors.Is(err, ErrNotFound) && !c.skipsServers {
		c.cache.recordMiss(f)
	}
	return path, err
}

// Close drops idle connections, and deletes what was downloaded to a temporary
// folder because the cache could not be written. No Fetch may be running.
func (c *Client) Close() error {
	if c == nil || c.cache == nil {
		return nil
	}
	c.http.CloseIdleConnections()
	return c.cache.removeSpare()
}

// A file is something to fetch. Both its parts are safe in paths and URLs.
type file struct {
	buildID string
	kind    Kind
}

func newFile(buildID string, kind Kind) (file, error) {
	const maxDigits = 128 // as in elfutils
	if buildID == "" || len(buildID) > maxDigits || len(buildID)%2 != 0 ||
		strings.Trim(buildID, "0123456789abcdefABCDEF") != "" {
		return file{}, fmt.Errorf("build ID %.50q is not 1 to %d bytes in hex", buildID, maxDigits/2)
	}
	if kind != DebugInfo && kind != Executable {
		return file{}, fmt.Errorf("unknown kind of file %q", kind)
	}
	return file{strings.ToLower(buildID), kind}, nil
}

func (f file) String() string {
	what := "debug info"
	if f.kind == Executable {
		what = "executable"
	}
	if len(f.buildID) > 8 {
		return what + " " + f.buildID[:8] + "..."
	}
	return what + " " + f.buildID
}

// A turn is a lock that one can stop waiting for.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turn) release() { <-t }
