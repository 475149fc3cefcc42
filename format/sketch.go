package format

import (
	"fmt"

	"btfilt/format/internal/triage"
)

// A sketch is what a report for a CI system keeps of a crash.
type sketch struct {
	stack string
	// at is its first frame in the workspace that is not machinery.
	at sourceLine
}

// A sourceLine has a path from the workspace. It is zero for a place outside.
type sourceLine struct {
	file string
	line int
}

// A sketcher shows crashes in reports.
type sketcher struct {
	painter
	inWorkspace map[string]string // empty for a file outside
}

func newSketcher(options Options) *sketcher {
	options.NoFunctions = false // a stack of bare lines would not match its signature
	return &sketcher{newPainter(options), map[string]string{}}
}

func (s *sketcher) sketch(crash *triage.Crash) sketch {
	var at sourceLine
	for i := 0; i < len(crash.Stack) && at.file == ""; i++ {
		at = s.sourceOf(&crash.Stack[i])
	}
	return sketch{s.stack(crash, false), at}
}

func (s *sketcher) sourceOf(step *triage.Step) sourceLine {
	const maxRemembered = 50_000
	if step.Line <= 0 || step.Machinery {
		return sourceLine{}
	}
	file, known := s.inWorkspace[step.File]
	if !known {
		if len(s.inWorkspace) == maxRemembered {
			clear(s.inWorkspace)
		}
		if path, inside := s.tree.InWorkspace(step.File); inside {
			file = path
		}
		s.inWorkspace[step.File] = file
	}
	if file == "" {
		return sourceLine{}
	}
	return sourceLine{file, step.Line}
}

// stack returns a crash's frames, each after a newline.
func (s *sketcher) stack(crash *triage.Crash, color bool) string {
	var out []byte
	for i := range crash.Stack {
		step := &crash.Stack[i]
		colors := paletteFor(color, step.Machinery)
		pointer := "  "
		if i == crash.Own {
			pointer = "=>"
		}
		out = fmt.Appendf(colors.alarm.paint(append(out, "\n   "...), pointer), " #%-2d ", step.Number)
		out = s.step(out, step, colors)
		if !step.Machinery {
			out = s.context(out, "\n            ", &step.Location, false, colors)
		}
		if step.Skipped > 0 {
			out = colors.aside.paint(append(out, "\n          "...), skipped(step))
		}
	}
	if crash.Omitted > 0 {
		out = fmt.Appendf(out, "\n      and %s", plural(crash.Omitted, "more frame", "more frames"))
	}
	if crash.Stackless {
		out = append(out, "\n   no stack was printed"...)
		if advice := crash.Trace.Logged.Advice; advice != "" {
			out = fmt.Appendf(out, "; to get one, run with %s", advice)
		}
	}
	return string(out)
}

func (s *sketcher) step(out []byte, step *triage.Step, colors palette) []byte {
	switch {
	case step.Function == "" && step.Line == 0:
		return colors.aside.paint(out, step.Address)
	case step.Function == "":
		return colors.place.close(s.place(colors.place.open(out), &step.Location))
	}
	return s.location(out, &step.Call, colors)
}

func skipped(step *triage.Step) string {
	switch step.Period {
	case 0:
		return fmt.Sprintf("... %d library frames", step.Skipped)
	case 1:
		return fmt.Sprintf("... %d more frames repeat #%d", step.Skipped, step.Number)
	}
	return fmt.Sprintf("... %d more frames repeat #%d to #%d", step.Skipped, step.Number-step.Period+1, step.Number)
}
