package format

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"btfilt/format/internal/sources"
	"btfilt/format/internal/triage"
	"btfilt/parse"
	"btfilt/resolve"
)

// groupsVersion changes only if an earlier release would misread an entry.
const groupsVersion = 1

// A groupEntry is a line of the groups format. People commit these as baselines,
// so a member never changes its meaning. F is how the frames are held.
type groupEntry[F json.RawMessage | []storedFrame] struct {
	Version     int            `json:"version"`
	Signature   string         `json:"signature"`
	Crash       string         `json:"crash"`
	Title       string         `json:"title"`
	OtherTitles []string       `json:"other_titles,omitempty"`
	Count       int            `json:"count"`
	New         bool           `json:"new,omitempty"`
	Tests       []string       `json:"tests"`
	Seen        []jsonSighting `json:"seen"`
	storedHeading
	Frames F `json:"frames"`
}

type jsonSighting struct {
	Log     string `json:"log,omitempty"`
	LogLine int    `json:"log_line"`
}

// A storedHeading is what else of a trace bears on its signature.
type storedHeading struct {
	Dialect string        `json:"dialect,omitempty"`
	Origin  *jsonLocation `json:"origin,omitempty"`
	Excerpt bool          `json:"excerpt,omitempty"`
	// Untitled is set if the title only repeats the kind of crash, for want of another.
	Untitled bool `json:"untitled,omitempty"`
}

// A storedFrame is a frame of the json format, and what else of it bears on a signature.
type storedFrame struct {
	jsonFrame
	Offset string `json:"offset,omitempty"`
	// OriginalFiles are those of its locations, if a source prefix has changed any.
	OriginalFiles []string `json:"original_files,omitempty"`
	Interrupted   bool     `json:"interrupted,omitempty"`
	Trampoline    bool     `json:"trampoline,omitempty"`
	Doubtful      bool     `json:"doubtful,omitempty"`
}

// A storedCrash has its frames encoded already, which takes the least memory.
type storedCrash struct {
	storedHeading
	frames json.RawMessage
}

type groupsWriter struct {
	grouper[storedCrash]
	w io.Writer
}

// Groups returns the format that writes one line of JSON for each group of
// crashes, the most frequent first. A [Baseline] reads it back.
func Groups(w io.Writer, options Options) Writer {
	tree := options.sources()
	return &groupsWriter{newGrouper(options, func(crash *triage.Crash) storedCrash { return store(crash.Trace, tree) }), w}
}

func (g *groupsWriter) Close() error {
	out := bufio.NewWriter(g.w)
	encoder := newJSONEncoder(out)
	for _, group := range g.Groups() {
		entry := groupEntry[json.RawMessage]{
			Version: groupsVersion, Signature: group.Signature, Crash: group.Crash, Title: group.Title, OtherTitles: group.OtherTitles,
			Count: group.Count, New: group.New, Tests: append([]string{}, group.Tests...), storedHeading: group.Sample.storedHeading, Frames: group.Sample.frames,
		}
		for _, s := range group.Sightings {
			entry.Seen = append(entry.Seen, jsonSighting{s.Log, s.Line})
		}
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	return out.Flush()
}

func store(t *resolve.Trace, tree *sources.Tree) storedCrash {
	logged := t.Logged
	heading := storedHeading{Dialect: logged.Dialect, Excerpt: logged.Excerpt, Untitled: logged.Title == ""}
	if at := logged.Origin; at != (parse.Location{}) {
		heading.Origin = &jsonLocation{Function: at.Function, File: at.File, Line: at.Line, Column: at.Column}
	}
	frames := make([]storedFrame, len(t.Frames))
	for i := range frames {
		frames[i] = storeFrame(&t.Frames[i], tree)
	}
	return storedCrash{heading, encodeAhead(frames)}
}

func storeFrame(f *resolve.Frame, tree *sources.Tree) storedFrame {
	stored := storedFrame{
		jsonFrame: frameAsJSON(f, tree), Offset: hexadecimal(f.Logged.Offset, f.Logged.Offset != 0),
		Interrupted: f.Interrupted, Trampoline: f.Trampoline, Doubtful: f.Logged.Doubtful,
	}
	if slices.ContainsFunc(f.Known(), func(at parse.Location) bool { return tree.Rewrite(at.File) != at.File }) {
		for _, at := range f.Known() {
			stored.OriginalFiles = append(stored.OriginalFiles, at.File)
		}
	}
	return stored
}

// encodeAhead encodes frames for a [json.Encoder] to copy later.
func encodeAhead(frames []storedFrame) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(frames) // strings and numbers cannot fail
	return bytes.Clone(text.Bytes())
}
