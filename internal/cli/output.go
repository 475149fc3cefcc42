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

// An output makes the writers that the logs need.
type output struct {
	options format.Options
	stdout  io.Writer

	stepSummary *os.File
	current     format.Writer
	currentName string
}

func newOutput(config *config, console *console) (*output, error) {
	o := &output{options: config.formatOptions, stdout: stdout{console}}
	o.options.Color = config.color == "always" ||
		config.color == "auto" && os.Getenv("NO_COLOR") == "" && isCapableTerminal(os.Stdout)
	o.options.Notice = console.notice
	if o.options.Weight != "" && !config.format.Echoes && !config.format.Weighs {
		console.notice("--weight has no effect on --format " + config.format.Name)
	}
	if config.format.UsesWorkspace {
		o.options.Workspace = os.Getenv("GITHUB_WORKSPACE")
	}
	var err error
	o.options.Baseline, err = loadBaselines(config)
	if err != nil {
		return nil, err
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" && config.format.ForActions {
		o.stepSummary, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	}
	return o, err
}

func isCapableTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// writer returns the writer of a format, and finishes that of any other.
func (o *output) writer(f format.Format) (format.Writer, error) {
	if f.Name == o.currentName {
		return o.current, nil
	}
	if err := o.closeWriter(); err != nil {
		return nil, err
	}
	// Measured only now, since the program that writes the log may have added to the page.
	if info, err := o.stepSummary.Stat(); err == nil {
		o.options.StepSummary = format.StepSummary{Writer: o.stepSummary, Size: info.Size()}
	}
	o.current = f.New(o.stdout, o.options)
	o.currentName = f.Name
	return o.current, nil
}

func (o *output) closeWriter() error {
	if o.current == nil {
		return nil
	}
	return o.current.Close()
}

func (o *output) close() error {
	err := o.closeWriter()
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
