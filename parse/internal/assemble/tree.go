package assemble

import (
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// This file is about call trees. Each path from the root to a leaf is an entry of a profile.

// A tree is what is remembered of one: the path to its latest node.
type tree struct {
	path  []node
	draft *draft // of that path
	// flatUntil is the last tick at which a node goes on from the one before, however deep it is.
	flatUntil speaker.Tick
}

type node struct {
	frame model.Frame
	depth int
}

func (s *stream) expectFlatPath(*dialect.Event) {
	s.endTrace()
	s.tree.flatUntil = s.now + 1
}

func (s *stream) isInTree() bool {
	return s.state() == inStack && s.draft == s.tree.draft && s.gap() <= maxGap
}

func (s *stream) isFlat() bool { return s.now <= s.tree.flatUntil }

// descends reports whether a node is a callee of the one before it.
func (s *stream) descends(e *dialect.Event) bool {
	path := s.tree.path
	return s.isInTree() && !s.draft.taken && len(path) < maxFrames && (s.isFlat() || e.Number > path[len(path)-1].depth)
}

// keepLeaf remembers the latest node as it now is, with what an earlier run added below it.
func (s *stream) keepLeaf() {
	if frames := s.draft.Frames; len(frames) > 0 {
		s.tree.path[len(s.tree.path)-1].frame = frames[len(frames)-1]
	}
}

// startBranch starts a trace with the callers that a node shares with the path before it.
// Their lines belong to that path, so that each is added to once.
func (s *stream) startBranch(e *dialect.Event) {
	t := &s.tree
	shared := 0
	if s.isInTree() {
		s.keepLeaf()
		for shared < len(t.path) && t.path[shared].depth < e.Number {
			shared++
		}
	}
	t.path = t.path[:shared]
	s.startReport(e.Dialect, byFrame)
	s.open(e.Dialect)
	d := s.draft
	d.outermostFirst, d.MapFollows = true, e.Dialect.MapFollows
	for i := range t.path {
		caller := t.path[i].frame
		caller.Site = model.Site{Line: s.line.Offset, Break: unwrap.Nowhere}
		caller.Position = model.ReturnAddress
		d.Frames = append(d.Frames, caller)
	}
	t.draft = d
	s.addLeaf(e)
}

func (s *stream) descend(e *dialect.Event) {
	frames := s.draft.Frames
	frames[len(frames)-1].Position = model.ReturnAddress
	s.keepLeaf()
	s.addLeaf(e)
}

func (s *stream) addLeaf(e *dialect.Event) {
	d := s.draft
	e.Frame.Position = model.Exact
	d.Frames = append(d.Frames, e.Frame)
	d.count = len(d.Frames)
	d.state = inStack
	d.Profile = e.Profile
	s.tree.path = append(s.tree.path, node{e.Frame, e.Number})
	if s.isFlat() {
		d.Profile.Count = 0 // the tree has these samples too
		s.tree.flatUntil = s.now + 1
	}
	s.hearFrame()
}
