// Package testenv gives tests their fixtures, and the outside tools they compile
// and crash programs with.
package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// Need skips the test unless it runs on x86-64 Linux with every tool on PATH.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		Lacking(t, "x86-64 Linux")
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			Lacking(t, tool)
		}
	}
}

// Long skips a test that would take "go test ./..." past two minutes. CI sets
// BTFILT_LONG, and runs these in a step of their own.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("BTFILT_LONG") == "" {
		t.Skip("set BTFILT_LONG=1 to run it")
	}
}

// Lacking skips the test for want of something. CI sets BTFILT_REQUIRE_TOOLS,
// which makes that a failure.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("BTFILT_REQUIRE_TOOLS") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}
