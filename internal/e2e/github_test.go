package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// inActions runs --format github in a workspace that holds files, with a step
// summary that starts as page, and returns what is added to that.
func inActions(t *testing.T, log, page string, files ...string) (r result, added string) {
	t.Helper()
	workspace := t.TempDir()
	summary := testenv.Write(t, filepath.Join(t.TempDir(), "summary.md"), page)
	for _, file := range files {
		testenv.Write(t, filepath.Join(workspace, file), "source\n")
	}
	cmd := command(t, "--format", "github", "--color", "always")
	cmd.Env = append(cmd.Env, "GITHUB_WORKSPACE="+workspace, "GITHUB_STEP_SUMMARY="+summary)
	r = outcome(t, cmd, strings.ReplaceAll(log, "$WORKSPACE", filepath.ToSlash(workspace)))
	added, kept := strings.CutPrefix(testenv.Read(t, summary), page)
	if r.status != 0 || !kept {
		t.Fatalf("exited with %d, page kept: %v\n%s", r.status, kept, r.stderr)
	}
	return r, added
}

func TestGitHubAnnotationAndReport(t *testing.T) {
	t.Parallel()
	log := namedCrash("SEGV", "zip::read() /opt/zip/read.cc:3", "cart::load(int) /build/src/cart.cc:17:9")
	r, page := inActions(t, log+log, "# Earlier\n", "src/cart.cc")
	assertEqual(t, r.stdout, "::error file=src/cart.cc,line=17,title=AddressSanitizer%3A SEGV (2x)::AddressSanitizer: SEGV%0Aseen at: stdin:2, stdin:6"+
		"%0A   => #0  zip::read() at /opt/zip/read.cc:3%0A      #1  cart::load(int) at /build/src/cart.cc:17\n2 crashes in 1 group, from 1 log.\n")
	assertEqual(t, page, "\n## Native crashes\n\n2 crashes in 1 group, from 1 log.\n\n### 1. SIGSEGV (2x)\n\n```text\nAddressSanitizer: SEGV\n"+
		"signature: SIGSEGV: zip::read < cart::load\nseen at: stdin:2, stdin:6\n"+
		"   => #0  zip::read() at /opt/zip/read.cc:3\n      #1  cart::load(int) at /build/src/cart.cc:17\n```\n")
}

func TestGitHubPathsAreRelativeToTheWorkspace(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"$WORKSPACE/src/cart.cc":          "file=src/cart.cc,line=1,",
		"$WORKSPACE/out/../src/cart.cc":   "file=src/cart.cc,line=1,",
		"/proc/self/cwd/src/cart.cc":      "file=src/cart.cc,line=1,",
		"../src/cart.cc":                  "file=src/cart.cc,line=1,",
		"/container/a,b%/cart.cc":         "file=a%2Cb%25/cart.cc,line=1,",
		"/elsewhere/other.cc":             "",
		"$WORKSPACE/../outside/secret.cc": "",
	} {
		r, _ := inActions(t, namedCrash("SEGV", "f "+source+":1"), "", "cart.cc", "src/cart.cc", "a,b%/cart.cc")
		assertContains(t, r.stdout, "::error "+want+"title=")
	}
}

func TestGitHubTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = "x,line=9::%0A::warning::y ##[error]z ``` </pre><img src=x> [a](b)"
	log := "::stop-commands::now\n" + namedCrash("SEGV "+hostile, hostile+" a.cc:1") + "Backtrace:\n/nowhere/##[error]app(+0x1234) [0x55551234]\n"
	r, page := inActions(t, log, "")
	if all := r.stdout + r.stderr; strings.Contains(all, "##[") || strings.Contains(all, "::%0A") || strings.Contains(all, "\x1b") {
		t.Errorf("text was not escaped:\n%s", all)
	}
	assertEqual(t, len(regexp.MustCompile(`(?m)^::error title=[^:,]*::`).FindAllString(r.stdout, -1)), 2)
	assertEqual(t, strings.Count(r.stdout, "\n"), 3)

	var fence string
	for line := range strings.Lines(page) {
		line = strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimSuffix(line, "text")
		case line == fence:
			fence = ""
		case fence != "" && strings.Contains(line, fence), fence == "" && strings.ContainsAny(line, "<>[]`"):
			t.Errorf("markup can escape in %q", line)
		}
	}
	assertContains(t, page, hostile)
}

func TestGitHubLimits(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("too large")
	}
	var log strings.Builder
	for group := range 100 {
		var frames []string
		for depth := range 30 {
			frames = append(frames, fmt.Sprintf("f%d_%d(%s) a.cc:1", group, depth, strings.Repeat("é%", 200)))
		}
		log.WriteString(namedCrash("SEGV", frames...))
	}
	for _, used := range []int{0, 1<<20 - 50_000, 1<<20 - 10} {
		r, added := inActions(t, log.String(), strings.Repeat("x", used))
		messages := regexp.MustCompile(`(?m)^::error [^:]*::(.*)`).FindAllStringSubmatch(r.stdout, -1)
		assertEqual(t, len(messages), 10)
		for _, m := range messages {
			if len(m[1]) > 4096 || m[1] != strings.ToValidUTF8(m[1], "") {
				t.Errorf("a message of %d bytes is too long or cut inside a character", len(m[1]))
			}
		}
		assertContains(t, r.stdout, "100 crashes in 100 groups, from 1 log. Only the first 10 groups are annotated.\n")
		if used+len(added) > 1<<20 || (added == "") != (used == 1<<20-10) || added != "" && !strings.HasSuffix(added, "cut short to fit.\n") {
			t.Errorf("%d bytes were added to a page of %d", len(added), used)
		}
	}
}
