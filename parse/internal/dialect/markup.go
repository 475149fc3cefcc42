package dialect

import (
	"bytes"

	"btfilt/parse/internal/model"
)

// markup is LLVM's symbolizer markup:
//
//	{{{module:2:/srv/lib/libcart.so:elf:7ac376b5}}}
//	{{{mmap:0x7f2f8f9a9000:0x17d:load:2:rx:0x1000}}}
//	{{{bt:1:0x7f2f8f9a914a:ra}}}
func markup() *Dialect {
	const number = `(?:0x)?`
	return &Dialect{Name: "markup", Traits: sanitizerTraits(), Extends: "sanitizer", rules: []rule{{
		hint: "{{{", pattern: `(?<list>\{\{\{(?:reset|module|mmap|bt|pc)[:}].*)`, do: readMarkup,
		each: `\{\{\{(?:reset|module:{module}:(?<object>[^{}]*):elf:{buildid}` +
			`|mmap:` + number + `{start}:` + number + `{size}:load:{module}:(?<permissions>[rwxRWX]+):` + number + `{elf}` +
			`|(?:bt:{index}|pc):` + number + `{address}(?::(?<type>ra|pc))?)\}\}\}`,
	}}}
}

func readMarkup(line *match) {
	for m := range line.items() {
		switch {
		case m.has(fBuildID):
			declareModule(m)
		case m.has(fStart):
			declareMapping(model.ELFAddress)(m)
		case !m.has(fAddress):
			forgetMappings(m)
		case bytes.Contains(line.text[:line.whole.Start], []byte("SUMMARY: ")):
			quoteFrame(m)
			endReport(m)
		default:
			addMarkupFrame(m)
		}
	}
}

func addMarkupFrame(m *match) {
	e := m.yieldFrame(Frame)
	suffix := m.string(fType)
	switch {
	case suffix == "ra":
	case suffix == "pc", !m.has(fIndex):
		e.Frame.Position = model.Exact
	default:
		// Against the specification, sanitizers step back and do not say so.
		e.PositionByHeading = true
	}
}
