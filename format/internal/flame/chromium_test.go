package flame_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"btfilt/internal/testenv"
)

// A browser is headless Chromium with one page. It speaks the DevTools protocol
// over two pipes, in JSON messages that end in a zero byte.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	lastID   int
	session  string
}

type params map[string]any

// A reply has the fields of all the results that are read here.
type reply struct {
	TargetID, SessionID string
	Result              struct{ Value string }
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		w.Close()
	})
	return r, w
}

func openInChromium(t *testing.T, svg string) *browser {
	testenv.Need(t, "chromium")
	dir := t.TempDir()
	path := filepath.Join(dir, "flame.svg")
	if err := os.WriteFile(path, []byte(svg), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+filepath.Join(dir, "profile"))
	if os.Geteuid() == 0 { // Chromium's sandbox does not start as root.
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	itsInput, commands := pipe(t)
	replies, itsOutput := pipe(t)
	cmd.ExtraFiles = []*os.File{itsInput, itsOutput}
	// With a pipe here, Wait also waits for the helper processes, which write to the folder.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 10*time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	itsOutput.Close()
	t.Cleanup(func() {
		commands.Close() // which ends it
		if err := cmd.Wait(); err != nil && t.Failed() {
			t.Logf("chromium: %v\n%s", err, cmd.Stderr)
		}
	})
	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	page := b.call("Target.createTarget", params{"url": "file://" + path})
	b.session = b.call("Target.attachToTarget", params{"targetId": page.TargetID, "flatten": true}).SessionID
	b.await(`document.documentElement.classList + " " + document.readyState`, "live complete")
	return b
}

func (b *browser) call(method string, with params) reply {
	b.t.Helper()
	b.lastID++
	command := params{"id": b.lastID, "method": method, "params": with}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	encoded, err := json.Marshal(command)
	if err != nil {
		b.t.Fatal(err)
	}
	if _, err := b.commands.Write(append(encoded, 0)); err != nil {
		b.t.Fatal(err)
	}
	for {
		text, err := b.replies.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
		var message struct {
			ID     int
			Result reply
			Error  json.RawMessage
		}
		if err := json.Unmarshal(text[:len(text)-1], &message); err != nil || message.Error != nil {
			b.t.Fatalf("%s: %s", method, text)
		}
		if message.ID == b.lastID {
			return message.Result
		}
	}
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}).Result.Value
}

// await fails unless the expression comes to have that value.
func (b *browser) await(expression, want string) {
	b.t.Helper()
	var got string
	for range 1000 {
		got = b.evaluate(expression)
		if got == want {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.t.Fatalf("%s\n is %q\nnot %q", expression, got, want)
}

// mouse sends events to the middle of an element.
func (b *browser) mouse(element string, events ...string) {
	b.t.Helper()
	var x, y float64
	middle := b.evaluate(`(r => [r.x + r.width/2, r.y + r.height/2])(` + element + `.getBoundingClientRect())`)
	if _, err := fmt.Sscanf(middle, "%g,%g", &x, &y); err != nil {
		b.t.Fatalf("%s is not on the page: %v", element, err)
	}
	for _, event := range events {
		b.call("Input.dispatchMouseEvent", params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

func (b *browser) click(element string) { b.mouse(element, "mousePressed", "mouseReleased") }

func (b *browser) press(key string) {
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key})
}

func (b *browser) enter(text string) { b.call("Input.insertText", params{"text": text}) }
