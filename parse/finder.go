package parse

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unwrap"
)

// A tick counts lines as they were printed, so a folded line is several and a
// line that btfilt added is none.
type tick int

const (
	// lookBack is how many earlier lines can be consulted.
	lookBack = 16
	// followWindow is for how many lines after a match a dialect's rules with no hint are tried.
	followWindow = 8
	// maxPrinted is the longest line, as printed, that can be a frame.
	maxPrinted = 256 << 10
	// maxStreams is how many processes are followed at once.
	maxStreams = 4096
)

// A finder runs the rules over lines and collects what they find.
type finder struct {
	*grammar

	line      int   // number of the current raw line
	lineStart int64 // and its offset
	rawHints  pattern.Set
	rawLength int
	now       tick
	recent    [lookBack]pastLine

	eager      pattern.Set // rules tried whatever the line holds
	eagerUntil []tick      // by dialect
	nextExpiry tick

	streams   map[string]*stream
	running   map[string]bool // the speakers that are tests under way
	current   *stream         // of the latest match
	latest    origin          // of the latest line that was read
	justFound *draft          // has frames on the line before
	match     match

	strings      map[string]string
	lastInterned string

	found   Batch
	drafts  []*draft // in the order they began
	table   *table
	reports int
	notices int
}

type pastLine struct {
	text []byte
	raw  bool // it was passed over, so it may still be a JSON record
}

func newFinder(options Options) *finder {
	f := &finder{grammar: grammarFor(options), streams: map[string]*stream{}, running: map[string]bool{}, strings: map[string]string{}}
	f.eagerUntil = make([]tick, len(f.dialects))
	for i, d := range f.dialects {
		f.eagerUntil[i] = tick(d.opening)
	}
	f.refreshEager()
	return f
}

// beginLine reports whether a raw line needs reading. Most do not: they have no
// hinted rules, and nothing escaped.
func (f *finder) beginLine(raw []byte, offset int64, hinted *pattern.Set, escaped bool) bool {
	f.line++
	if hinted == nil && !escaped && f.justFound == nil && f.eager.Empty() {
		f.pass(pastLine{raw, true})
		return false
	}
	if f.lineStart, f.rawLength, f.rawHints = offset, len(raw), (pattern.Set{}); hinted != nil {
		f.rawHints = *hinted
	}
	return true
}

func (f *finder) pass(line pastLine) {
	f.recent[f.now%lookBack] = line
	if f.now++; f.now == f.nextExpiry {
		f.refreshEager()
	}
}

func (f *finder) refreshEager() {
	f.eager, f.nextExpiry = pattern.Set{}, 0
	for i, until := range f.eagerUntil {
		if until > f.now {
			f.eager.Merge(&f.unhinted[i])
			if f.nextExpiry == 0 || until < f.nextExpiry {
				f.nextExpiry = until
			}
		}
	}
}

// follow turns on a dialect's rules with no hint.
func (f *finder) follow(dialect int) {
	if f.unhinted[dialect].Empty() {
		return
	}
	wasOn := f.eagerUntil[dialect] > f.now
	if f.eagerUntil[dialect] = f.now + 1 + followWindow; !wasOn {
		f.refreshEager()
	}
}

func (g *grammar) hasHint(text []byte) bool {
	var found pattern.Set
	g.hints.Find(text, 0, &found)
	return !found.Empty()
}

// classify has no effect on what is found.
func (f *finder) classify(text []byte) (known, frame bool) {
	var m match
	var candidates pattern.Set
	f.hints.Find(text, 0, &candidates)
	known = f.recognise(&m, &candidates, f.body(text))
	return known, known && (m.has(fAddress) || m.has(fFixed) || m.has(fELF) || m.has(fBase) ||
		m.has(fSymbolOffset) || m.has(fList) || m.has(fIndex) || m.has(fLine))
}

// read handles one line as it was printed.
func (f *finder) read(line *unwrap.Line) {
	b := f.body(line.Text)
	if f.justFound != nil && f.readAnnotation(b.text) {
		return
	}
	f.justFound = nil
	defer f.pass(pastLine{text: line.Text})
	if isOurs(b.text) {
		return
	}
	if (line.Continues || b.hangs()) && f.latest.within(b.origin) {
		b.origin = f.latest
	}
	if len(b.text) > 0 {
		f.latest = b.origin
	}
	if line.Aside {
		return
	}

	candidates := f.rawHints
	if len(line.Text) != f.rawLength {
		candidates = pattern.Set{}
		f.hints.Find(line.Text, 0, &candidates)
	}
	candidates.Merge(&f.eager)
	m := &f.match
	if m.line, m.shift, m.spans = line, b.start, [fieldCount]pattern.Span{}; m.above.text != nil {
		m.above = captures{}
	}
	if !f.recognise(m, &candidates, b) {
		return
	}
	if f.current == nil || !bytes.Equal(b.speaker, f.current.speaker) {
		f.current = f.streamOf(b)
	}
	if d := f.current.draft; d != nil && f.now-d.heard > reportWindow {
		d.closed = true // whether or not a batch has taken it yet
	}
	f.current.heard = f.now
	f.follow(m.rule.dialectIndex)
	if m.rule.do != nil {
		m.rule.do(f.current, m)
	} else {
		frame(f.current, m)
	}
}

// recognise finds the first of the candidate rules that matches.
func (f *finder) recognise(m *match, candidates *pattern.Set, b body) bool {
	if len(b.text) > maxPrinted {
		return false
	}
	for i := range candidates.All() {
		r := &f.rules[i]
		if !m.find(r.line, b.text) {
			continue
		}
		if r.above == "" || m.above.find(r.before, f.lineAbove(b.speaker)) {
			m.rule = r
			return true
		}
		m.captures = captures{}
	}
	return false
}

// past returns the line printed at a tick, if it is recent enough.
func (f *finder) past(at tick) (body, bool) {
	if at < 0 || at < f.now-lookBack {
		return body{}, false
	}
	line := f.recent[at%lookBack]
	if line.raw {
		never := func([]byte) bool { return false }
		reader := unwrap.Reader{Deliver: func(l *unwrap.Line) { line.text = l.Text }, Interesting: never, Ours: never,
			Classify: func([]byte) (known, frame bool) { return false, false }}
		reader.Read(line.text, unwrap.LF)
	}
	return f.body(line.text[:min(len(line.text), maxPrinted)]), true
}

// linesAbove returns what a speaker printed lately, from the given tick on, latest first.
func (f *finder) linesAbove(speaker []byte, since tick, limit int) (lines [][]byte) {
	for at := f.now - 1; at >= since && len(lines) < limit; at-- {
		b, ok := f.past(at)
		if !ok {
			break
		}
		// While tests run, a line with no prefix is their runner's.
		if b.speaker == nil && len(f.running) == 0 || bytes.Equal(b.speaker, speaker) {
			lines = append(lines, b.text)
		}
	}
	return lines
}

func (f *finder) lineAbove(speaker []byte) []byte {
	if lines := f.linesAbove(speaker, 0, 1); len(lines) > 0 {
		return lines[0]
	}
	return nil
}

func (f *finder) streamOf(b body) *stream {
	s := f.streams[string(b.speaker)]
	if s == nil {
		if len(f.streams) == maxStreams {
			f.forgetIdleStreams()
		}
		s = &stream{finder: f, speaker: bytes.Clone(b.speaker), speakerPID: b.pid}
		f.streams[string(b.speaker)] = s
	}
	return s
}

func (f *finder) forgetIdleStreams() {
	for speaker, s := range f.streams {
		if f.now-s.heard > reportWindow {
			delete(f.streams, speaker)
		}
	}
}

// intern spares an allocation for each frame's object and build ID.
func (f *finder) intern(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	if f.lastInterned == string(text) {
		return f.lastInterned
	}
	s, ok := f.strings[string(text)]
	if !ok {
		s = string(text)
		f.strings[s] = s
	}
	f.lastInterned = s
	return s
}

func (f *finder) notice(message string) {
	const maxNotices = 10
	if f.notices++; f.notices <= maxNotices {
		f.found.Notices = append(f.found.Notices, message)
	}
}

// lastGap returns the latest offset up to end that no trace straddles or may
// come to, and how many traces lie before it.
func (f *finder) lastGap(end int64) (offset int64, count int) {
	count = slices.IndexFunc(f.drafts, func(d *draft) bool {
		// The line after a frame may be its annotation.
		return d == f.justFound || !d.closed && f.now-d.heard <= reportWindow
	})
	if count < 0 {
		return end, len(f.drafts)
	}
	offset = f.drafts[count].firstLine
	for i := count - 1; i >= 0; i-- {
		if f.drafts[i].lastLine >= offset {
			offset, count = f.drafts[i].firstLine, i
		}
	}
	return offset, count
}

// take hands over the first count traces, and everything else that was found.
func (f *finder) take(count int) Batch {
	if f.table != nil && f.now-f.table.heard > followWindow {
		f.closeTable()
	}
	batch := f.found
	f.found = Batch{}
	batch.Traces = slices.Grow(batch.Traces, count)
	for _, d := range f.drafts[:count] {
		if len(d.Frames) > 0 || d.Crash != "" || d.Profile != nil && !d.Profile.Sampled {
			batch.Traces = append(batch.Traces, d.Trace)
		}
		d.Frames, d.taken = nil, true
	}
	f.drafts = slices.Delete(f.drafts, 0, count)
	clear(f.strings)
	return batch
}
