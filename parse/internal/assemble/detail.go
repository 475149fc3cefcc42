package assemble

import (
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// This file is about the lines below a frame that say more of it.

func (s *stream) followsOwnFrame(e *dialect.Event) bool {
	return s.followsFrame(e) && s.isSameFamily(e) && !s.draft.taken
}

func (s *stream) addDetail(e *dialect.Event) {
	d := s.draft
	last := &d.Frames[len(d.Frames)-1]
	last.Doubtful = last.Doubtful || e.Frame.Doubtful
	// A caller's program counter is its return address, so it shows whether the frame was stepped back.
	if e.Frame.HasAddress && last.Kind == model.BaseRelative && last.Position != model.Exact {
		last.Position = model.Adjusted
		if model.SamePlaceInPage(uint64(e.Frame.Address), uint64(last.Offset)) {
			last.Position = model.ReturnAddress
		}
	}
	s.hearFrame()
}
