package binprofile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"btfilt/parse/internal/model"
)

const (
	maxMeasures = 256
	maxInlined  = 1024
)

func readProtobuf(c *cursor) (*Profile, error) {
	data, err := condense(c)
	if err != nil {
		return nil, err
	}
	decoded, err := profile.ParseUncompressed(data)
	if err == nil {
		err = check(decoded)
	}
	if err != nil {
		return nil, damaged(err)
	}
	p := &Profile{Dialect: "pprof", Leaf: model.Exact, Callers: model.Adjusted, Default: len(decoded.SampleType) - 1}
	p.Start, p.Duration = decoded.TimeNanos, time.Duration(decoded.DurationNanos)
	for i, t := range decoded.SampleType {
		p.Measures = append(p.Measures, Measure{t.Type, t.Unit})
		if t.Type != "" && t.Type == decoded.DefaultSampleType {
			p.Default = i
		}
	}
	placeIDs := p.addPlaces(decoded)
	p.addStacks(decoded.Sample, placeIDs)
	return p, nil
}

func check(p *profile.Profile) error {
	switch {
	case len(p.SampleType) > maxMeasures:
		return fmt.Errorf("it has over %d sample types", maxMeasures)
	case slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return len(s.Location) > maxDepth }):
		return errTooDeep
	case slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return slices.Contains(s.Location, nil) }):
		return errors.New("a sample refers to a location that it does not have")
	case slices.ContainsFunc(p.Location, func(l *profile.Location) bool { return len(l.Line) > maxInlined }):
		return fmt.Errorf("a location has over %d inlined calls", maxInlined)
	}
	return p.CheckValid()
}

func (p *Profile) addPlaces(decoded *profile.Profile) map[*profile.Location]PlaceID {
	mappings := map[*profile.Mapping]*model.Mapping{}
	for _, m := range decoded.Mapping {
		// A writer that knows no mappings makes up one, with no name, for all addresses.
		if m.File != "" || m.BuildID != "" {
			mappings[m] = &model.Mapping{
				Start: model.Address(m.Start), End: model.Address(m.Limit), Offset: model.Offset(m.Offset), Kind: model.FileOffset,
				Executable: true, Object: m.File, BuildID: strings.ToLower(m.BuildID),
			}
		}
	}
	ids := make(map[*profile.Location]PlaceID, len(decoded.Location))
	for i, l := range decoded.Location {
		ids[l] = PlaceID(i)
		p.Places = append(p.Places, Place{model.Address(l.Address), mappings[l.Mapping], callsOf(l)})
	}
	return ids
}

func callsOf(l *profile.Location) (calls []model.Location) {
	for _, line := range l.Line {
		f := line.Function
		call := model.Location{Function: cmp.Or(f.Name, f.SystemName), File: f.Filename, Line: int(max(line.Line, 0)), Column: int(max(line.Column, 0))}
		if call.Function != "" || call.File != "" {
			calls = append(calls, call)
		}
	}
	return calls
}

func (p *Profile) addStacks(samples []*profile.Sample, ids map[*profile.Location]PlaceID) {
	negative := 0
	p.Stacks = make([]Stack, len(samples))
	for i, sample := range samples {
		locations := slices.DeleteFunc(sample.Location, isPadding)
		s := Stack{make([]PlaceID, len(locations)), make([]uint64, len(sample.Value)), labelsOf(sample)}
		for j, l := range locations {
			s.Places[j] = ids[l]
		}
		for j, value := range sample.Value {
			s.Values[j] = uint64(max(value, 0))
		}
		if slices.Min(sample.Value) < 0 {
			negative++
		}
		p.Stacks[i] = s
	}
	if negative > 0 {
		p.Notices = append(p.Notices, fmt.Sprintf("negative weights, as in a difference of profiles, count as zero; stacks that have one: %d", negative))
	}
}

// isPadding recognises the zeros, stepped back, that are all the stack in Go's threadcreate profile.
func isPadding(l *profile.Location) bool {
	return (l.Address == math.MaxUint64 || l.Address == math.MaxUint32) && callsOf(l) == nil
}

func labelsOf(s *profile.Sample) (labels []Label) {
	for _, key := range slices.Sorted(maps.Keys(s.Label)) {
		for _, value := range s.Label[key] {
			labels = append(labels, Label{Key: key, Value: value})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.NumLabel)) {
		for i, number := range s.NumLabel[key] {
			label := Label{Key: key, Value: strconv.FormatInt(number, 10), IsNumber: true, Number: number}
			if units := s.NumUnit[key]; i < len(units) && units[i] != "" {
				label.Unit = units[i]
				label.Value += " " + label.Unit
			}
			labels = append(labels, label)
		}
	}
	return labels
}
