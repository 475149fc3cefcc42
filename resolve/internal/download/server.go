package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// A Server is a place to ask, and what this run has learned about it.
type Server struct {
	url *url.URL
	// Name is for messages, so it has no credentials.
	Name string

	// alive ends, with the reason, when the server is given up on.
	alive               context.Context
	giveUp              context.CancelCauseFunc
	farewell, complaint sync.Once
}

// NewServer fails for anything but an http, https or file URL.
func NewServer(text string) (*Server, bool) {
	if !strings.Contains(text, "://") && !strings.HasPrefix(text, "file:") {
		text = "http://" + text // as elfutils takes "host:8002"
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil {
		return nil, false
	}
	s := &Server{url: u}
	switch u.Scheme {
	case "http", "https":
		s.Name = u.Host
	case "file":
		s.Name = u.Path
	}
	s.alive, s.giveUp = context.WithCancelCause(context.Background())
	return s, s.Name != ""
}

// SameAs reports whether two servers have one URL.
func (s *Server) SameAs(other *Server) bool { return s.url.String() == other.url.String() }

func escaped(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// A failure is an error that says what to do about a server. Other errors are
// not retried, and concern one file only.
type failure struct {
	error
	retry bool // asking again may help, and costs little
	fatal bool // if it does not, other files would fail too
}

var errTooLarge = errors.New("the file is larger than DEBUGINFOD_MAXSIZE or the server allows")

// An offer is a file that a server has agreed to send.
type offer struct {
	body io.ReadCloser
	size int64 // negative if unknown
}

func newHTTPClient() *http.Client {
	const maxRedirects = 6
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
}

func (s *Server) get(ctx context.Context, client *http.Client, headers http.Header, f *File) (offer, error) {
	u := s.url.JoinPath(escaped(f.Path))
	if u.Scheme == "file" {
		return openLocal(u.Path)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return offer{}, withoutURL(err)
	}
	request.Header = headers.Clone()
	request.Host = headers.Get("Host")
	if request.UserAgent() == "" {
		request.Header.Set("User-Agent", "btfilt")
	}
	response, err := client.Do(request)
	if err != nil {
		return offer{}, failure{error: withoutURL(err), retry: true, fatal: true}
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return offer{}, statusError(response.StatusCode)
	}
	// Content-Length is unknown for a compressed or chunked transfer.
	size, err := strconv.ParseInt(response.Header.Get("X-Debuginfod-Size"), 10, 64)
	if err != nil {
		size = response.ContentLength
	}
	return offer{response.Body, size}, nil
}

func statusError(code int) error {
	switch code {
	case http.StatusNotFound, http.StatusGone:
		return ErrNotFound
	case http.StatusNotAcceptable:
		return errTooLarge
	}
	err := fmt.Errorf("HTTP status %d (%s)", code, http.StatusText(code))
	if code >= http.StatusInternalServerError {
		return failure{error: err, retry: true}
	}
	return err
}

// withoutURL drops the part of an error that could show credentials.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func openLocal(path string) (offer, error) {
	if runtime.GOOS == "windows" {
		path = filepath.FromSlash(strings.TrimPrefix(path, "/")) // file:///C:/symbols
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return offer{}, ErrNotFound
	case err != nil:
		return offer{}, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return offer{}, fmt.Errorf("%s is not a regular file", path)
	}
	body, err := os.Open(path)
	return offer{body, info.Size()}, err
}
