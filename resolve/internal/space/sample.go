package space

import "btfilt/parse"

// A Sample is what a timeline knows of one stack.
type Sample struct {
	PID int
	// Mappings are those that hold one of its numbers as an address.
	Mappings []parse.Mapping
	// Program is the object that was mapped first.
	Program string

	thread  int
	numbers []number // one for each frame, until it is settled
	files   []*Files // one for each frame, or none at all
	settled bool
}

// A number is what is kept of a frame, whose batch may have to wait on disk.
type number struct {
	address     parse.Address
	object      string
	mayBeOffset bool
}

func newSample(trace *parse.Trace) *Sample {
	s := &Sample{PID: trace.PID, thread: trace.Profile.Thread, numbers: make([]number, len(trace.Frames))}
	for i := range trace.Frames {
		f := &trace.Frames[i]
		// A callchain can end in 0, which is no code even where a mapping starts there, as the vdso's does.
		mayBeOffset := f.Kind == parse.AbsoluteOrFileOffset && 0 < f.Address && f.Address < 1<<32
		s.numbers[i] = number{f.Address, f.Object, mayBeOffset}
	}
	return s
}

func (s *Sample) noteFiles(frame int, files *Files) {
	if !files.anyHolds(parse.Offset(s.numbers[frame].address)) {
		return
	}
	if s.files == nil {
		s.files = make([]*Files, len(s.numbers))
	}
	s.files[frame] = files
}

// FilesOf returns nil unless a mapping holds the number of a frame as a file offset.
func (s *Sample) FilesOf(frame int) *Files {
	if s.files == nil {
		return nil
	}
	return s.files[frame]
}

// IsMapped reports whether a mapping holds any of its numbers, as an address or as a file offset.
func (s *Sample) IsMapped() bool { return len(s.Mappings) > 0 || s.files != nil }
