package dialect

import (
	"cmp"
	"strings"

	"btfilt/parse/internal/ips"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// appleIPS is a crash report in JSON. Package ips reads it, and its one rule only says where one may start.
func appleIPS() *Dialect {
	traits := model.Traits{FramePointers: true, Outside: true}
	return &Dialect{Name: "ips", Extends: "apple", Traits: traits, ManyStacks: true, rules: []rule{{hint: ips.Hints, opensIPS: true}}}
}

// An ipsTeller turns one report into events.
type ipsTeller struct {
	*Reader
	report *ips.Report
	tell   func(Event, *ips.Frame)
}

// DescribeIPS tells the events of a whole report, each with its frame if it has one.
// The stack that decides comes first.
func (r *Reader) DescribeIPS(report *ips.Report, tell func(Event, *ips.Frame)) {
	t := ipsTeller{r, report, func(e Event, f *ips.Frame) {
		e.Dialect = r.grammar.rules[r.grammar.IPSRule].dialect
		tell(e, f)
	}}
	if report.Overflowed {
		t.tell(Event{Kind: Notice, Name: "an .ips report has too many frames or images, and only its start was read"}, nil)
	}
	if report.Exception != "" {
		t.tell(Event{Kind: SecondAccount, Heading: t.heading(), PID: report.PID}, nil)
	}
	t.stack(NextStack, report.Thrown, model.ReturnAddress)
	for i, thread := range report.Threads {
		if report.Crashed(i) {
			t.stack(NextStack, thread.Frames, model.Exact)
		}
	}
	for i, thread := range report.Threads {
		if !report.Crashed(i) {
			t.stack(BystanderStack, thread.Frames, model.Exact)
		}
	}
	t.tell(Event{Kind: StackEnd}, nil)
}

// heading prefers the program's own reason to the signal, as a report in text does.
func (t *ipsTeller) heading() *Heading {
	report := t.report
	for _, message := range report.Messages {
		for line := range strings.Lines(message) {
			if reason := t.reasonIn([]byte(strings.TrimSpace(line))); reason != nil {
				return reason
			}
		}
	}
	h := &Heading{Crash: machCrash(report.Exception, report.Signal), Title: report.Exception}
	if report.Signal != "" {
		h.Title += " (" + report.Signal + ")"
	}
	if len(report.Thrown) > 0 {
		h.Crash = "exception"
	}
	switch {
	case report.ThrownName != "":
		h.Title = "Terminating app due to uncaught exception '" + report.ThrownName + "', reason: '" + report.ThrownReason + "'"
	case report.Subtype != "":
		h.Title += ": " + report.Subtype
	}
	h.Title = Title([]byte(h.Title))
	return h
}

// reasonIn returns why a program failed, if some text says.
func (r *Reader) reasonIn(text []byte) *Heading {
	var candidates pattern.Set
	r.grammar.Hints.Find(text, &candidates)
	line := &Line{Body: speaker.Body{Text: text}, Printed: &unwrap.Line{Text: text}}
	for _, e := range r.Describe(line, candidates).Events {
		if e.Kind == Reason {
			return e.Heading
		}
	}
	return nil
}

func (t *ipsTeller) stack(announcement Kind, frames []ips.Frame, position model.Position) {
	if len(frames) == 0 {
		return
	}
	t.tell(Event{Kind: StackEnd}, nil)
	t.tell(Event{Kind: announcement}, nil)
	for i := range frames {
		f := &frames[i]
		e := Event{Kind: Frame, Number: i, Frame: t.frame(f)}
		e.Frame.Position = position
		t.tell(e, f)
		if !f.Inlined { // or the next has the same address
			position = model.ReturnAddress
		}
	}
}

func (t *ipsTeller) frame(f *ips.Frame) model.Frame {
	frame := model.Frame{Site: f.Where.Site, Kind: model.NameOnly}
	if !isPlaceholder([]byte(f.Symbol)) {
		frame.Symbol, frame.SymbolOffset, frame.HasSymbolOffset = f.Symbol, sizeOf(f.SymbolOffset), f.HasSymbolOffset
	}
	if f.File != "" && f.Line != 0 {
		frame.Locations = []model.Location{{Function: frame.Symbol, File: f.File, Line: f.Line}}
	}
	image := t.report.ImageOf(f)
	if image == nil {
		return frame
	}
	frame.Kind, frame.Address, frame.HasAddress = model.Absolute, model.Address(image.Base+f.Offset), true
	if image.Base != 0 {
		frame.Kind, frame.Offset = model.BaseRelative, model.Offset(f.Offset)
		frame.Object, frame.Machine = cmp.Or(image.Path, image.Name), image.Machine
	}
	if new(captures).find(onlyUUID, []byte(image.UUID)) {
		frame.BuildID = t.buildIDOf([]byte(image.UUID))
	}
	return frame
}
