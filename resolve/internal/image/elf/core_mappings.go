package elf

import (
	"cmp"
	"debug/elf"
	"maps"
	"slices"

	"btfilt/parse"
)

// VDSOName is what a memory map calls the kernel's library.
const VDSOName = "[vdso]"

// A loaded object is a head, and what was added to its link-time addresses.
type loaded struct {
	*head
	bias uint64
}

func (h *head) loadedAt(start uint64) loaded {
	first := h.segments[0]
	return loaded{h, start - (first.Vaddr - first.Off)}
}

// holds reports whether a mapping is of the object's segments, and if so of its code.
func (l loaded) holds(file mappedFile) (held, executable bool) {
	if l.head == nil {
		return false, false
	}
	start, end := file.start-l.bias, file.end-l.bias
	for _, p := range l.segments {
		if start < p.Vaddr+p.Memsz && p.Vaddr < end && start-file.offset == p.Vaddr-p.Off {
			held = true
			executable = executable || p.Flags&elf.PF_X != 0
		}
	}
	return held, executable
}

// mappings joins the files with the segments, and adds the memory that is no file's.
func (r *coreReader) mappings() []parse.Mapping {
	if r.files == nil {
		r.files = r.filesFromHeads()
	}
	flags := map[uint64]elf.ProgFlag{}
	for _, p := range r.loads {
		flags[p.Vaddr] = p.Flags
		if p.Vaddr == r.vdsoStart && p.Vaddr != 0 {
			r.files[p.Vaddr] = mappedFile{start: p.Vaddr, end: p.Vaddr + p.Memsz, path: VDSOName}
		}
	}
	named := r.fileMappings(flags)
	all := slices.Clip(named)
	for _, p := range r.loads {
		m := parse.Mapping{Start: parse.Address(p.Vaddr), End: parse.Address(p.Vaddr + p.Memsz), Kind: parse.FileOffset, Executable: p.Flags&elf.PF_X != 0}
		if _, overlaps := slices.BinarySearchFunc(named, m, byOverlap); !overlaps {
			all = append(all, m)
		}
	}
	slices.SortFunc(all, func(a, b parse.Mapping) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

func byOverlap(a, b parse.Mapping) int {
	switch {
	case a.End <= b.Start:
		return -1
	case b.End <= a.Start:
		return 1
	}
	return 0
}

// fileMappings takes the permissions that the core's segments have, by their starts.
// gcore writes no segment for code that is as in its file, so there the object's own
// headers decide. With neither, any mapping may be code.
func (r *coreReader) fileMappings(flags map[uint64]elf.ProgFlag) (all []parse.Mapping) {
	objects := map[string]loaded{} // the latest of each path
	for _, start := range slices.Sorted(maps.Keys(r.files)) {
		file := r.files[start]
		object := objects[file.path]
		held, executable := object.holds(file)
		// lld's segments share pages of the file, so several can start with the head.
		if h := r.heads[start]; !held && h != nil {
			object = h.loadedAt(start)
			objects[file.path] = object
			held, executable = object.holds(file)
		}
		m := parse.Mapping{
			Start: parse.Address(start), End: parse.Address(file.end), Object: file.path,
			Kind: parse.FileOffset, Offset: parse.Offset(file.offset), Executable: executable || object.head == nil,
		}
		if own, dumped := flags[start]; dumped {
			m.Executable = own&elf.PF_X != 0
		}
		if object.head != nil {
			m.BuildID = object.buildID
		}
		// A link-time address also suits a debug file, which has no file offsets.
		if held {
			m.Kind, m.Offset = parse.ELFAddress, parse.Offset(start-object.bias)
		}
		all = append(all, m)
	}
	return all
}

// filesFromHeads stands in for a list of files that was lost: gcore writes it last,
// and the kernel leaves out a very long one. The objects then have only build IDs.
func (r *coreReader) filesFromHeads() map[uint64]mappedFile {
	const pageMask = 1<<12 - 1
	files := map[uint64]mappedFile{}
	var end uint64
	for _, start := range slices.Sorted(maps.Keys(r.heads)) {
		if start < end || r.heads[start].buildID == "" {
			continue
		}
		object := r.heads[start].loadedAt(start)
		for _, p := range object.segments {
			file := mappedFile{start: (object.bias + p.Vaddr) &^ pageMask, end: object.bias + p.Vaddr + p.Memsz, offset: p.Off &^ pageMask}
			file.path = "[" + object.buildID + "]"
			if file.start < file.end && len(files) < maxSegments {
				files[file.start] = file
				end = file.end
			}
		}
	}
	return files
}
