package debuginfod

import (
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// defaultTimeout is far below elfutils' 90 s, since a log waits behind it.
	defaultTimeout = 4 * time.Second
	defaultRetries = 2
)

// settings are what the environment asks for. A limit of zero is no limit.
type settings struct {
	servers      []*server
	skipsServers bool          // some of DEBUGINFOD_URLS cannot be used
	timeout      time.Duration // for the first response, and for each silence after it
	maxTime      time.Duration // for a whole fetch
	maxSize      int64
	retries      int64
	headers      http.Header
}

func readSettings(getenv func(string) string, report *reporter) settings {
	number := func(name string, standard float64) float64 {
		text := strings.TrimSpace(getenv(name))
		if text == "" {
			return standard
		}
		if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) {
			return max(0, min(n, 1<<62))
		}
		report.notice("ignoring %s: %q is not a number", name, text)
		return standard
	}
	duration := func(name string, standard time.Duration) time.Duration {
		return time.Duration(min(number(name, standard.Seconds())*float64(time.Second), 1<<62))
	}
	s := settings{
		timeout: duration("DEBUGINFOD_TIMEOUT", defaultTimeout),
		maxTime: duration("DEBUGINFOD_MAXTIME", 0),
		maxSize: int64(number("DEBUGINFOD_MAXSIZE", 0)),
		retries: int64(number("DEBUGINFOD_RETRY_LIMIT", defaultRetries)),
		headers: readHeaders(getenv("DEBUGINFOD_HEADERS_FILE"), report),
	}
	if s.maxSize > 0 {
		s.headers.Set("X-Debuginfod-Maxsize", strconv.FormatInt(s.maxSize, 10))
	}
	s.servers, s.skipsServers = readServers(getenv("DEBUGINFOD_URLS"), report)
	return s
}

// isPolicy recognises the words that say whether the servers after them must
// have their signatures checked.
func isPolicy(word string) bool { return strings.HasPrefix(word, "ima:") }

func readServers(urls string, report *reporter) (servers []*server, skipped bool) {
	enforcing := false
	seen := map[string]bool{}
	for i, word := range strings.Fields(urls) {
		if isPolicy(word) {
			enforcing = word == "ima:enforcing" || enforcing && word != "ima:ignore"
			continue
		}
		switch s, ok := newServer(word); {
		case !ok: // the word is not shown, since it may hold a password
			report.notice("ignoring word %d of DEBUGINFOD_URLS: not an http, https or file URL", i+1)
			skipped = true
		case enforcing:
			report.notice("ignoring %s: ima:enforcing needs signature checks, which are not supported", s.name)
			skipped = true
		case !seen[s.url.String()]:
			seen[s.url.String()] = true
			servers = append(servers, s)
		}
	}
	return servers, skipped
}

func readHeaders(path string, report *reporter) http.Header {
	headers := http.Header{}
	if path == "" {
		return headers
	}
	text, err := os.ReadFile(path)
	if err != nil {
		report.notice("ignoring DEBUGINFOD_HEADERS_FILE: %v", err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		if name, value, ok := strings.Cut(line, ":"); ok && name != "" && !strings.ContainsAny(name, " \t") {
			headers.Add(name, strings.TrimSpace(value))
		} else if line != "" {
			report.notice("ignoring line %d of %s: not a header", i+1, path)
		}
	}
	return headers
}
