package debuginfod

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/resolve/internal/download"
)

// isPolicy recognises the words that say whether the servers after them must
// have their signatures checked.
func isPolicy(word string) bool { return strings.HasPrefix(word, "ima:") }

func readService(getenv func(string) string) download.Service {
	service := download.Service{
		Cache: cacheRoot(getenv), NoCache: errors.New("neither DEBUGINFOD_CACHE_PATH nor HOME is set"),
		HeadersFile: getenv("DEBUGINFOD_HEADERS_FILE"),
	}
	enforcing := false
	for i, word := range strings.Fields(getenv("DEBUGINFOD_URLS")) {
		if isPolicy(word) {
			enforcing = word == "ima:enforcing" || enforcing && word != "ima:ignore"
			continue
		}
		switch s, ok := download.NewServer(word); {
		case !ok: // the word is not shown, since it may hold a password
			service.Complaints = append(service.Complaints, fmt.Sprintf("ignoring word %d of DEBUGINFOD_URLS: not an http, https or file URL", i+1))
		case enforcing:
			service.Complaints = append(service.Complaints, fmt.Sprintf("ignoring %s: ima:enforcing needs signature checks, which are not supported", s.Name))
		case !slices.ContainsFunc(service.Servers, s.SameAs):
			service.Servers = append(service.Servers, s)
		}
	}
	// A recorded miss would also stop other programs asking the servers we skip.
	service.RecordsMisses = len(service.Complaints) == 0
	return service
}

func cacheRoot(getenv func(string) string) string {
	if root := getenv("DEBUGINFOD_CACHE_PATH"); root != "" {
		return root
	}
	parent := getenv("XDG_CACHE_HOME")
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); home != "" {
		old := filepath.Join(home, ".debuginfod_client_cache")
		if _, err := os.Stat(old); err == nil {
			return old
		}
		parent = cmp.Or(parent, filepath.Join(home, ".cache"))
	}
	if parent == "" {
		return ""
	}
	return filepath.Join(parent, "debuginfod_client")
}
