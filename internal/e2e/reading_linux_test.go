package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"btfilt/internal/testenv"
)

// onScreen runs a command on a pseudo-terminal, types keys, and returns all that shows.
func onScreen(t *testing.T, cmd *exec.Cmd, keys string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		testenv.Lacking(t, "a pseudo-terminal")
	}
	defer screen.Close()
	number, numberErr := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	unlockErr := unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	if err := errors.Join(numberErr, unlockErr, err, cmd.Start(), terminal.Close()); err != nil {
		t.Fatal(err)
	}
	_, err = screen.WriteString(keys)
	shown, _ := io.ReadAll(screen) // it ends with an error once the command has
	if err := errors.Join(err, cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	return string(shown)
}

func TestColourIsForTerminalsUnlessDeclined(t *testing.T) {
	t.Parallel()
	log := testenv.Write(t, filepath.Join(t.TempDir(), "log"), loadShopRun(t).frames[5].glibc+"\n")
	for _, c := range []struct {
		variable, when string
		coloured       bool
	}{
		{"NO_COLOR=", "auto", true},
		{"NO_COLOR=0", "auto", false},
		{"NO_COLOR=1", "always", true},
		{"NO_COLOR=", "never", false},
		{"TERM=dumb", "auto", false},
	} {
		cmd := command(t, "--color", c.when, log)
		cmd.Env = append(cmd.Env, "TERM=xterm", c.variable)
		shown := onScreen(t, cmd, "")
		if strings.Contains(shown, "\x1b[1mmain") != c.coloured || !strings.Contains(shown, "main") {
			t.Errorf("%s and --color %s showed %q", c.variable, c.when, shown)
		}
	}
}

func TestWaitingAtATerminalIsExplained(t *testing.T) {
	t.Parallel()
	const endOfInput = "\x04"
	assertContains(t, onScreen(t, command(t), endOfInput), "waiting for a log on standard input")
}
