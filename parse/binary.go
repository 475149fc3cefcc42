package parse

import (
	"bufio"
	"cmp"
	"iter"
	"slices"
	"sort"

	"btfilt/parse/internal/binprofile"
	"btfilt/parse/internal/model"
)

// IsBinaryProfile reports whether a decompressed stream is a CPU profile of gperftools,
// the like from Thrift, or pprof's protobuf. It takes nothing from the stream, and
// waits for no more than one read if that brings text.
func IsBinaryProfile(in *bufio.Reader) bool { return binprofile.Sniff(in) }

// ReadBinaryProfile reads such a stream to its end, and returns batches that have a trace
// for each distinct stack, and no text. A trace's Line is its number among them.
func ReadBinaryProfile(in *bufio.Reader, options Options) (iter.Seq[*Batch], error) {
	read, err := binprofile.Read(in, options.share(3, 1<<20, 2<<30))
	if err != nil {
		return nil, err
	}
	p := binaryProfile{Profile: read, mappings: mappingsOfPlaces(read), calls: make([][]Location, len(read.Places))}
	for i := range read.Places {
		p.calls[i] = exportAll(read.Places[i].Calls, func(at *model.Location) Location { return Location(*at) })
	}
	return p.batches, nil
}

// A binaryProfile has a mapping, which can be nil, and calls for each of its places.
type binaryProfile struct {
	*binprofile.Profile
	mappings []*Mapping
	calls    [][]Location
}

func mappingsOfPlaces(p *binprofile.Profile) []*Mapping {
	listed := codeMappings(p.MapText)
	exported := map[*model.Mapping]*Mapping{}
	mappings := make([]*Mapping, len(p.Places))
	for i, place := range p.Places {
		if place.Mapping != nil && exported[place.Mapping] == nil {
			exported[place.Mapping] = new(exportMapping(place.Mapping))
		}
		mappings[i] = exported[place.Mapping]
		address := Address(place.Address)
		after := sort.Search(len(listed), func(j int) bool { return listed[j].Start > address })
		if after > 0 && listed[after-1].Contains(address) {
			mappings[i] = &listed[after-1]
		}
	}
	return mappings
}

// codeMappings returns the executable rows of a memory map, in ascending order.
func codeMappings(text []byte) (code []Mapping) {
	if len(text) == 0 {
		return nil
	}
	parser := NewParser(Options{})
	for _, batch := range [...]*Batch{parser.Feed(text), parser.Close()} {
		for i := 0; batch != nil && i < len(batch.Maps); i++ {
			code = append(code, batch.Maps[i].Mappings...)
		}
	}
	code = slices.DeleteFunc(code, func(m Mapping) bool { return !m.Executable })
	slices.SortStableFunc(code, func(a, b Mapping) int { return cmp.Compare(a.Start, b.Start) })
	return code
}

func (p *binaryProfile) batches(yield func(*Batch) bool) {
	const batchSize = 16 << 10 // in frames, weights and labels
	batch, size := &Batch{Notices: p.Notices}, 0
	for i := range p.Stacks {
		if size >= batchSize {
			if !yield(batch) {
				return
			}
			batch, size = &Batch{}, 0
		}
		s := &p.Stacks[i]
		batch.Traces = append(batch.Traces, p.trace(s, i+1))
		size += len(s.Places) + len(s.Values) + len(s.Labels)
	}
	yield(batch)
}

// trace gives a stack only the mappings that it goes through, since those of
// several processes can overlap in one profile.
func (p *binaryProfile) trace(s *binprofile.Stack, number int) Trace {
	t := Trace{Line: number, Report: number, Dialect: p.Dialect, Frames: make([]Frame, len(s.Places)), Profile: p.entry(s)}
	used := map[*Mapping]bool{}
	for i, id := range s.Places {
		f, m := &t.Frames[i], p.mappings[id]
		*f = Frame{Address: Address(p.Places[id].Address), HasAddress: true, Position: Position(p.Callers), Locations: p.calls[id]}
		if i == 0 {
			f.Position = Position(p.Leaf)
		}
		if len(f.Locations) > 0 && f.Address == 0 { // a frame of an interpreter
			f.Kind, f.HasAddress = NameOnly, false
		}
		switch {
		case m == nil:
		case len(f.Locations) > 0:
			f.Object, f.BuildID = m.Object, m.BuildID
		case m.Contains(f.Address) && !used[m]:
			used[m] = true
			t.Mappings = append(t.Mappings, *m)
		}
	}
	return t
}

func (p *binaryProfile) entry(s *binprofile.Stack) *Profile {
	entry := &Profile{Count: s.Values[p.Default], Span: Span{p.Start, p.Duration}, Weights: make([]Weight, len(s.Values))}
	for i, value := range s.Values {
		entry.Weights[i] = Weight{Measure: Measure(p.Measures[i]), Value: value, Default: i == p.Default}
	}
	entry.Labels = exportAll(s.Labels, func(l *binprofile.Label) Label { return Label(*l) })
	return entry
}
