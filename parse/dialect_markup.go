package parse

import "bytes"

// markup is LLVM's symbolizer markup:
//
//	{{{module:2:/srv/lib/libcart.so:elf:7ac376b5}}}
//	{{{mmap:0x7f2f8f9a9000:0x17d:load:2:rx:0x1000}}}
//	{{{bt:1:0x7f2f8f9a914a:ra}}}
func markup() *dialect {
	const number = `(?:0x)?`
	return &dialect{name: "markup", traits: Traits{Layout: SanitizerLayout}, extends: "sanitizer", rules: []rule{{
		hint: "{{{", pattern: `(?<list>\{\{\{(?:reset|module|mmap|bt|pc)[:}].*)`, do: markupElements,
		each: `\{\{\{(?:reset|module:{module}:(?<object>[^{}]*):elf:{buildid}` +
			`|mmap:` + number + `{start}:` + number + `{size}:load:{module}:(?<permissions>[rwxRWX]+):` + number + `{elf}` +
			`|(?:bt:{index}|pc):` + number + `{address}(?::(?<type>ra|pc))?)\}\}\}`,
	}}}
}

func markupElements(s *stream, line *match) {
	for m := range line.items() {
		switch {
		case m.has(fBuildID):
			ownModule(s, m)
		case m.has(fStart):
			ownMapping(ELFAddress)(s, m)
		case !m.has(fAddress):
			forget(s, m)
		case bytes.Contains(line.text[:line.whole.Start], []byte("SUMMARY: ")):
			both(excerpt, ending)(s, m)
		default:
			markupFrame(s, m)
		}
	}
}

func markupFrame(s *stream, m *match) {
	f := s.frameOf(m)
	switch suffix := m.string(fType); {
	case suffix == "ra":
	case suffix == "pc", !m.has(fIndex):
		f.Position = Exact
	case s.report.headed && s.report.dialect.name == "sanitizer" && s.report.within(reportWindow, s.now):
		// Against the specification, sanitizers step back and do not say so.
		if f.Position = Adjusted; m.int(fIndex) == 0 {
			f.Position = Exact
		}
	}
	s.add(m, f)
}
