package dialect

import (
	"bytes"
	"math"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

const uuidDigits = 32

// addFrame is for a line that is a frame, or with each, a whole trace.
func addFrame(m *match) {
	if m.rule.each == "" {
		m.yieldFrame(Frame)
		return
	}
	endStack(m)
	addFrames(m)
	endStack(m)
}

// addPlainFrame is for a shape that ordinary text has too, such as "config/base[0x400000]".
func addPlainFrame(m *match) { m.yieldFrame(Frame).Plain = !bytes.Contains(m.text, []byte(".so")) }

// addFrames is for a list of frames that can go on in the next line.
func addFrames(m *match) {
	for item := range m.items() {
		item.yieldFrame(Frame)
	}
}

func endStack(m *match) { m.yield(StackEnd) }

// startAtExactFrame is for a line that by its shape is the running instruction.
func startAtExactFrame(m *match) {
	endStack(m)
	addExactFrame(m)
}

func addExactFrame(m *match) { m.yieldFrame(Frame).Frame.Position = model.Exact }

// addFaultFrame is for the faulting instruction, printed some way ahead of its stack.
func addFaultFrame(m *match) {
	expectFaultFrame(m)
	addFrame(m)
}

// expectFaultFrame is for a line that announces such a frame.
func expectFaultFrame(m *match) { m.yield(FaultFollows) }

// quoteFrame is for a frame that is quoted apart from its stack.
func quoteFrame(m *match) { m.yieldFrame(Excerpt).Frame.Position = model.Exact }

// markTrampoline is for a line that stands for a signal trampoline.
func markTrampoline(m *match) { m.yield(Trampoline).Number = m.number() }

// passForeignFrame is for a frame in an interpreter or in generated code.
func passForeignFrame(m *match) { m.yield(ForeignFrame) }

// giveSource is for a line that gives the source of the frame before it.
func giveSource(m *match) {
	e := m.yield(Source)
	if m.int(fLine) != 0 {
		e.Frame.Locations = []model.Location{m.location()}
	}
}

// startEntry is for the line that starts an entry of a profile.
func startEntry(m *match) {
	profile := &model.Profile{Count: m.decimal(fCount), Heading: m.site()}
	for _, f := range [...]field{fType, fOtherType} {
		if m.has(f) {
			profile.Types = append(profile.Types, m.interned(f))
		}
	}
	m.yield(ProfileEntry).Profile = profile
}

func (m *match) number() int {
	if m.has(fIndex) {
		return m.int(fIndex)
	}
	return Unnumbered
}

// yieldFrame says what the fields of a matched line mean.
func (m *match) yieldFrame(kind Kind) *Event {
	e := m.yield(kind)
	e.Number = m.number()
	f := &e.Frame
	f.Site = m.site()
	f.Position = m.rule.dialect.Position
	f.Doubtful = m.has(fDoubt)
	m.readSymbol(f)
	m.readNumbers(f)
	m.readObject(f)
	if m.has(fLine) {
		f.Locations = []model.Location{m.location()}
		f.Locations[0].Function = f.Symbol
	}
	return e
}

func (m *match) readSymbol(f *model.Frame) {
	if !m.has(fSymbol) || isPlaceholder(m.bytes(fSymbol)) {
		return
	}
	f.Symbol = m.interned(fSymbol)
	f.SymbolSize = sizeOf(m.hex(fSymbolSize))
	f.SymbolOffset = sizeOf(m.hex(fSymbolOffset) + m.decimal(fDecimalOffset))
	f.HasSymbolOffset = m.has(fSymbolOffset) || m.has(fDecimalOffset)
}

func (m *match) readNumbers(f *model.Frame) {
	f.Kind = m.rule.dialect.kind
	f.Address, f.HasAddress = model.Address(m.hex(fAddress)), m.has(fAddress)
	switch {
	case m.has(fELF):
		f.Kind, f.Offset = model.ELFAddress, model.Offset(m.hex(fELF))
	case m.has(fFixed):
		f.Kind, f.Offset = model.ELFAddress, model.Offset(m.hex(fFixed))
		f.Address, f.HasAddress = model.Address(m.hex(fFixed)), true
	case m.has(fBase), m.has(fDecimalBase):
		f.Kind, f.Offset = model.BaseRelative, model.Offset(m.hex(fBase)+m.decimal(fDecimalBase))
	case m.has(fFileOffset):
		f.Kind, f.Offset = model.FileOffset, model.Offset(m.hex(fFileOffset))
	case f.HasSymbolOffset && f.Kind == model.Absolute:
		f.Kind = model.SymbolRelative
	case !f.HasAddress:
		f.Kind = model.NameOnly
	}
}

func (m *match) readObject(f *model.Frame) {
	switch {
	case m.has(fWord):
		f.Object = m.interned(fWord)
		f.Lead = m.reader.intern(bytes.TrimLeft(m.text[:m.spans[fWord].Start], " \t"))
	case m.has(fObject) && !isPlaceholder(m.bytes(fObject)):
		f.Object = m.interned(fObject)
	default:
		f.Object = m.rule.dialect.object
	}
	f.BuildID = m.buildID()
	f.APKOffset = sizeOf(m.hex(fAPKOffset))
	if m.has(fMachine) {
		f.Machine = m.interned(fMachine)
		// The sanitizers pad a Mach-O file's UUID to the size of their buffer.
		f.BuildID = f.BuildID[:min(len(f.BuildID), uuidDigits)]
	}
}

func (m *match) buildID() string {
	if !m.has(fBuildID) {
		return ""
	}
	return m.reader.intern(bytes.ToLower(m.bytes(fBuildID)))
}

func sizeOf(n uint64) model.Size { return model.Size(min(n, math.MaxUint32)) }

// isPlaceholder recognises what producers print when they know no name.
func isPlaceholder(text []byte) bool {
	switch string(text) {
	case "?", "??", "???", "n/a", "()", "(unknown)", "(not found)", "<unknown>", "[unknown]", "<null>", "<unknown function>", "(below main)",
		"Unknown", "<unknown binary>", "<redacted>", "<deduplicated_symbol>":
		return true
	}
	return bytes.HasPrefix(text, []byte("<anonymous:")) || bytes.HasPrefix(text, []byte("___lldb_unnamed_symbol"))
}

func (m *match) site() model.Site {
	const maxIndent = 16
	l := m.line.Printed
	if l.Break == unwrap.Nowhere {
		return model.Site{Line: m.line.Offset, Break: l.Break}
	}
	start := l.Start()
	site := model.Site{
		Line:   m.line.Offset + int64(start),
		Start:  int32(l.Origin(m.shift+int(m.whole.Start)) - start),
		End:    int32(l.After(m.shift+int(m.whole.End)) - start),
		Length: int32(l.Origin(len(l.Text)) - start),
		Indent: uint8(min(speaker.Indent(l.Text), maxIndent)),
		Quoted: l.Quoted,
		Break:  l.Break,
		Markup: l.Markup,
	}
	if l.Scattered {
		site.Start, site.End = 0, 0
	}
	return site
}
