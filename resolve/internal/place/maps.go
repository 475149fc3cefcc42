package place

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/space"
)

// consultMaps gives each frame its mapping, and the name to find its object by.
func (p *Placer) consultMaps(table *space.Space) {
	if p.sample != nil {
		p.readNumbering()
	}
	if p.sample != nil && p.sample.IsMapped() {
		p.mapSample()
		table = nil
	}
	for i := range p.frames {
		p.consultMap(&p.frames[i], table)
	}
}

func (p *Placer) consultMap(f *frame, table *space.Space) {
	if f.mapping == nil {
		f.mapping = p.mappingOf(f.logged, table)
	}
	if f.mapping != nil && (!f.mapping.Executable || isOtherImage(f.mapping, f.logged)) {
		f.mapping = nil
	}
	f.byCore = f.mapping != nil && table != nil && table.IsCore && f.logged.BuildID == "" && ownMapping(p.trace.Mappings, f.logged) == nil
	if Needed(f.logged) {
		p.findName(f)
	}
}

// isOtherImage reports whether a row of a list of images cannot be the one that a frame
// names. A report that has lost its own list can stand beside another's.
func isOtherImage(m *parse.Mapping, logged *parse.Frame) bool {
	switch name := logged.Object; {
	case m.Kind != parse.BaseRelative || name == "" || !logged.HasAddress:
		return false
	case logged.Kind == parse.BaseRelative:
		return address.BaseOf(logged) != address.Bias(m.Start)
	default:
		isBundleID := strings.Contains(name, ".") && !strings.HasSuffix(name, ".dylib")
		return !isBundleID && !strings.HasPrefix(logpath.Base(m.Object), logpath.Base(name))
	}
}

func (p *Placer) mappingOf(logged *parse.Frame, table *space.Space) *parse.Mapping {
	switch {
	case logged.HasAddress:
		return cmp.Or(ownMapping(p.trace.Mappings, logged), table.Find(logged.Address))
	case logged.Object != "" && !logpath.IsAbs(logged.Object):
		return table.Named(logged.Object)
	}
	return nil
}

// ownMapping returns the latest of a producer's own mappings that holds a frame.
func ownMapping(mappings []parse.Mapping, logged *parse.Frame) *parse.Mapping {
	for i := range slices.Backward(mappings) {
		if m := &mappings[i]; m.Contains(logged.Address) || m.End == 0 && m.Object == logged.Object {
			return m
		}
	}
	return nil
}

// findName joins what the frame's line and its mapping call its object.
func (p *Placer) findName(f *frame) {
	logged := f.logged
	f.name = locate.Name{Object: logged.Object, Lead: logged.Lead, BuildID: logged.BuildID, Machine: logged.Machine}
	f.name.APKOffset, f.name.ABI = uint32(logged.APKOffset), p.trace.ABI
	f.name.OnWindows = p.traits.WindowsModules && logged.Object != ""
	if p.traits.WebAssembly {
		f.name.InModule = true
		return
	}
	if isKernels(logged) {
		f.name.InKernel, f.name.Release = true, p.trace.KernelRelease
		return
	}
	if m := f.mapping; m != nil {
		f.Object = cmp.Or(logged.Object, m.Object)
		if m.Kind == parse.BaseRelative { // the frame may have only a bundle's identifier
			f.Object = m.Object
		}
		f.BuildID = cmp.Or(logged.BuildID, m.BuildID)
		f.name.Mapped, f.name.BuildID = m.Object, f.BuildID
		f.name.Machine = cmp.Or(logged.Machine, m.Machine)
	}
	if strings.Trim(f.name.BuildID, "0") == "" {
		f.name.BuildID = "" // every Go program for Windows has this time stamp
	}
	if (f.mapping != nil || f.Object != "") && f.BuildID == "" && p.isAnonymous(f.Object) {
		f.name = locate.Name{}
		f.generated = true
	}
}

// isAnonymous saves a profile from testing the same name for frame after frame.
func (p *Placer) isAnonymous(name string) bool {
	if name != "" && name == p.lastFile {
		return false
	}
	if space.IsAnonymous(name) {
		return true
	}
	p.lastFile = name
	return false
}
