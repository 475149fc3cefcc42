package stacks

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve"
)

// Options adjust a [Collector].
type Options struct {
	Detail Detail
	// Weight names the measure to weigh by. The default is the first profile's own.
	Weight string
	// CountsTraces makes that default count each of perf's samples as one, whatever
	// its period, and likewise each trace that is no part of a profile.
	CountsTraces bool
}

// A Collector builds one [Profile].
type Collector struct {
	options  Options
	profile  Profile
	measures measures
	frameIDs map[string]FrameID
	stackIDs map[string]int
	hasSpan  bool // the log at hand has given its own

	// These are reused.
	key    []byte
	frames []FrameID
	values []value
}

// NewCollector returns an empty collector.
func NewCollector(options Options) *Collector {
	return &Collector{options: options, frameIDs: map[string]FrameID{}, stackIDs: map[string]int{}}
}

// Begin starts a log. The name is empty for standard input.
func (c *Collector) Begin(log string) {
	c.measures.begin(cmp.Or(log, "standard input"))
	c.hasSpan = false
}

// Add keeps no reference to the trace.
func (c *Collector) Add(t *resolve.Trace) {
	isStackless := len(t.Frames) == 0 && t.Logged.Profile == nil
	if t.Logged.Excerpt || isStackless {
		return
	}
	c.values = c.measures.appendValues(c.values[:0], t.Logged.Profile, c.options)
	if t.Logged.Profile != nil && !c.hasSpan {
		c.addSpan(t.Logged.Profile.Span)
	}
	if len(c.values) == 0 {
		return
	}
	c.frames = c.frames[:0]
	for i := range t.Frames {
		// A profile's doubtful frame counts unless the code has shown it to be no caller.
		if f := &t.Frames[i]; !f.Logged.Doubtful || t.Logged.Profile != nil && f.Problem != resolve.OutsideCode {
			c.frames = append(c.frames, c.frameID(f))
		}
	}
	if len(c.frames) == 0 && t.Logged.Profile != nil && len(t.Types) == 0 {
		c.frames = append(c.frames, c.frameID(&resolve.Frame{Logged: &parse.Frame{}})) // its weight must show somewhere
	}
	stack := c.stackOf(t)
	for _, v := range c.values {
		i := slices.IndexFunc(stack.values, func(known value) bool { return known.measure == v.measure })
		if i < 0 {
			i, stack.values = len(stack.values), append(stack.values, value{measure: v.measure})
		}
		stack.values[i].amount = Sum(stack.values[i].amount, v.amount)
	}
}

func (c *Collector) addSpan(own parse.Span) {
	all := &c.profile.Span
	if all.Start == 0 || own.Start != 0 && own.Start < all.Start {
		all.Start = own.Start
	}
	all.Duration += own.Duration
	c.hasSpan = true
}

// appendText keeps the parts of a key apart, whatever bytes they hold.
func appendText(key []byte, text string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func (c *Collector) frameID(f *resolve.Frame) FrameID {
	detail, calls := c.options.Detail, f.Known()
	c.key = c.key[:0]
	isNamed := len(calls) > 0
	for i := range calls {
		at := &calls[i]
		isNamed = isNamed && at.Function != ""
		c.key = appendText(append(c.key, 'f'), at.Function)
		if detail >= Lines {
			c.key = binary.AppendVarint(appendText(c.key, at.File), int64(at.Line))
		}
	}
	if detail >= Lines || !isNamed {
		c.key = appendText(append(c.key, 'o'), f.Object)
	}
	if detail >= Addresses {
		c.key = binary.AppendUvarint(appendText(c.key, f.BuildID), addressOf(f))
	}
	id, known := c.frameIDs[string(c.key)]
	if !known {
		id = FrameID(len(c.profile.Frames))
		c.frameIDs[string(c.key)] = id
		c.profile.Frames = append(c.profile.Frames, newFrame(f, detail))
	}
	return id
}

func newFrame(f *resolve.Frame, detail Detail) Frame {
	frame := Frame{Calls: slices.Clone(f.Known()), Object: f.Object, System: f.System}
	if len(frame.Calls) == 0 {
		frame.Calls = make([]parse.Location, 1)
	}
	for i := range frame.Calls {
		if at := &frame.Calls[i]; at.Function == "" {
			at.Function = "[" + strings.Trim(logpath.Base(cmp.Or(f.Object, "unknown")), "[]") + "]"
		}
	}
	if detail >= Addresses {
		frame.BuildID, frame.Address = f.BuildID, addressOf(f)
	}
	return frame
}

func addressOf(f *resolve.Frame) uint64 {
	address := cmp.Or(uint64(f.Logged.Address), uint64(f.Logged.Offset))
	if f.HasELFAddress {
		address = uint64(f.ELFAddress)
	}
	returnsThere := f.Logged.Position == parse.ReturnAddress || f.Logged.Position == parse.ReturnOrAdjusted
	if returnsThere && !f.Interrupted && address > 0 {
		return address - 1
	}
	return address
}

func (c *Collector) stackOf(t *resolve.Trace) *Stack {
	types := TypesOf(t)
	var labels []parse.Label
	if c.options.Detail >= Addresses {
		labels = labelsOf(t.Logged)
	}
	c.key = binary.AppendUvarint(appendText(c.key[:0], types), uint64(len(labels)))
	for _, label := range labels {
		c.key = appendText(appendText(c.key, label.Key), label.Value)
	}
	for _, id := range c.frames {
		c.key = binary.AppendUvarint(c.key, uint64(id))
	}
	i, known := c.stackIDs[string(c.key)]
	if !known {
		i = len(c.profile.Stacks)
		c.stackIDs[string(c.key)] = i
		c.profile.Stacks = append(c.profile.Stacks, Stack{Frames: slices.Clone(c.frames), Types: types, Labels: labels})
	}
	return &c.profile.Stacks[i]
}

// TypesOf spells the types of an entry of Thrift's.
func TypesOf(t *resolve.Trace) string { return strings.Join(t.Types, " with a ") }

func labelsOf(t *parse.Trace) (labels []parse.Label) {
	add := func(key string, number int) {
		if number != 0 {
			labels = append(labels, parse.Label{Key: key, Value: strconv.Itoa(number)})
		}
	}
	if t.Profile == nil {
		return []parse.Label{{Key: "crash", Value: cmp.Or(t.Crash, "none")}}
	}
	labels = slices.Clone(t.Profile.Labels)
	if t.Profile.Sampled {
		add("pid", t.PID)
		add("thread", t.Profile.Thread)
	}
	return labels
}

// HasProfile reports whether any trace was an entry of a profile.
func (c *Collector) HasProfile() bool { return c.measures.hasProfile }

// Finish weighs the stacks. It fails if the traces lack the measure that was asked for.
func (c *Collector) Finish() (*Profile, error) {
	p := &c.profile
	chosen, err := c.measures.choose(c.options)
	if err != nil {
		return nil, err
	}
	p.Measures, p.Weight = c.measures.all, chosen
	alsoCounted := -1
	if c.options.CountsTraces && c.options.Weight == "" && p.Measures[chosen] != ofTraces() {
		alsoCounted = slices.Index(p.Measures, ofTraces())
	}
	for i := range p.Stacks {
		s := &p.Stacks[i]
		s.Weight = Sum(s.By(chosen), s.By(alsoCounted))
		p.Total = Sum(p.Total, s.Weight)
	}
	p.Notices = c.measures.notices(p, alsoCounted, c.options)
	return p, nil
}
