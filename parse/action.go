package parse

// frame is the default action: the line is a frame, or with each, a whole trace.
func frame(s *stream, m *match) {
	if m.rule.each == "" {
		s.add(m, s.frameOf(m))
		return
	}
	s.endTrace()
	moreFrames(s, m)
	s.endTrace()
}

// exactFrame is for a line that by its shape is the running instruction.
func exactFrame(s *stream, m *match) {
	s.endTrace()
	f := s.frameOf(m)
	f.Position = Exact
	s.add(m, f)
}

// leadFrame is for the faulting instruction, printed some way ahead of its stack.
func leadFrame(s *stream, m *match) {
	leadFollows(s, m)
	frame(s, m)
}

// leadFollows is for a line that announces a [leadFrame].
func leadFollows(s *stream, _ *match) { s.next = upcoming{interrupted: true, lead: true, said: s.now} }

// signalled is for a line that stands for a signal trampoline.
func signalled(s *stream, m *match) {
	s.next = upcoming{interrupted: true, said: s.now}
	if d := s.draft; d != nil && m.has(fIndex) {
		d.index, d.heard = m.int(fIndex), s.now
	}
}

// excerpt is for a frame that is quoted apart from its stack.
func excerpt(s *stream, m *match) {
	s.endTrace()
	s.report.expect(s.now)
	f := s.frameOf(m)
	f.Position = Exact
	s.add(m, f).Excerpt = true
	s.endTrace()
	s.report.stacks--
}

// placed is for a line that gives the source of the frame before it.
func placed(s *stream, m *match) {
	if d := s.draft; d != nil && len(d.Frames) > 0 && s.now-d.heard <= 2 {
		last, source := &d.Frames[len(d.Frames)-1], m.location()
		if source.Function = last.Symbol; len(last.Locations) == 0 {
			last.Locations = []Location{source}
		}
		d.heard, d.lastLine = s.now, s.lineStart
	}
}

// cue is for a line that only turns on its dialect's rules with no hint.
func cue(*stream, *match) {}

// announce is for a line such as "Backtrace:", after which the shapes that are
// too plain to be trusted elsewhere count as frames.
func announce(s *stream, _ *match) {
	for i, d := range s.dialects {
		if d.announced {
			s.follow(i)
		}
	}
}

// moreFrames is for a list of frames that can go on in the next line.
func moreFrames(s *stream, m *match) {
	for item := range m.items() {
		s.add(item, s.frameOf(item))
	}
}
