package e2e

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"btfilt/internal/testenv"
)

// hangTimeout only keeps a hung btfilt from hanging the tests.
const hangTimeout = time.Minute

// A pipedRun is a running btfilt whose input stays open.
type pipedRun struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr strings.Builder
}

func startPiped(t *testing.T, cmd *exec.Cmd) *pipedRun {
	t.Helper()
	p := &pipedRun{t: t, cmd: cmd}
	var inErr, outErr error
	p.stdin, inErr = cmd.StdinPipe()
	p.stdout, outErr = cmd.StdoutPipe()
	cmd.Stderr = &p.stderr
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() }) // it has usually ended
	t.Cleanup(cancel)
	return p
}

func (p *pipedRun) send(text string) {
	p.t.Helper()
	if _, err := io.WriteString(p.stdin, text); err != nil {
		p.t.Fatal(err)
	}
}

// sendForever repeats text until btfilt's input is closed.
func (p *pipedRun) sendForever(text string, gap time.Duration) {
	go func() {
		for {
			if _, err := io.WriteString(p.stdin, text); err != nil {
				return
			}
			time.Sleep(gap)
		}
	}()
}

// expect waits for the next output, which has to be text.
func (p *pipedRun) expect(text string) {
	p.t.Helper()
	got := make([]byte, len(text))
	n, _ := io.ReadFull(p.stdout, got)
	assertEqual(p.t, string(got[:n]), text)
}

// wait returns the rest of the output, once btfilt has ended.
func (p *pipedRun) wait() result {
	p.t.Helper()
	rest, _ := io.ReadAll(p.stdout) // a test may have closed it
	if err := p.cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.t.Fatal(err)
	}
	return result{string(rest), p.stderr.String(), p.cmd.ProcessState.ExitCode()}
}

// endQuietly closes the input, after which btfilt has nothing more to say.
func (p *pipedRun) endQuietly() {
	p.t.Helper()
	p.stdin.Close()
	r := p.wait()
	if r != (result{}) {
		p.t.Errorf("it ended with %+v", r)
	}
}

// outcomeInto runs a command whose output goes to a file.
func outcomeInto(t testing.TB, cmd *exec.Cmd, stdout *os.File) result {
	t.Helper()
	var stderr strings.Builder
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
}

func TestTracesAppearWhileThePipeIsOpen(t *testing.T) {
	t.Parallel()
	want := annotatedSample(t)
	p := startPiped(t, command(t, "-d", sampleBin()))
	for range 3 {
		p.send(sampleLog(t, "crash.log"))
		p.expect(want)
	}
	p.endQuietly()
}

func TestGzipIsDecodedWhileThePipeIsOpen(t *testing.T) {
	t.Parallel()
	p := startPiped(t, command(t, "-d", sampleBin()))
	p.send(gzipMember(sampleLog(t, "crash.log")))
	p.expect(annotatedSample(t))
	p.endQuietly()
}

func TestATraceAppearsInAStreamThatIsNeverSilent(t *testing.T) {
	t.Parallel()
	want := annotatedSample(t)
	for _, gap := range []time.Duration{time.Millisecond, 20 * time.Millisecond} {
		p := startPiped(t, command(t, "-d", sampleBin()))
		p.send(sampleLog(t, "crash.log"))
		p.sendForever("tick\n", gap)
		p.expect(want + "tick\n")
		p.stdin.Close()
		assertEqual(t, p.wait().status, 0)
	}
}

func TestAPromptShowsWithoutItsNewline(t *testing.T) {
	t.Parallel()
	p := startPiped(t, command(t, "-d", sampleBin()))
	for _, text := range []string{"Go on? ", "yes\nWorking", ".", ".", "\n"} {
		p.send(text)
		p.expect(text)
	}
	p.send(sampleLog(t, "crash.log") + "Again? ")
	p.expect(annotatedSample(t) + "Again? ")
	p.endQuietly()
}

func TestAMapServesTheTraceBeforeItOnAPipe(t *testing.T) {
	t.Parallel()
	// One frame is too few to infer a load address from.
	const frame = "    @     0x55f0518e11ba  (unknown)\n"
	const memoryMap = "55f0518e0000-55f0518e1000 r--p 00000000 08:01 7 /srv/shop\n" +
		"55f0518e1000-55f0518e2000 r-xp 00001000 08:01 7 /srv/shop\n"
	want := btfilt(t, frame+memoryMap, "--short", "-d", sampleBin()).stdout
	assertContains(t, want, "-> fatal at ")

	p := startPiped(t, command(t, "-q", "--short", "-d", sampleBin()))
	p.send(frame) // and no map comes
	p.expect(frame)
	p.send("the next crash\n" + frame + memoryMap)
	p.expect("the next crash\n" + want)
	p.endQuietly()
}

func TestAReaderMayLeaveEarly(t *testing.T) {
	t.Parallel()
	const line = "a line\n"
	long := strings.Repeat(line+sampleLog(t, "crash.log"), 5000)
	file := testenv.Write(t, filepath.Join(t.TempDir(), "long.log"), long)
	for name, c := range map[string]struct {
		args []string
		want result
	}{
		"a file":          {[]string{file, file}, result{}},
		"an endless pipe": {nil, result{}},
		"--fail-on, met":  {[]string{file, "--fail-on=unresolved"}, result{status: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := startPiped(t, command(t, append(c.args, "-q")...))
			p.sendForever(line, time.Millisecond)
			if c.args == nil {
				p.expect(line)
			} else {
				p.expect(line + "fatal: cart rejected\n./shop")
			}
			p.stdout.Close()
			got := p.wait()
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestFailOnDoesNotPassAnUnreadLog(t *testing.T) {
	t.Parallel()
	p := startPiped(t, command(t, "--fail-on=crash"))
	p.sendForever("a line\n", time.Millisecond)
	p.stdout.Close()
	r := p.wait()
	assertEqual(t, r.status, 1)
	assertOneMessage(t, r.stderr, "standard output")
}
