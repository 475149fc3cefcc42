package format

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"btfilt/format/internal/sources"
	"btfilt/format/internal/stacks"
	"btfilt/parse"
)

type pprofWriter struct {
	weigher
	w    io.Writer
	tree *sources.Tree

	out       profile.Profile
	mappings  map[[2]string]*profile.Mapping  // by object and build ID
	functions map[[2]string]*profile.Function // by name and file
}

// Pprof returns pprof's gzipped protobuf. It has the functions and lines, so that
// pprof needs no binary.
func Pprof(w io.Writer, options Options) Writer {
	return &pprofWriter{
		weigher: newWeigher(options, stacks.Options{Detail: stacks.Addresses}), w: w, tree: options.sources(),
		mappings: map[[2]string]*profile.Mapping{}, functions: map[[2]string]*profile.Function{},
	}
}

func (p *pprofWriter) Close() error {
	summed, err := p.finish()
	if err != nil {
		return err
	}
	for _, m := range summed.Measures {
		p.out.SampleType = append(p.out.SampleType, &profile.ValueType{Type: sampleType(m, summed.Measures), Unit: protoText(m.Unit)})
	}
	chosen := p.out.SampleType[summed.Weight]
	p.out.DefaultSampleType = chosen.Type
	p.out.PeriodType, p.out.Period = chosen, 1 // pprof merges only profiles that have one
	p.out.TimeNanos, p.out.DurationNanos = summed.Span.Start, summed.Span.Duration.Nanoseconds()
	for i := range summed.Frames {
		p.addLocation(&summed.Frames[i])
	}
	p.putProgramFirst()
	for i := range summed.Stacks {
		p.addSample(&summed.Stacks[i])
	}
	return p.out.Write(p.w)
}

// protoText is for a string of a protobuf, which must be UTF-8, and which pprof prints as it is.
func protoText(text string) string { return strings.ToValidUTF8(Printable(text), "\uFFFD") }

// sampleType tells apart the samples of several events.
func sampleType(m stacks.Measure, all []stacks.Measure) string {
	isNamesake := func(other stacks.Measure) bool { return other != m && other.Name == m.Name }
	if slices.ContainsFunc(all, isNamesake) {
		return protoText(cmp.Or(m.Event, m.Unit) + "_" + m.Name)
	}
	return protoText(m.Name)
}

func (p *pprofWriter) addLocation(frame *stacks.Frame) {
	location := &profile.Location{ID: uint64(len(p.out.Location) + 1), Address: frame.Address, Mapping: p.mappingOf(frame)}
	for _, at := range frame.Calls {
		location.Line = append(location.Line, profile.Line{Function: p.functionOf(at), Line: int64(at.Line), Column: int64(at.Column)})
	}
	p.out.Location = append(p.out.Location, location)
}

// mappingOf gives each object one mapping, as if it were loaded where it was linked.
func (p *pprofWriter) mappingOf(frame *stacks.Frame) *profile.Mapping {
	key := [2]string{frame.Object, frame.BuildID}
	m := p.mappings[key]
	if m == nil {
		// These flags keep pprof from looking for the file.
		m = &profile.Mapping{
			File: protoText(frame.Object), BuildID: protoText(frame.BuildID),
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		}
		p.mappings[key] = m
		p.out.Mapping = append(p.out.Mapping, m)
	}
	m.Limit = max(m.Limit, frame.Address+1)
	return m
}

// putProgramFirst is for pprof, which titles a profile by its first mapping.
func (p *pprofWriter) putProgramFirst() {
	rank := func(m *profile.Mapping) int {
		if m.File == "" || strings.HasPrefix(m.File, "[") || strings.Contains(m.File, ".so") {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(p.out.Mapping, func(a, b *profile.Mapping) int { return rank(a) - rank(b) })
	for i, m := range p.out.Mapping {
		m.ID = uint64(i + 1)
	}
}

func (p *pprofWriter) functionOf(at parse.Location) *profile.Function {
	key := [2]string{at.Function, at.File}
	f := p.functions[key]
	if f == nil {
		name := protoText(at.Function)
		// With a system name that is the same, pprof shortens C++'s names itself.
		f = &profile.Function{ID: uint64(len(p.out.Function) + 1), Name: name, SystemName: name, Filename: protoText(p.tree.Rewrite(at.File))}
		p.functions[key] = f
		p.out.Function = append(p.out.Function, f)
	}
	return f
}

func (p *pprofWriter) addSample(stack *stacks.Stack) {
	sample := &profile.Sample{Value: make([]int64, len(p.out.SampleType)), Location: make([]*profile.Location, len(stack.Frames))}
	for i := range sample.Value {
		sample.Value[i] = int64(stack.By(i))
	}
	for i, id := range stack.Frames {
		sample.Location[i] = p.out.Location[id]
	}
	labels := stack.Labels
	if stack.Types != "" {
		labels = append(labels, parse.Label{Key: "type", Value: stack.Types})
	}
	if len(labels) > 0 {
		sample.Label, sample.NumLabel, sample.NumUnit = map[string][]string{}, map[string][]int64{}, map[string][]string{}
	}
	for _, label := range labels {
		key := protoText(label.Key)
		if label.IsNumber {
			sample.NumLabel[key] = append(sample.NumLabel[key], label.Number)
			sample.NumUnit[key] = append(sample.NumUnit[key], protoText(label.Unit))
		} else {
			sample.Label[key] = append(sample.Label[key], protoText(label.Value))
		}
	}
	p.out.Sample = append(p.out.Sample, sample)
}
