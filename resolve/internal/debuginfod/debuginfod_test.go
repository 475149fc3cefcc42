package debuginfod

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
)

const (
	shopID  = "7ac3000102030405060708090a0b0c0d0e0f1011"
	otherID = "0badc0de0badc0de"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

// A user is a client, with what it was told.
type user struct {
	*Client
	root              string
	notices, progress []string
}

func newUser(t *testing.T, verify func(path, buildID string) error, e env) *user {
	t.Helper()
	if _, ok := e["DEBUGINFOD_CACHE_PATH"]; !ok {
		e["DEBUGINFOD_CACHE_PATH"] = filepath.Join(t.TempDir(), "cache")
	}
	u := &user{root: e["DEBUGINFOD_CACHE_PATH"]}
	u.Client = New(Options{
		Getenv:   e.get,
		Check:    checkStart,
		Verify:   verify,
		Notice:   func(message string) { u.notices = append(u.notices, message) },
		Progress: func(message string) { u.progress = append(u.progress, message) },
	})
	t.Cleanup(func() { u.Close() })
	return u
}

func (u *user) wantFile(t *testing.T, buildID string, kind Kind, want []byte) (path string) {
	t.Helper()
	path, err := u.Fetch(t.Context(), buildID, kind)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(read(t, path), want) {
		t.Errorf("%s is not the file that was served", path)
	}
	return path
}

func (u *user) wantMiss(t *testing.T, buildID string) {
	t.Helper()
	if _, err := u.Fetch(t.Context(), buildID, DebugInfo); !errors.Is(err, ErrNotFound) {
		t.Errorf("Fetch: %v; want ErrNotFound", err)
	}
}

func (u *user) wantError(t *testing.T, buildID, message string) {
	t.Helper()
	_, err := u.Fetch(t.Context(), buildID, DebugInfo)
	if err == nil || errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), message) {
		t.Errorf("Fetch: %v; want an error with %q", err, message)
	}
}

// wantNotices takes a part of each notice.
func (u *user) wantNotices(t *testing.T, parts ...string) {
	t.Helper()
	ok := len(u.notices) == len(parts)
	for i := 0; ok && i < len(parts); i++ {
		ok = strings.Contains(u.notices[i], parts[i])
	}
	if !ok {
		t.Errorf("notices are %q; want %q", u.notices, parts)
	}
}

func (u *user) wantCached(t *testing.T, want ...string) {
	t.Helper()
	got, err := fs.Glob(os.DirFS(u.root), "*/*")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("cache (-want +got): %v\n%s", err, diff)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func verifyELF(path, buildID string) error {
	f, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	note, err := f.Section(".note.gnu.build-id").Data()
	if err != nil {
		return err
	}
	if got := hex.EncodeToString(note[16:]); got != buildID {
		return fmt.Errorf("its build ID is %s", got)
	}
	return nil
}

func TestRealServer(t *testing.T) {
	testenv.Need(t, "gcc", "objcopy", "debuginfod-find")
	dir := t.TempDir()
	write(t, filepath.Join(dir, "shop.c"), "int main(void) { return 0; }\n")
	for _, command := range [][]string{
		{"gcc", "-g", "-Wl,--build-id=0x" + shopID, "-o", "shop", "shop.c"},
		{"objcopy", "--only-keep-debug", "shop", "shop.debug"},
		{"objcopy", "--strip-all", "shop"},
	} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	debug, program := read(t, filepath.Join(dir, "shop.debug")), read(t, filepath.Join(dir, "shop"))
	url := testenv.Debuginfod(t, dir)
	nowhere := "file://" + t.TempDir()
	find := func(url, root, buildID string) (string, error) {
		cmd := exec.Command("debuginfod-find", "debuginfo", buildID)
		cmd.Env = []string{"DEBUGINFOD_URLS=" + url, "DEBUGINFOD_CACHE_PATH=" + root}
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	}

	t.Run("fetches into a cache that elfutils reads", func(t *testing.T) {
		u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": url + "/"})
		path := u.wantFile(t, strings.ToUpper(shopID), DebugInfo, debug)
		u.wantFile(t, shopID, Executable, program)
		u.wantMiss(t, otherID)
		u.wantNotices(t)
		u.wantCached(t, otherID+"/debuginfo", shopID+"/debuginfo", shopID+"/executable")
		if got, err := find(nowhere, u.root, shopID); got != path {
			t.Errorf("debuginfod-find = %q, %v; want %q", got, err, path)
		}
		start := "downloading debug info 7ac30001... from " + strings.TrimPrefix(url, "http://") + ": "
		end := fmt.Sprintf(" of %d kB", len(debug)/1000)
		if len(u.progress) == 0 || !strings.HasPrefix(u.progress[0], start) || !strings.HasSuffix(u.progress[0], end) {
			t.Errorf("progress is %q; want %s...%s", u.progress, start, end)
		}
	})
	t.Run("reads what elfutils cached", func(t *testing.T) {
		u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": nowhere})
		if _, err := find(url, u.root, shopID); err != nil {
			t.Fatal(err)
		}
		u.wantFile(t, shopID, DebugInfo, debug)
	})
	t.Run("believes a miss that elfutils cached", func(t *testing.T) {
		u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": url})
		if path, err := find(nowhere, u.root, shopID); err == nil {
			t.Fatalf("debuginfod-find found %s", path)
		}
		u.wantMiss(t, shopID)
	})
	t.Run("replaces a bad cached file", func(t *testing.T) {
		u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": strings.TrimPrefix(url, "http://")})
		write(t, filepath.Join(u.root, shopID, "debuginfo"), "rubbish")
		u.wantFile(t, shopID, DebugInfo, debug)
	})
	t.Run("obeys the size limit", func(t *testing.T) {
		u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": url, "DEBUGINFOD_MAXSIZE": "100"})
		u.wantError(t, shopID, "DEBUGINFOD_MAXSIZE")
		u.wantCached(t)
	})
	t.Run("works without a cache", func(t *testing.T) {
		for _, root := range []string{"", filepath.Join(dir, "shop.c", "cache")} {
			u := newUser(t, verifyELF, env{"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": root})
			path := u.wantFile(t, shopID, DebugInfo, debug)
			u.wantFile(t, shopID, Executable, program)
			u.wantMiss(t, otherID)
			u.wantNotices(t, "will not be kept")
			if err := u.Close(); err != nil {
				t.Error(err)
			}
			if _, err := os.Stat(path); err == nil {
				t.Errorf("%s is left after Close", path)
			}
		}
	})
}

func TestNoServers(t *testing.T) {
	for _, urls := range []string{"", " ", "ima:ignore"} {
		u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": urls})
		if u.Client != nil {
			t.Errorf("there is a client for %q", urls)
		}
		write(t, filepath.Join(u.root, shopID, "debuginfo"), shopID)
		u.wantMiss(t, shopID)
	}
}

func TestBadRequests(t *testing.T) {
	u := newUser(t, verifyText, env{"DEBUGINFOD_URLS": "file://" + t.TempDir()})
	for _, id := range []string{"", "..", "ab/../../cd0", `ab\..\cd`, "abc", "ab\x00d", "0xab", strings.Repeat("ab", 65)} {
		u.wantError(t, id, "in hex")
	}
	if _, err := u.Fetch(t.Context(), shopID, "../x"); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("a bad kind gives %v", err)
	}
	if _, err := os.Stat(u.root); err == nil {
		t.Error("the cache was created")
	}
}

func TestCacheRoot(t *testing.T) {
	home, oldHome := t.TempDir(), t.TempDir()
	write(t, filepath.Join(oldHome, ".debuginfod_client_cache", "cache_miss_s"), "600")
	for want, e := range map[string]env{
		"":                                    {},
		"/chosen":                             {"DEBUGINFOD_CACHE_PATH": "/chosen", "HOME": oldHome},
		oldHome + "/.debuginfod_client_cache": {"HOME": oldHome, "XDG_CACHE_HOME": "/xdg"},
		"/xdg/debuginfod_client":              {"HOME": home, "XDG_CACHE_HOME": "/xdg"},
		home + "/.cache/debuginfod_client":    {"HOME": home},
	} {
		if got := cacheRoot(e.get); filepath.ToSlash(got) != filepath.ToSlash(want) {
			t.Errorf("cacheRoot(%v) = %q; want %q", e, got, want)
		}
	}
}
