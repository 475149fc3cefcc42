package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"btfilt/internal/testenv"
)

const nobodyID = 65534

// A liveChild is testdata/live/jit.c, waiting.
type liveChild struct {
	pid, trace string
	stop       func()
}

func buildLiveChild(t *testing.T) string {
	dir := t.TempDir()
	testenv.Run(t, dir, "gcc", "-g", testenv.Path("live/jit.c"), "-o", "jit", "-ldl")
	return filepath.Join(dir, "jit")
}

func startLiveChild(t *testing.T, args ...string) (child liveChild) {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	child.pid = strconv.Itoa(cmd.Process.Pid)
	child.stop = func() {
		stdin.Close()
		_ = cmd.Wait() // it may have been stopped before
	}
	t.Cleanup(child.stop)
	lines := bufio.NewScanner(stdout)
	for lines.Scan() && strings.HasPrefix(lines.Text(), "[") {
		child.trace += lines.Text() + "\n"
	}
	return child
}

// annotated is the child's trace as btfilt should print it.
func (c liveChild) annotated(t *testing.T) string {
	lines := strings.Fields(c.trace)
	if len(lines) != 3 {
		t.Fatalf("the child printed %q", c.trace)
	}
	return fmt.Sprintf("%s\n    -> rule:apply discount+0x3\n%s\n    -> main at %s:%d\n%s\n    -> time+0x1\n",
		lines[0], lines[1], testenv.Path("live/jit.c"), testenv.Line(t, "live/jit.c", "native"), lines[2])
}

func TestPIDResolvesALiveChild(t *testing.T) {
	t.Parallel()
	program := buildLiveChild(t)
	check := func(t *testing.T, child liveChild) {
		r := btfilt(t, child.trace, "--pid", child.pid)
		assertEqual(t, r.stdout+r.stderr, child.annotated(t))
	}
	t.Run("running", func(t *testing.T) { check(t, startLiveChild(t, program)) })

	t.Run("exiting", func(t *testing.T) {
		child := startLiveChild(t, program)
		p := startPiped(t, command(t, "--pid", child.pid))
		p.send("attached\n")
		p.expect("attached\n")
		child.stop()
		p.send(child.trace)
		p.expect(child.annotated(t))
		p.endQuietly()
	})

	t.Run("other namespaces", func(t *testing.T) {
		testenv.Need(t, "unshare")
		unshare := []string{"--map-root-user", "--mount", "--pid", "--fork", "sh", "-c"}
		if exec.Command("unshare", append(unshare, "mount -t tmpfs none /tmp")...).Run() != nil {
			t.Skip("namespaces are not allowed here")
		}
		// The program and its perf map exist only in the child's own /tmp.
		script := `exec 3<"$0" && mount -t tmpfs none /tmp && cat <&3 >/tmp/inside && chmod +x /tmp/inside && exec /tmp/inside`
		child := startLiveChild(t, append(append([]string{"unshare"}, unshare...), script, program)...)
		children, err := os.ReadFile(fmt.Sprintf("/proc/%s/task/%[1]s/children", child.pid))
		if err != nil {
			t.Skip("this kernel does not list children")
		}
		child.pid = strings.TrimSpace(string(children))
		check(t, child)
	})

	t.Run("no permission", func(t *testing.T) {
		child := startLiveChild(t, program, "private")
		cmd := command(t, "--pid", child.pid)
		if os.Geteuid() == 0 {
			// Through a descriptor, since the binary's folder is private.
			binary, err := os.Open(cmd.Path)
			if err != nil {
				t.Fatal(err)
			}
			defer binary.Close()
			cmd.Path = "/proc/self/fd/3"
			cmd.Dir = "/"
			cmd.ExtraFiles = []*os.File{binary}
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyID, Gid: nobodyID}}
		}
		r := outcome(t, cmd, child.trace)
		assertEqual(t, r.status, 1)
		assertContains(t, r.stderr, "process "+child.pid+": permission denied")
	})

	t.Run("deleted", func(t *testing.T) {
		child := startLiveChild(t, program)
		if err := os.Remove(program); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, program, testenv.Read(t, filepath.Join(sampleBin(), "shop")))
		check(t, child)
	})
}

func TestPIDOfNoProcess(t *testing.T) {
	t.Parallel()
	r := outcome(t, command(t, "--pid", "999999999"), "")
	assertEqual(t, r.status, 1)
	assertContains(t, r.stderr, "process 999999999: no such process")
}

func TestPerfMapIsFoundUnaskedOnlyIfTrusted(t *testing.T) {
	t.Parallel()
	pid := 900_000_000 + os.Getpid() // more than any process has
	path := fmt.Sprintf("/tmp/perf-%d.map", pid)
	t.Cleanup(func() { os.Remove(path) })
	const entry = "7f0000001000 10 hot loop\n"
	log := perfStamp(pid, 1) + "\n\t    7f0000001004\n"
	refused := func(t *testing.T, err error, why string) {
		defer os.Remove(path)
		if err != nil {
			t.Fatal(err)
		}
		r := btfilt(t, log)
		assertEqual(t, r.stdout, log)
		assertContains(t, r.stderr, path+" was not read", why)
	}

	t.Run("link", func(t *testing.T) {
		refused(t, os.Symlink(testenv.Write(t, filepath.Join(t.TempDir(), "map"), entry), path), "not a regular file")
	})
	t.Run("pipe", func(t *testing.T) { refused(t, syscall.Mkfifo(path, 0o600), "not a regular file") })
	t.Run("another user's", func(t *testing.T) {
		if os.Geteuid() != 0 {
			t.Skip("only root can give a file away")
		}
		err := os.Chown(testenv.Write(t, path, entry), nobodyID, nobodyID)
		assertEqual(t, foldedOf(t, log, "--map", path), "hot loop 1\n")
		refused(t, err, "another user")
	})
	t.Run("own", func(t *testing.T) {
		testenv.Write(t, path, entry)
		assertEqual(t, foldedOf(t, log), "hot loop 1\n")
		// A forked child runs code that its parent generated.
		assertEqual(t, foldedOf(t, perfStamp(pid+1, 1)+"\n\t    7f0000001004 [unknown] ("+path+")\n"), "hot loop 1\n")
	})
}

func TestPIDOfNode(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	const script = `function addToCart(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s }
for (let i = 0; i < 300; i++) addToCart(1e4)
console.log("ready"); process.stdin.resume()`
	cmd := exec.Command("node", "--perf-basic-prof", "--no-concurrent-recompilation", "-e", script)
	cmd.Dir = t.TempDir()
	node := startPiped(t, cmd)
	path := fmt.Sprintf("/tmp/perf-%d.map", cmd.Process.Pid)
	t.Cleanup(func() { os.Remove(path) })
	node.expect("ready\n")

	var start uint64
	var name string
	for line := range strings.Lines(testenv.Read(t, path)) {
		if words := strings.SplitN(strings.TrimSpace(line), " ", 3); strings.Contains(line, "addToCart") {
			start, _ = strconv.ParseUint(strings.TrimPrefix(words[0], "0x"), 16, 64)
			name = words[2]
		}
	}
	frame := fmt.Sprintf("[%#x]\n", start+2)
	assertContains(t, name, "addToCart")
	assertEqual(t, btfilt(t, frame, "--pid", strconv.Itoa(cmd.Process.Pid)).stdout, frame+"    -> "+name+"+0x2\n")
	node.stdin.Close()
	node.wait()
}
