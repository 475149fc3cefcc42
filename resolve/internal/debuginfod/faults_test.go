package debuginfod

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"btfilt/resolve/internal/download"
)

// verifyText accepts the mocks' files, which begin with their build ID.
func verifyText(path, buildID string) error {
	data, err := os.ReadFile(path)
	if err == nil && !strings.HasPrefix(string(data), buildID) {
		return errors.New("another build ID")
	}
	return err
}

const page = "<html>"

func checkStart(head []byte) error {
	if strings.HasPrefix(string(head), page) {
		return errors.New("a web page")
	}
	return nil
}

type mock struct {
	*httptest.Server
	requests atomic.Int32
}

func newMock(t *testing.T, handle http.HandlerFunc) *mock {
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) wantRequests(t *testing.T, want int32) {
	t.Helper()
	if got := m.requests.Load(); got != want {
		t.Errorf("%d requests; want %d", got, want)
	}
}

func serve(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, shopID) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func sendNow(w http.ResponseWriter, text string) {
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

func stall(w http.ResponseWriter, r *http.Request) {
	sendNow(w, shopID)
	hang(w, r)
}

func endlessPage(w http.ResponseWriter, r *http.Request) {
	sendNow(w, strings.Repeat(page, 1000))
	hang(w, r)
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func cut(header string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(header, "1000")
		serve(w, r)
	}
}

// TestFaults fetches twice from a faulty server: the fault is told once, leaves
// nothing in the cache, and costs a wait at most once.
func TestFaults(t *testing.T) {
	tests := []struct {
		name           string
		handle         http.HandlerFunc
		setting, value string
		message        string
		requests       int32
	}{
		{"no response", hang, "TIMEOUT", "0.5", "no response for 500ms", 1},
		{"no response in the total time", hang, "MAXTIME", "0.5", "DEBUGINFOD_MAXTIME", 1},
		{"stalled download", stall, "TIMEOUT", "0.5", "stalled", 1},
		{"long download", stall, "MAXTIME", "0.5", "DEBUGINFOD_MAXTIME", 2},
		{"large download", stall, "MAXSIZE", "10", "DEBUGINFOD_MAXSIZE", 2},
		{"server error", status(503), "RETRY_LIMIT", "", "503", 6},
		{"server error without retries", status(500), "RETRY_LIMIT", "0", "500", 2},
		{"slow server error", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(download.SlowFailure + 50*time.Millisecond)
			w.WriteHeader(http.StatusBadGateway)
		}, "TIMEOUT", "0", "502", 1},
		{"too large", status(406), "RETRY_LIMIT", "", "larger", 2},
		{"forbidden", status(403), "RETRY_LIMIT", "", "403", 2},
		{"cut download", cut("Content-Length"), "RETRY_LIMIT", "1", "broke off", 4},
		{"cut file", cut("X-Debuginfod-Size"), "RETRY_LIMIT", "1", "broke off", 4},
		{"wrong file", status(200), "RETRY_LIMIT", "", "wrong file", 2},
		{"wrong from its start", endlessPage, "RETRY_LIMIT", "", "wrong file: a web page", 2},
		{"redirect loop", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}, "RETRY_LIMIT", "0", "too many redirects", 7},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			m := newMock(t, test.handle)
			u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": m.URL, "DEBUGINFOD_" + test.setting: test.value})
			u.wantError(t, shopID, test.message)
			u.wantError(t, shopID, test.message)
			u.wantNotices(t, test.message)
			u.wantCached(t)
			m.wantRequests(t, test.requests)
		})
	}
}

func TestDeadServerIsNamedOnceWithoutCredentials(t *testing.T) {
	dead := newMock(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	host := dead.Listener.Addr().String()
	u := newUser(t, verifyText, env{
		"DEBUGINFOD_URLS": "http://secret:secret@" + host + "?key=secret " + newMock(t, http.NotFound).URL,
	})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if _, err := u.Fetch(t.Context(), fmt.Sprintf("%04x", i), DebugInfo); err == nil || strings.Contains(err.Error(), "secret") {
				t.Errorf("Fetch: %v", err)
			}
		})
	}
	group.Wait()
	u.wantNotices(t, "giving up on "+host+": ")
	u.wantCached(t) // the dead server may have had the files
	if strings.Contains(fmt.Sprint(u.notices), "secret") {
		t.Errorf("credentials in %q", u.notices)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	newUser(t, verifyText, env{"DEBUGINFOD_URLS": server.URL}).wantError(t, shopID, "certificate")
}

func TestBadServersDoNotHideAGoodOne(t *testing.T) {
	rejected := make(chan struct{})
	wrong := newMock(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, otherID) })
	good := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		<-rejected
		serve(w, r)
	})
	urls := []string{newMock(t, hang).URL, wrong.URL, newMock(t, http.NotFound).URL, good.URL}
	u := newUser(t, func(path, buildID string) error {
		err := verifyText(path, buildID)
		if err != nil {
			close(rejected)
		}
		return err
	}, env{"DEBUGINFOD_URLS": strings.Join(urls, " "), "DEBUGINFOD_TIMEOUT": "0"})
	u.wantFile(t, shopID, DebugInfo, []byte(shopID))
	u.wantCached(t, shopID+"/debuginfo")
}

func TestSlowDownloadIsNotCut(t *testing.T) {
	t.Parallel()
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request) {
		for _, digit := range shopID {
			sendNow(w, string(digit))
			time.Sleep(30 * time.Millisecond)
		}
	})
	u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": m.URL, "DEBUGINFOD_TIMEOUT": "1"})
	u.wantFile(t, shopID, DebugInfo, []byte(shopID))
	m.wantRequests(t, 1)
}

func TestCancelIsNotTheServersFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			serve(w, r)
			return
		}
		cancel()
		hang(w, r)
	})
	u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": m.URL})
	if _, err := u.Fetch(ctx, shopID, DebugInfo); !errors.Is(err, context.Canceled) {
		t.Errorf("Fetch: %v; want context.Canceled", err)
	}
	u.wantFile(t, shopID, DebugInfo, []byte(shopID))
	u.wantNotices(t)
}

func TestMissesExpire(t *testing.T) {
	m := newMock(t, http.NotFound)
	u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": m.URL})
	missAfter := func(age time.Duration, requests int32) {
		t.Helper()
		if err := os.Chtimes(filepath.Join(u.root, shopID, "debuginfo"), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		u.wantMiss(t, shopID)
		u.wantMiss(t, shopID)
		m.wantRequests(t, requests)
	}
	u.wantMiss(t, shopID)
	missAfter(5*time.Minute, 1)
	missAfter(11*time.Minute, 2)
	write(t, filepath.Join(u.root, "cache_miss_s"), "120\n")
	missAfter(5*time.Minute, 3)
}

func TestClientsShareACache(t *testing.T) {
	m := newMock(t, serve)
	e := env{"DEBUGINFOD_URLS": m.URL}
	users := []*user{newUser(t, verifyText, e), newUser(t, verifyText, e)}
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() { users[i%2].wantFile(t, shopID, DebugInfo, []byte(shopID)) })
	}
	group.Wait()
	users[0].wantCached(t, shopID+"/debuginfo")
	if n := m.requests.Load(); n > 2 {
		t.Errorf("%d downloads by two clients", n)
	}
}

func TestHeadersAndCompression(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		got := fmt.Sprintln(name, password, r.URL.Path, r.Header.Get("X-Team"), r.Header.Get("X-Debuginfod-Maxsize"))
		if want := "ann pw /prefix/buildid/" + shopID + "/executable a: b 5000\n"; got != want {
			t.Errorf("request is %q; want %q", got, want)
		}
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, shopID)
		packer.Close()
	})
	headers := filepath.Join(t.TempDir(), "headers")
	write(t, headers, "\nX-Team: a: b\r\nno colon\n")
	u := newUser(t, verifyText, env{
		"DEBUGINFOD_URLS":         "http://ann:pw@" + m.Listener.Addr().String() + "/prefix",
		"DEBUGINFOD_HEADERS_FILE": headers,
		"DEBUGINFOD_MAXSIZE":      "5000",
		"DEBUGINFOD_TIMEOUT":      "soon",
	})
	u.wantFile(t, shopID, Executable, []byte(shopID))
	u.wantNotices(t, `DEBUGINFOD_TIMEOUT: "soon"`, "line 3")
}

func TestServerList(t *testing.T) {
	signed := newMock(t, serve)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "buildid", shopID, "debuginfo"), shopID+" on disk")
	local := "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
	u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": "ima:enforcing " + signed.URL + " ima:ignore other://x  " + local})
	u.wantFile(t, shopID, DebugInfo, []byte(shopID+" on disk"))
	u.wantMiss(t, otherID)
	u.wantNotices(t, "ima:enforcing", "word 4")
	u.wantCached(t, shopID+"/debuginfo")
	signed.wantRequests(t, 0)
}

func TestProgressAndVerboseVariables(t *testing.T) {
	m := newMock(t, serve)
	for variable, want := range map[string]string{"DEBUGINFOD_PROGRESS": "downloading", "DEBUGINFOD_VERBOSE": "asking"} {
		u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": m.URL, variable: "1"})
		u.wantFile(t, shopID, DebugInfo, []byte(shopID))
		if !strings.Contains(fmt.Sprint(u.notices), want) {
			t.Errorf("with %s, notices are %q; want %q", variable, u.notices, want)
		}
	}
}
