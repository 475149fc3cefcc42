package macho

import (
	"errors"
	"strings"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
)

func (f *file) HasDWARF() bool {
	return f.findDebugSection(".debug_info") != nil || f.findDebugSection(".debug_line") != nil
}

// findDebugSection allows for Go, which compresses .debug_info into __zdebug_info.
func (f *file) findDebugSection(name string) *sectionHeader {
	for _, prefix := range [...]string{"__", "__z"} {
		if s := f.section(prefix + strings.TrimPrefix(name, ".")); s != nil && s.isStored() {
			return s
		}
	}
	return nil
}

// DebugSection relocates nothing: an object file's DWARF holds its own addresses already.
func (f *file) DebugSection(name string) section.Section { return f.debug.Get(name, f.unpack) }

func (f *file) unpack(name string) section.Section {
	header := f.findDebugSection(name)
	if header == nil {
		return section.Plain(name, nil)
	}
	data, ok := f.slice(uint64(header.offset), header.size())
	stream, size, isCompressed := image.CutGNUHeader(data)
	switch {
	case !ok:
		return section.Broken(name, errors.New("lies past the end of the file"))
	case strings.HasPrefix(header.name, "__z") && isCompressed:
		return f.debug.Zlib(name, stream, size)
	}
	return f.debug.Plain(name, data)
}

func (f *file) Release() { f.debug.Release() }
