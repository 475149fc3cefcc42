package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"btfilt/internal/testenv"
)

// fetching runs btfilt with a debuginfod cache, and servers or other settings.
func fetching(t *testing.T, cache string, settings []string, log string, args ...string) (chains []string, stderr string) {
	t.Helper()
	cmd := command(t, append([]string{"--short", "--format=json"}, args...)...)
	cmd.Env = append(append(cmd.Env, "DEBUGINFOD_CACHE_PATH="+cache, "NO_PROXY=*"), settings...)
	r := outcome(t, cmd, log)
	assertEqual(t, r.status, 0)
	return chainsOf(decodeTraces(t, r.stdout)), r.stderr
}

func servers(urls ...string) []string { return []string{"DEBUGINFOD_URLS=" + strings.Join(urls, " ")} }

// deadServer returns the URL of a port that takes connections and never answers.
func deadServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return "http://" + listener.Addr().String()
}

func TestFetchingFromDebuginfod(t *testing.T) {
	t.Parallel()
	const shared, split variant = "dwz-multi", "clang-dwarf5"
	url := testenv.Debuginfod(t, layout{
		"app": stripped.app(), "app.debug": stripped.file("app.debug"), "common.debug": shared.file("common.debug"), "whole": split.app(),
	}.create(t))
	local := layout{"stripped/app": stripped.app(), "shared/app": shared.app(), "wrong/app": otherBuild.app()}.create(t)
	byID := func(v variant) string { return v.logWithID(t, "/gone/app", readImage(t, v.app()).buildID(t)) }
	for name, test := range map[string]struct {
		variant
		log  string
		args []string
	}{
		"debug info":            {stripped, stripped.log(t, local+"/stripped/app"), nil},
		"executable and more":   {stripped, byID(stripped), nil},
		"unstripped executable": {split, byID(split), nil},
		"dwz file":              {shared, shared.log(t, local+"/shared/app"), nil},
		"past a wrong binary":   {stripped, byID(stripped), []string{"-d", local + "/wrong"}},
	} {
		t.Run(name, func(t *testing.T) {
			cache := t.TempDir()
			// The second run has only the cache.
			for _, settings := range [][]string{servers(deadServer(t), url), servers(deadServer(t))} {
				got, stderr := fetching(t, cache, settings, test.log, test.args...)
				assertEqual(t, got, test.chains(t))
				assertEqual(t, stderr, "")
			}
			got, _ := fetching(t, cache, nil, test.log, test.args...)
			assertContains(t, strings.Join(got, "\n"), " (")
		})
	}

	got, stderr := fetching(t, t.TempDir(), servers(url), byID(otherBuild))
	assertEqual(t, got, otherBuild.refused(t, "no-object"))
	assertOneMessage(t, stderr, "/gone/app: not found")
}

func TestStalledServerIsWaitedForOnce(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	}))
	defer stalled.Close()
	var log strings.Builder
	for _, id := range []string{"aaaa", "bbbb", "cccc"} {
		log.WriteString("next\n" + complete.logWithID(t, "/gone/"+id, strings.Repeat(id, 10)))
	}
	got, stderr := fetching(t, t.TempDir(), append(servers(stalled.URL), "DEBUGINFOD_TIMEOUT=1"), log.String()+complete.log(t, complete.app()))
	assertEqual(t, got[30:], complete.chains(t))
	assertEqual(t, strings.Count(stderr, "giving up on "+stalled.Listener.Addr().String()), 1)
	assertEqual(t, requests.Load() <= 1, true)
}

func TestDownloadIsSetUpOnceInAStream(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, complete.app()) }))
	defer server.Close()
	log := complete.logWithID(t, "/gone/app", readImage(t, complete.app()).buildID(t)) + "over\n"
	want := btfilt(t, log, "-e", complete.app()).stdout
	cmd := command(t, "-v")
	cmd.Env = append(cmd.Env, "DEBUGINFOD_URLS="+server.URL, "DEBUGINFOD_CACHE_PATH="+t.TempDir(), "DEBUGINFOD_PROGRESS=1")
	p := startPiped(t, cmd)
	for range 4 {
		p.send(log)
		p.expect(want)
	}
	p.stdin.Close()
	stderr := p.wait().stderr
	assertContains(t, stderr, "downloading")
	assertEqual(t, strings.Count(stderr, "executable: found"), 1)
}

func TestServerWithAnotherBuildIsNotBelieved(t *testing.T) {
	t.Parallel()
	liar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, otherBuild.app()) }))
	defer liar.Close()
	got, stderr := fetching(t, t.TempDir(), servers(liar.URL), complete.logWithID(t, "/gone/app", readImage(t, complete.app()).buildID(t)))
	assertEqual(t, got, complete.refused(t, "no-object"))
	assertContains(t, stderr, "its build ID is")
}
