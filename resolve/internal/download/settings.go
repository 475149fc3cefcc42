package download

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

// settings are what the environment asks of every kind of server. A limit of zero is no limit.
type settings struct {
	timeout time.Duration // for the first response, and for each silence after it
	maxTime time.Duration // for a whole fetch
	maxSize int64
	retries int64
	headers http.Header
}

func readSettings(getenv func(string) string, headersFile string, report *reporter) settings {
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
		headers: readHeaders(headersFile, report),
	}
	if s.maxSize > 0 {
		s.headers.Set("X-Debuginfod-Maxsize", strconv.FormatInt(s.maxSize, 10))
	}
	return s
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
