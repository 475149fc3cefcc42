package format

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"btfilt/format/internal/sources"
	"btfilt/parse"
	"btfilt/resolve"
)

// A color is an SGR parameter. The empty color paints nothing.
type color string

// A palette holds the colours of one line.
type palette struct{ function, place, aside, alarm color }

func paletteFor(enabled, dim bool) palette {
	switch {
	case !enabled:
		return palette{}
	case dim:
		return palette{"2", "2", "2", "2"}
	}
	return palette{function: "1", place: "36", aside: "2", alarm: "1;31"}
}

func (c color) open(out []byte) []byte {
	if c == "" {
		return out
	}
	return append(append(append(out, "\x1b["...), c...), 'm')
}

func (c color) close(out []byte) []byte {
	if c == "" {
		return out
	}
	return append(out, "\x1b[0m"...)
}

// paint appends untrusted text.
func (c color) paint(out []byte, text string) []byte {
	return c.close(appendPrintable(c.open(out), text))
}

// A painter writes locations for people to read.
type painter struct {
	Options
	tree *sources.Tree
}

func newPainter(options Options) painter { return painter{options, options.sources()} }

// location appends "function at file:line", as far as they are known.
func (p *painter) location(out []byte, at *resolve.Call, colors palette) []byte {
	if !p.NoFunctions {
		out = colors.function.paint(out, cmp.Or(at.Function, "??"))
		if at.Line != 0 {
			out = append(out, " at "...)
		} else if at.HasSymbolOffset {
			out = strconv.AppendUint(append(out, "+0x"...), uint64(at.SymbolOffset), 16)
		}
	}
	if at.Line != 0 {
		out = colors.place.close(p.place(colors.place.open(out), &at.Location))
	}
	if at.Inlined {
		out = colors.aside.paint(out, " (inlined)")
	}
	return out
}

// place appends "file:line".
func (p *painter) place(out []byte, at *parse.Location) []byte {
	return strconv.AppendInt(append(appendPrintable(out, p.tree.Rewrite(at.File)), ':'), int64(at.Line), 10)
}

// context appends the source around a location, each line after a margin.
func (p *painter) context(out []byte, margin string, at *parse.Location, system bool, colors palette) []byte {
	if p.Context == 0 || at.Line == 0 {
		return out
	}
	first, lines := p.tree.Around(at.File, at.Line, p.Context, system)
	width := len(strconv.Itoa(first + len(lines) - 1))
	for i, line := range lines {
		pointer, shade := " ", colors.aside
		if first+i == at.Line {
			pointer, shade = ">", ""
		}
		text := fmt.Sprintf("%s %*d | %s", pointer, width, first+i, strings.ReplaceAll(line, "\t", "    "))
		out = shade.paint(append(out, margin...), strings.TrimRight(text, " "))
	}
	return out
}
