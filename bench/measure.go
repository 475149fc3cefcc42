package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A race is one job, as each tool is given it.
type race struct {
	btfilt, llvm *entrant
	gimli        *entrant // nil if it cannot do the job
	// btfilt has to print as many lines as the log has, and one for most frames.
	logLines, frames int
}

type entrant struct {
	command []string
	stdin   string // a file
	// questions take the place of stdin. Each waits for the answer to the one before.
	questions []string
	cache     string // a folder that each run starts with a copy of; none means no cache
	best      cost
}

type cost struct {
	wall    time.Duration
	peakMiB float64
}

func (c cost) min(other cost) cost {
	return cost{min(c.wall, other.wall), min(c.peakMiB, other.peakMiB)}
}

func (e *entrant) cell() string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf("%.3f s, %.0f MiB", e.best.wall.Seconds(), e.best.peakMiB)
}

// measure checks that btfilt does the job, and then lets the tools take turns,
// so that a noisy moment favours none.
func (b *bench) measure(r *race) error {
	var printed lineCounter
	if _, err := b.lap(r.btfilt, &printed); err != nil {
		return err
	}
	if added := int(printed) - r.logLines; added < r.frames*9/10 || r.frames == 0 && added != 0 {
		return fmt.Errorf("btfilt added %d lines for %d frames", added, r.frames)
	}
	for range b.laps {
		for _, e := range []*entrant{r.btfilt, r.llvm, r.gimli} {
			if e == nil {
				continue
			}
			spent, err := b.lap(e, nil)
			if err != nil {
				return err
			}
			e.best = cmp.Or(e.best, spent).min(spent)
		}
	}
	return nil
}

// lapCache is the cache of the latest run that had one.
func (b *bench) lapCache() string { return filepath.Join(b.work, "lap-cache") }

// lap runs a tool once under GNU time, since the peak memory of a direct child
// would start at this process's. A nil stdout is the null device.
func (b *bench) lap(e *entrant, stdout io.Writer) (cost, error) {
	cache := "off"
	if e.cache != "" {
		cache = b.lapCache()
		if err := os.RemoveAll(cache); err != nil {
			return cost{}, err
		}
		if err := tool("", "cp", "-a", e.cache, cache); err != nil {
			return cost{}, err
		}
	}
	stdin, err := os.Open(cmp.Or(e.stdin, os.DevNull))
	if err != nil {
		return cost{}, err
	}
	defer stdin.Close()

	var stderr strings.Builder
	cmd := exec.Command("time", append([]string{"-f", `\n%M`}, e.command...)...)
	cmd.Env = append(os.Environ(), "BTFILT_CACHE="+cache, "DEBUGINFOD_URLS=")
	cmd.Stderr = &stderr
	start := time.Now()
	if e.questions != nil {
		err = converse(cmd, e.questions, cmp.Or(stdout, io.Discard))
	} else {
		cmd.Stdin, cmd.Stdout = stdin, stdout
		err = cmd.Run()
	}
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%.2000s", e.command[0], err, &stderr)
	}
	wall := time.Since(start)
	said := strings.TrimSpace(stderr.String())
	kiB, err := strconv.ParseFloat(said[strings.LastIndexByte(said, '\n')+1:], 64)
	return cost{wall, kiB / 1024}, err
}

// converse runs a tool that ends each answer with an empty line.
func converse(cmd *exec.Cmd, questions []string, transcript io.Writer) error {
	ask, askErr := cmd.StdinPipe()
	hear, hearErr := cmd.StdoutPipe()
	if err := errors.Join(askErr, hearErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	answers := bufio.NewReader(io.TeeReader(hear, transcript))
	var err error
	for i := 0; i < len(questions) && err == nil; i++ {
		_, err = fmt.Fprintln(ask, questions[i])
		for line := ""; line != "\n" && err == nil; {
			line, err = answers.ReadString('\n')
		}
	}
	return errors.Join(err, ask.Close(), cmd.Wait())
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
