package parse

import (
	"bytes"
	"math"
)

// frameOf says what the numbers of a matched line mean.
func (s *stream) frameOf(m *match) Frame {
	d := m.rule.dialect
	f := Frame{
		Kind: d.kind, Position: d.position, Object: d.object, Site: s.siteOf(m),
		Address: Address(m.hex(fAddress)), HasAddress: m.has(fAddress), Doubtful: m.has(fDoubt),
	}
	if m.has(fSymbol) && !isPlaceholder(m.bytes(fSymbol)) {
		f.Symbol, f.SymbolSize = s.intern(m.bytes(fSymbol)), sizeOf(m.hex(fSymbolSize))
		f.SymbolOffset, f.HasSymbolOffset = sizeOf(m.hex(fSymbolOffset)+m.decimal(fDecimalOffset)), m.has(fSymbolOffset) || m.has(fDecimalOffset)
	}
	switch {
	case m.has(fELF):
		f.Kind, f.Offset = ELFAddress, Offset(m.hex(fELF))
	case m.has(fFixed):
		f.Kind, f.Offset, f.Address, f.HasAddress = ELFAddress, Offset(m.hex(fFixed)), Address(m.hex(fFixed)), true
	case m.has(fBase):
		f.Kind, f.Offset = BaseRelative, Offset(m.hex(fBase))
	case m.has(fFileOffset):
		f.Kind, f.Offset = FileOffset, Offset(m.hex(fFileOffset))
	case f.HasSymbolOffset && f.Kind == Absolute:
		f.Kind = SymbolRelative
	case !f.HasAddress:
		f.Kind = NameOnly
	}

	if m.has(fWord) {
		f.Object, f.Lead = s.intern(m.bytes(fWord)), s.intern(bytes.TrimLeft(m.text[:m.spans[fWord].Start], " \t"))
	} else if m.has(fObject) && !isPlaceholder(m.bytes(fObject)) {
		f.Object = s.intern(m.bytes(fObject))
	}
	if m.has(fBuildID) {
		f.BuildID = s.intern(bytes.ToLower(m.bytes(fBuildID)))
	} else if len(s.context.modules) > 0 && s.context.dialect == d {
		f.BuildID = s.context.modules[f.Object].buildID
	}
	if m.has(fLine) {
		f.Locations = []Location{m.location()}
		f.Locations[0].Function = f.Symbol
	}
	return f
}

func sizeOf(n uint64) Size { return Size(min(n, math.MaxUint32)) }

// isPlaceholder recognises what producers print when they know no name.
func isPlaceholder(text []byte) bool {
	switch string(text) {
	case "?", "??", "???", "n/a", "()", "(unknown)", "(not found)", "<unknown>", "[unknown]", "<null>", "<unknown function>", "(below main)":
		return true
	}
	return bytes.HasPrefix(text, []byte("<anonymous:"))
}

func (s *stream) siteOf(m *match) Site {
	l := m.line
	start, indent := l.Origin(0), indentOf(l.Text)
	return Site{
		Line:   s.lineStart + int64(start),
		Start:  int32(l.Origin(m.shift+int(m.whole.Start)) - start),
		End:    int32(l.After(m.shift+int(m.whole.End)) - start),
		Length: int32(l.Origin(len(l.Text)) - start),
		Indent: uint8(min(indent, 16)), Quoted: l.Quoted, Break: LineBreak(l.Break),
	}
}
