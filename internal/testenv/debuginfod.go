package testenv

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// Debuginfod serves the ELF files under dir with elfutils' debuginfod until the
// test ends. It returns the server's loopback URL once dir has been scanned.
func Debuginfod(t testing.TB, dir string) (url string) {
	t.Helper()
	Need(t, "debuginfod")
	home := t.TempDir()
	port := freePort(t)
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	cmd := exec.Command("debuginfod", "--scan-file-dir", "--port="+port, "--concurrency=1",
		"--database="+filepath.Join(home, "index.sqlite"), "--rescan-time=0", "--groom-time=0", dir)
	// With DEBUGINFOD_URLS inherited, it would pass requests on to other servers.
	cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home, "LD_PRELOAD=" + loopbackOnly(t, home)}
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it only ends by being killed or by failing, which the log shows
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})

	url = "http://127.0.0.1:" + port
	fail := func(why string) {
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("debuginfod %s:\n%s", why, output)
	}
	deadline := time.After(time.Minute)
	// The metrics change one by one, so a single idle reading may be a gap
	// between taking a file from the queue and starting on it.
	for idle := 0; idle < 3; {
		select {
		case <-exited:
			fail("exited")
		case <-deadline:
			fail("did not finish scanning")
		case <-time.After(20 * time.Millisecond):
		}
		idle++
		if !hasScanned(url) {
			idle = 0
		}
	}
	return url
}

// loopbackOnly builds a library that keeps a server off the network. Debian 12's
// debuginfod has no option for that, and would listen on every interface.
func loopbackOnly(t testing.TB, dir string) string {
	t.Helper()
	Write(t, filepath.Join(dir, "loopback.c"), `
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *wanted, socklen_t size) {
  if (wanted->sa_family == AF_INET) {
    struct sockaddr_in local = *(const struct sockaddr_in *)wanted;
    inet_pton(AF_INET, "127.0.0.1", &local.sin_addr);
    return syscall(SYS_bind, fd, &local, sizeof local);
  }
  if (wanted->sa_family == AF_INET6) {
    struct sockaddr_in6 local = *(const struct sockaddr_in6 *)wanted;
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &local.sin6_addr);
    return syscall(SYS_bind, fd, &local, sizeof local);
  }
  return syscall(SYS_bind, fd, wanted, size);
}
`)
	Run(t, dir, "gcc", "-shared", "-fPIC", "loopback.c", "-o", "loopback.so")
	return filepath.Join(dir, "loopback.so")
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

var (
	traversed = regexp.MustCompile(`(?m)^thread_work_total\{role="traverse"\} [1-9]`)
	scanning  = regexp.MustCompile(`(?m)^thread_(busy|work_pending)\{role="scan"\} [1-9]`)
)

func hasScanned(url string) bool {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get(url + "/metrics")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	return err == nil && traversed.Match(metrics) && !scanning.Match(metrics)
}
