package pe

import (
	"errors"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
)

func (f *file) HasDWARF() bool {
	_, hasUnits := f.findDebugSection(".debug_info")
	_, hasLines := f.findDebugSection(".debug_line")
	return hasUnits || hasLines
}

func (f *file) findDebugSection(name string) (sectionHeader, bool) {
	s, found := f.sectionNamed(name)
	if !found {
		s, found = f.sectionNamed(".z" + name[1:])
	}
	return s, found && s.fileSize > 0
}

// DebugSection inflates the section as need be.
func (f *file) DebugSection(name string) section.Section { return f.debug.Get(name, f.unpack) }

func (f *file) unpack(name string) section.Section {
	s, _ := f.findDebugSection(name)
	data := f.stored(s)
	stream, size, isCompressed := image.CutGNUHeader(data)
	switch {
	case len(data) < int(s.fileSize):
		return section.Broken(name, errors.New("lies past the end of the file"))
	case s.name != name && isCompressed:
		return f.debug.Zlib(name, stream, size)
	}
	return f.debug.Plain(name, data)
}

func (f *file) Release() { f.debug.Release() }
