package assemble

import (
	"bytes"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

func (s *stream) startEntry(e *dialect.Event) {
	s.startReport(e.Dialect, byFrame)
	s.open(e.Dialect)
	s.draft.Profile = e.Profile
	s.weigh(e)
	s.justFound = s.draft
}

func (s *stream) changeProcess(e *dialect.Event) {
	if e.Sample.HasTime {
		s.sample.Time = e.Sample.Time
	}
	// Samples that have no heading belong to whoever was last heard of.
	s.sample.Sampled = true
	s.sample.Thread = e.Sample.Thread
	e.Change.Time = s.sample.Time
	s.found.Events = append(s.found.Events, *e.Change)
}

func (s *stream) startSample(e *dialect.Event) {
	if e.Sample.HasThread {
		s.sample.Thread, s.sample.Time = e.Sample.Thread, e.Sample.Time
	}
	if e.Sample.HasThread || e.Sample.Event != "" {
		s.sample.Sampled, s.sample.Labels = true, s.labelsOf(e.Sample.Command)
		s.sample.Event, s.sample.Period = e.Sample.Event, e.Sample.Period
	}
	s.startReport(e.Dialect, byFrame)
	s.report.pid = e.PID
	s.open(e.Dialect)
	profile := s.sample
	profile.Count, profile.Sampled = 1, true
	s.draft.Profile = &profile
}

// labelsOf spares an allocation for each sample.
func (a *Assembler) labelsOf(command string) []model.Label {
	const maxCommands = 4096
	labels, known := a.commands[command]
	if known || command == "" {
		return labels
	}
	if len(a.commands) == maxCommands {
		clear(a.commands)
	}
	labels = []model.Label{{Key: "command", Value: command}}
	a.commands[command] = labels
	return labels
}

// isOutsideRecording reports whether nothing has shown that a number is part of a callchain.
func (s *stream) isOutsideRecording(e *dialect.Event) bool {
	return !s.sample.Sampled && !e.Distinctive
}

func (s *stream) continuesSample(e *dialect.Event) bool {
	d := s.draft
	if d.Profile == nil || !d.Profile.Sampled {
		return false
	}
	return d.count == 0 || s.isAdjacent(e) || s.followsSourceLine()
}

// followsSourceLine reports whether only the line of perf's -F +srcline has come
// since the last entry, and not the empty line that ends a callchain.
func (s *stream) followsSourceLine() bool {
	return s.gap() == 1 && bytes.HasPrefix(s.transcript.LineAbove(s.Speaker), []byte("  "))
}

func (s *stream) startSampleAtFrame(e *dialect.Event) {
	e.Sample = dialect.ThreadlessSample(s.transcript.LineAbove(s.Speaker))
	s.startSample(e)
	s.addSampledFrame(e)
}

func (s *stream) addSampledFrame(e *dialect.Event) {
	d, f := s.draft, &e.Frame
	if n := len(d.Frames); n > 0 {
		previous := &d.Frames[n-1]
		if previous.Address >= kernelSpace && f.Address < kernelSpace {
			f.Position = model.Exact
		}
		// With --call-graph dwarf, an address is repeated for each inlined function.
		switch {
		case previous.Address != f.Address:
		case bytes.HasSuffix(s.transcript.LineAbove(s.Speaker), []byte("(inlined)")):
			f.Position = previous.Position
			d.Frames = d.Frames[:n-1]
		case d.Frames[0].Address == f.Address && (n == 1 || previous.Doubtful):
			// That is not marked if perf has given them one name. Only the code tells it from recursion.
			f.Doubtful = true
		}
		s.hearFrame() // a source line is no gap
	}
	e.Kind = dialect.Frame
	s.take(e)
}
