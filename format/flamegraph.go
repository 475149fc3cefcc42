package format

import (
	"io"

	"btfilt/format/internal/flame"
	"btfilt/format/internal/sources"
	"btfilt/format/internal/stacks"
	"btfilt/format/internal/triage"
)

type flameWriter struct {
	weigher
	w    io.Writer
	tree *sources.Tree
}

// FlameGraph returns a flame graph as one SVG, which needs no other file. In a
// browser it can be zoomed and searched.
func FlameGraph(w io.Writer, options Options) Writer {
	return &flameWriter{newWeigher(options, stacks.Options{Detail: stacks.Lines}), w, options.sources()}
}

func (f *flameWriter) Close() error {
	profile, err := f.finish()
	if err != nil {
		return err
	}
	// The linker puts _start into the program, but it is the system's code.
	for i := range profile.Frames {
		frame := &profile.Frames[i]
		frame.System = frame.System || triage.IsStartUp(frame.Calls[len(frame.Calls)-1].Function)
	}
	return flame.Draw(f.w, profile, flame.Spelling{
		Amount: func(weight uint64) string { return spellAmount(weight, profile.Measures[profile.Weight]) },
		Share:  func(weight uint64) string { return spellShare(weight, profile.Total) },
		Path:   f.tree.Rewrite,
		Text:   Printable,
	})
}
