// Package debuginfod fetches debug info and executables by build ID from the
// servers in DEBUGINFOD_URLS, and shares its cache with elfutils and gdb.
package debuginfod

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"btfilt/resolve/internal/download"
)

// Kind is which of a build's files is wanted.
type Kind string

// The kinds of file. A dwz supplement is DebugInfo under its own build ID.
const (
	DebugInfo  Kind = "debuginfo"
	Executable Kind = "executable"
)

// ErrNotFound means that every server lacks the file, or lacked it lately.
var ErrNotFound = download.ErrNotFound

// Options connect a client to its program. Calls of Notice and Progress, which
// may both be nil, never overlap and only happen during Fetch.
type Options struct {
	// Getenv reads an environment variable.
	Getenv func(string) string
	// Verify returns an error unless the file has the build ID, which is in
	// lower-case hex. It may be called concurrently.
	Verify func(path, buildID string) error
	// Check is as in [download.Options].
	Check func(head []byte) error
	// Notice is told of failing servers and bad settings, each once.
	Notice func(message string)
	// Progress is told a few times a second how far a download has come.
	Progress func(message string)
}

// A Client is safe for concurrent use. A nil Client finds nothing.
type Client struct {
	downloader *download.Client
	verify     func(path, buildID string) error
}

// New returns a client, or nil if DEBUGINFOD_URLS names no server. All other
// work waits for the first Fetch.
func New(options Options) *Client {
	words := strings.Fields(options.Getenv("DEBUGINFOD_URLS"))
	if !slices.ContainsFunc(words, func(word string) bool { return !isPolicy(word) }) {
		return nil
	}
	downloader := download.New(
		download.Options{Label: "debuginfod", Getenv: options.Getenv, Check: options.Check, Notice: options.Notice, Progress: options.Progress},
		func() download.Service { return readService(options.Getenv) })
	return &Client{downloader, options.Verify}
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
	key := f.buildID + "/" + string(f.kind) // as elfutils has it
	return c.downloader.Fetch(ctx, &download.File{
		Name: f.String(), Path: "buildid/" + key, Key: key,
		Verify: func(path string) error { return c.verify(path, f.buildID) },
	})
}

// Close is as in [download.Client].
func (c *Client) Close() error {
	if c == nil {
		return nil
	}
	return c.downloader.Close()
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
