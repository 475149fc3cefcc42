// Package download fetches files from servers into a cache, within deadlines. Only
// a whole file that passes its check gets there. Packages debuginfod and symsrv say
// what to ask of whom.
package download

import (
	"context"
	"errors"
	"net/http"
	"sync"
)

// ErrNotFound means that every server lacks the file, or lacked it lately.
var ErrNotFound = errors.New("not on any server")

// Options connect a client to its program. Calls of Notice and Progress, which
// may both be nil, never overlap and only happen during Fetch.
type Options struct {
	// Label starts each notice.
	Label string
	// Getenv reads an environment variable.
	Getenv func(string) string
	// Check returns an error if no wanted file can start with head, which ends a download
	// early. It may be called concurrently.
	Check func(head []byte) error
	// Notice is told of failing servers and bad settings, each once.
	Notice func(message string)
	// Progress is told a few times a second how far a download has come.
	Progress func(message string)
}

// A Service is servers that are asked together, and their cache.
type Service struct {
	Servers []*Server
	// Cache is a folder. If it is empty, NoCache says why.
	Cache   string
	NoCache error
	// RecordsMisses lets the cache keep an empty file for one that no server has.
	RecordsMisses bool
	// HeadersFile names a file of headers to send, if any.
	HeadersFile string
	// Complaints are about its settings.
	Complaints []string
}

// A File is something to fetch.
type File struct {
	// Name is for messages.
	Name string
	// Path is where servers have it, and Key where the cache does. Both have
	// slashes, and must not lead upwards.
	Path, Key string
	// Verify returns an error unless the file at path is the one wanted. It may be called concurrently.
	Verify func(path string) error
}

func (f *File) String() string { return f.Name }

// A Client is safe for concurrent use.
type Client struct {
	options  Options
	describe func() Service

	setUp   sync.Once
	service Service
	settings
	report *reporter
	cache  *cache
	http   *http.Client

	turns sync.Map // of each file's turn, so that it is downloaded once
}

// New returns a client. All work, even describing its service, waits for the first Fetch.
func New(options Options, describe func() Service) *Client {
	return &Client{options: options, describe: describe}
}

func (c *Client) start() {
	c.report = newReporter(c.options)
	c.service = c.describe()
	c.settings = readSettings(c.options.Getenv, c.service.HeadersFile, c.report)
	for _, complaint := range c.service.Complaints {
		c.report.notice("%s", complaint)
	}
	c.cache = &cache{root: c.service.Cache, noRoot: c.service.NoCache, report: c.report}
	c.http = newHTTPClient()
}

// Fetch returns the path of a verified file, from the cache or else from the first
// server that has it.
func (c *Client) Fetch(ctx context.Context, f *File) (path string, err error) {
	c.setUp.Do(c.start)

	stored, _ := c.turns.LoadOrStore(f.Key, newTurn())
	turn := stored.(turn)
	if err := turn.take(ctx); err != nil {
		return "", err
	}
	defer turn.release()

	for _, path := range c.cache.copies(f) {
		if err := f.Verify(path); err != nil {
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
	if errors.Is(err, ErrNotFound) && c.service.RecordsMisses {
		c.cache.recordMiss(f)
	}
	return path, err
}

// Close drops idle connections, and deletes what was downloaded to a temporary
// folder because the cache could not be written. No Fetch may be running.
func (c *Client) Close() error {
	if c.cache == nil {
		return nil
	}
	c.http.CloseIdleConnections()
	return c.cache.removeSpare()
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
