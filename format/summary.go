package format

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"btfilt/format/internal/triage"
	"btfilt/resolve"
)

// A grouper is the part that the formats which sum up crashes share.
type grouper struct {
	*triage.Collector
	painter
}

func newGrouper(options Options) grouper {
	options.NoFunctions = false // a stack of bare lines would not match its signature
	return grouper{triage.NewCollector(triage.NewSigner(options.SignatureIgnore)), newPainter(options)}
}

func (g *grouper) Write(batch *resolve.Batch) error {
	for i := range batch.Traces {
		g.Add(&batch.Traces[i])
	}
	return nil
}

type summaryWriter struct {
	grouper
	w io.Writer
}

// Summary returns the format that groups the crashes of all logs by signature.
func Summary(w io.Writer, options Options) Writer { return &summaryWriter{newGrouper(options), w} }

func (s *summaryWriter) Close() error {
	groups := s.Groups()
	colors := paletteFor(s.Color, false)
	out := append([]byte(s.headline(groups)), '\n')
	for i, g := range groups {
		out = fmt.Appendf(out, "\n%d. ", i+1)
		out = colors.alarm.paint(out, fmt.Sprintf("%dx %s", g.Count, g.Title))
		out = colors.aside.paint(append(out, '\n'), "   signature: "+g.Signature)
		out = colors.aside.paint(append(out, '\n'), "   seen at: "+sightings(g))
		out = append(s.stack(out, g, s.Color), '\n')
	}
	_, err := s.w.Write(out)
	return err
}

func (g *grouper) headline(groups []*triage.Group) string {
	if len(groups) == 0 {
		return fmt.Sprintf("No crashes in %s.", plural(g.Logs(), "log", "logs"))
	}
	total := 0
	for _, group := range groups {
		total += group.Count
	}
	return fmt.Sprintf("%s in %s, from %s.", plural(total, "crash", "crashes"), plural(len(groups), "group", "groups"), plural(g.Logs(), "log", "logs"))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func sightings(g *triage.Group) string {
	var all []string
	for _, s := range g.Sightings {
		all = append(all, fmt.Sprintf("%s:%d", cmp.Or(s.Log, "stdin"), s.Line))
	}
	if more := g.Count - len(all); more > 0 {
		all = append(all, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(all, ", ")
}

// stack appends a group's frames, each after a newline.
func (g *grouper) stack(out []byte, group *triage.Group, color bool) []byte {
	for i := range group.Stack {
		step := &group.Stack[i]
		colors := paletteFor(color, step.Machinery)
		pointer := "  "
		if i == group.Own {
			pointer = "=>"
		}
		out = fmt.Appendf(colors.alarm.paint(append(out, "\n   "...), pointer), " #%-2d ", step.Number)
		switch {
		case step.Function == "" && step.Line == 0:
			out = colors.aside.paint(out, step.Address)
		case step.Function == "":
			out = colors.place.close(g.place(colors.place.open(out), &step.Location))
		default:
			out = g.location(out, &step.Call, colors)
		}
		if !step.Machinery {
			out = g.context(out, "\n            ", &step.Location, false, colors)
		}
		if step.Skipped > 0 {
			out = colors.aside.paint(append(out, "\n          "...), skipped(step))
		}
	}
	if group.Omitted > 0 {
		out = fmt.Appendf(out, "\n      and %s", plural(group.Omitted, "more frame", "more frames"))
	}
	if group.Stackless {
		out = append(out, "\n   no stack was printed"...)
		if group.Advice != "" {
			out = fmt.Appendf(out, "; to get one, run with %s", group.Advice)
		}
	}
	return out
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
