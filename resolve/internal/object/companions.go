package object

import (
	"fmt"
	"iter"

	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
)

// sectionsOf returns a file's debug sections, whose names may end in a suffix.
func sectionsOf(file *image.File, suffix string) *dwarf.Sections {
	named := func(name string) section.Section { return file.DebugSection(".debug_" + name + suffix) }
	return &dwarf.Sections{
		Info: named("info"), Abbrev: named("abbrev"), Line: named("line"), Aranges: named("aranges"),
		Str: named("str"), LineStr: named("line_str"), StrOffsets: named("str_offsets"),
		Addr: named("addr"), Ranges: named("ranges"), RngLists: named("rnglists"),
		CUIndex:   file.DebugSection(".debug_cu_index"),
		BigEndian: file.BigEndian,
	}
}

// companions implements [dwarf.Companions] for one debug file.
type companions struct {
	object *Object
	debug  *image.File
}

func (c companions) Supplement() (*dwarf.Sections, error) {
	link, id := c.debug.SupplementLink()
	file := c.object.finder.Supplement(c.debug, link, id)
	if file == nil {
		return nil, fmt.Errorf("the dwz file %s of this build was %w", link, dwarf.ErrMissing)
	}
	c.object.finder.Served(file)
	return sectionsOf(file, ""), nil
}

func (c companions) Split(compDir, name string) iter.Seq[*dwarf.Sections] {
	return func(yield func(*dwarf.Sections) bool) {
		for file := range c.object.finder.SplitFiles(c.object.files(), compDir, name) {
			if !yield(sectionsOf(file, ".dwo")) {
				c.object.finder.Served(file)
				return
			}
		}
	}
}
