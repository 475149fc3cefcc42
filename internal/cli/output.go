package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"btfilt/format"
)

// An output makes the writers of the chosen format.
type output struct {
	name    string
	options format.Options
	stdout  io.Writer

	stepSummary *os.File
	current     format.Writer
	currentName string
}

func newOutput(config *config, console *console) (*output, error) {
	o := &output{name: config.formatName, options: config.format, stdout: stdout{console}}
	o.options.Color = config.color == "always" ||
		config.color == "auto" && os.Getenv("NO_COLOR") == "" && isCapableTerminal(os.Stdout)
	if o.name != "github" {
		return o, nil
	}
	o.options.Color, o.options.Workspace = false, os.Getenv("GITHUB_WORKSPACE")
	var err error
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		o.stepSummary, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	}
	return o, err
}

func isCapableTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// echoes reports whether the output is the log itself, changed.
func (o *output) echoes() bool {
	return o.name == "auto" || o.name == "text" || o.name == "thrift" || o.name == "sanitizer"
}

func (o *output) formatFor(isThrift bool) string {
	switch {
	case o.name != "auto":
		return o.name
	case isThrift:
		return "thrift"
	}
	return "text"
}

// writer returns the writer of a format, and finishes that of any other.
func (o *output) writer(name string) (_ format.Writer, err error) {
	if name == o.currentName {
		return o.current, nil
	}
	if o.current != nil {
		err = o.current.Close()
	}
	makers := map[string]func(io.Writer, format.Options) format.Writer{
		"text": format.Text, "thrift": format.Thrift, "sanitizer": format.Sanitizer,
		"json": format.JSON, "folded": format.Folded, "summary": format.Summary, "github": o.github,
	}
	o.current, o.currentName = makers[name](o.stdout, o.options), name
	return o.current, err
}

func (o *output) github(w io.Writer, options format.Options) format.Writer {
	var report format.StepSummary
	if info, err := o.stepSummary.Stat(); err == nil {
		report = format.StepSummary{Writer: o.stepSummary, Size: info.Size()}
	}
	return format.GitHub(w, report, options)
}

func (o *output) close() (err error) {
	if o.current != nil {
		err = o.current.Close()
	}
	if o.stepSummary != nil {
		err = cmp.Or(err, o.stepSummary.Close())
	}
	return err
}

// stdout takes the progress line off a shared terminal before it writes.
type stdout struct{ console *console }

func (s stdout) Write(p []byte) (int, error) {
	s.console.idle()
	n, err := os.Stdout.Write(p)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("standard output: %w", pathErr.Err)
	}
	return n, err
}
