package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"btfilt/internal/testenv"
)

func TestAFullDiskExits1(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		testenv.Lacking(t, "/dev/full")
	}
	defer full.Close()
	for _, flag := range []string{"--format=text", "--format=thrift", "--format=sanitizer", "--format=json", "--format=folded", "--format=summary", "--format=github", "--help"} {
		r := outcomeInto(t, command(t, flag, "-q", "-d", sampleBin(), testenv.Path("logs/segv.log")), full)
		assertEqual(t, r.status, 1)
		assertOneMessage(t, r.stderr, "standard output: no space left on device")
	}
}

// awaitDrained returns once btfilt has read all that was sent.
func (p *pipedRun) awaitDrained() {
	p.t.Helper()
	deadline := time.Now().Add(hangTimeout)
	for time.Now().Before(deadline) {
		unread, err := unix.IoctlGetInt(int(p.stdin.(*os.File).Fd()), unix.TIOCINQ)
		if err != nil || unread == 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
	p.t.Fatal("it does not read")
}

// stopWith sends a signal, by which btfilt has to end, and returns the rest of its output.
func (p *pipedRun) stopWith(sent syscall.Signal) string {
	p.t.Helper()
	if err := p.cmd.Process.Signal(sent); err != nil {
		p.t.Fatal(err)
	}
	r := p.wait()
	assertEqual(p.t, p.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(), sent)
	assertEqual(p.t, r.stderr, "")
	return r.stdout
}

func TestASignalWritesOutWhatWasRead(t *testing.T) {
	t.Parallel()
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(sent) { // in a background job, which btfilt would inherit
			signal.Notify(make(chan os.Signal, 1), sent)
		}
		// Neither an unfinished frame nor JSON goes out in a pause.
		const unfinished = "./shop(+0x12"
		p := startPiped(t, command(t, "-d", sampleBin()))
		p.send(sampleLog(t, "crash.log") + unfinished)
		p.awaitDrained()
		assertEqual(t, p.stopWith(sent), annotatedSample(t)+unfinished)

		p = startPiped(t, command(t, "-d", sampleBin(), "--short", "--format=json", "-", testenv.Path("logs/segv.log")))
		p.send(sampleLog(t, "crash.log"))
		p.awaitDrained()
		assertEqual(t, places(decodeTraces(t, p.stopWith(sent))...), complaintStack(t))

		p = startPiped(t, command(t))
		p.sendForever("tick\n", time.Millisecond)
		p.expect("tick\n")
		assertEqual(t, strings.ReplaceAll(p.stopWith(sent), "tick\n", ""), "")
	}
}

// under returns a command that runs another once a shell has set some limits.
func under(t *testing.T, limits string, plain *exec.Cmd) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", limits + ` && exec "$@"`, "sh"}, plain.Args...)...)
	cmd.Dir, cmd.Env = plain.Dir, plain.Env
	return cmd
}

// A flood is a large input: an opening, a piece many times over, and a closing.
type flood struct {
	opening, piece string
	times          int
	closing        string
}

type floodResult struct {
	bytes, lines int
	stderr       string
	peakMiB      int
}

// floodEnd is how each flood's text ends.
const floodEnd = "\nthe end\n"

// pour streams a flood through btfilt, under caps on memory and processor time.
func pour(t *testing.T, f flood) floodResult {
	t.Helper()
	return pourWithin(t, 1_000_000, f)
}

func pourWithin(t *testing.T, dataKiB int, f flood) (r floodResult) {
	t.Helper()
	if testing.Short() || detectsRaces() {
		t.Skip("too large")
	}
	capped := under(t, fmt.Sprintf("ulimit -d %d && ulimit -t 60", dataKiB), command(t, "-d", sampleBin()))
	p := startPiped(t, capped)
	go func() { // a failed write shows as missing output
		_, _ = io.WriteString(p.stdin, f.opening)
		for range f.times {
			_, _ = io.WriteString(p.stdin, f.piece)
		}
		_, _ = io.WriteString(p.stdin, f.closing)
	}()
	buffer := make([]byte, 1<<16)
	tail := ""
	for tail != floodEnd {
		n, err := p.stdout.Read(buffer)
		if err != nil {
			t.Fatalf("after %d bytes: %+v", r.bytes, p.wait())
		}
		r.bytes += n
		r.lines += bytes.Count(buffer[:n], []byte("\n"))
		tail += string(buffer[max(0, n-len(floodEnd)):n])
		tail = tail[max(0, len(tail)-len(floodEnd)):]
	}
	// The peak that wait reports would include this process's own.
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(testenv.Read(t, fmt.Sprintf("/proc/%d/status", capped.Process.Pid)))
	kiB, _ := strconv.Atoi(peak[1])
	p.stdin.Close()
	end := p.wait()
	assertEqual(t, end.status, 0)
	r.stderr = end.stderr
	r.peakMiB = kiB >> 10
	t.Logf("peak memory: %d MiB", r.peakMiB)
	return r
}

func TestAGigabyteLinePassesThrough(t *testing.T) {
	t.Parallel()
	r := pour(t, flood{"first\n", strings.Repeat("x", 1<<20), 1 << 10, "\n" + sampleLog(t, "crash.log") + floodEnd})
	assertEqual(t, r.bytes, len("first\n")+1<<30+len("\n"+annotatedSample(t)+floodEnd))
	assertOneMessage(t, r.stderr, "line 2 is longer than 8 MiB")
}

func TestAGzipBombIsStreamed(t *testing.T) {
	t.Parallel()
	r := pour(t, flood{"", gzipMember(strings.Repeat("\x00", 4<<20)), 1 << 8, gzipMember(floodEnd)})
	assertEqual(t, r.bytes, 1<<30+len(floodEnd))
	assertOneMessage(t, r.stderr, "line 1 is longer than 8 MiB")
}

func TestAMillionFramesAreAllAnnotated(t *testing.T) {
	t.Parallel()
	r := pour(t, flood{"", strings.Repeat("./shop(+0x1281) [0x55f0518e1281]\n", 1000), 1000, floodEnd})
	assertEqual(t, r.lines, 2_000_000+strings.Count(floodEnd, "\n"))
	assertContains(t, r.stderr, "the trace at line 1 has over 100000 frames")
}

func TestASmallContainerLosesNoLog(t *testing.T) {
	t.Parallel()
	const frame = "./shop(+0x1281) [0x55f0518e1281]\n"
	crash, annotated := sampleLog(t, "crash.log"), annotatedSample(t)
	for name, test := range map[string]struct {
		flood
		lines int
	}{
		"many traces":               {flood{"", strings.Repeat(crash, 100), 500, floodEnd}, 50_000 * strings.Count(annotated, "\n")},
		"one long trace":            {flood{"", strings.Repeat(frame, 1000), 300, floodEnd}, 600_000},
		"a long line after a trace": {flood{frame, strings.Repeat("x", 1<<20), 200, floodEnd}, 2},
	} {
		r := pourWithin(t, 224<<10, test.flood)
		if want := test.lines + strings.Count(floodEnd, "\n"); r.lines != want {
			t.Errorf("%s: %d lines, want %d", name, r.lines, want)
		}
	}
}

func TestWhatDoesNotFitInMemoryGetsAMessage(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("too large")
	}
	var crashes strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&crashes, "==%d==ERROR: AddressSanitizer: SEGV on unknown address\n    #0 0x4011 in f%d a.c:1\n\n", i, i)
	}
	const longWindow = "\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00x" // as zstd --long=27 writes to a pipe
	for log, want := range map[string]string{crashes.String(): "different crashes do not fit", longWindow: "zstd window is over the 16 MiB"} {
		cmd := command(t, "--format=summary")
		cmd.Env = append(cmd.Env, "GOMEMLIMIT=32MiB")
		r := outcome(t, cmd, log)
		assertEqual(t, r.status, 1)
		assertOneMessage(t, r.stderr, want)
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	t.Parallel()
	piece := sampleLog(t, "crash.log") + strings.Repeat("GET /orders/123456 status=200 took=12ms from worker seven of the shop\n", 2000)
	const times, extraMiB = 1000, 400
	short := pour(t, flood{"", piece, times, floodEnd})
	long := pour(t, flood{"", piece, times + extraMiB<<20/len(piece), floodEnd})
	if long.peakMiB-short.peakMiB > extraMiB/4 {
		t.Errorf("%d MiB more of the log took the peak from %d to %d MiB", extraMiB, short.peakMiB, long.peakMiB)
	}
}
