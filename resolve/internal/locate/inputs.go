package locate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// Inputs returns the object file that a program's debug map names, or else why it
// cannot be had. An archive can hold several of one name and time.
func (f *Finder) Inputs(program *image.File, input image.Input) ([]*image.File, error) {
	var refused error
	for _, places := range [...]func(*image.File, image.Input) []container.Blob{f.whereLinked, f.whereMoved} {
		for _, blob := range places(program, input) {
			files, err := f.openInput(blob, program, input)
			if files != nil {
				return files, nil
			}
			if !isAbsent(err) {
				refused = cmp.Or(refused, err)
			}
		}
	}
	return nil, cmp.Or(refused, fmt.Errorf("its object file %s was not found", input))
}

// whereLinked allows for a relative path, which the linker's -oso_prefix leaves.
func (f *Finder) whereLinked(program *image.File, input image.Input) (blobs []container.Blob) {
	for _, d := range f.dirs {
		blobs = append(blobs, d.At(input.Path)...)
	}
	if !logpath.IsAbs(input.Path) {
		for _, folder := range folders(program) {
			blobs = append(blobs, f.packages.ByPath(filepath.Join(folder, input.Path)))
		}
	}
	return append(blobs, container.File(input.Path))
}

// whereMoved searches the debug folders, for a build tree that was moved. Such a tree
// has many a util.o, so those come first whose folders are named as the input's were.
func (f *Finder) whereMoved(_ *image.File, input image.Input) (blobs []container.Blob) {
	for _, d := range f.dirs {
		blobs = append(blobs, d.Search(input.Path)...)
	}
	likeness := func(blob container.Blob) int { return sharedEnding(filepath.ToSlash(blob.Path()), input.Path) }
	slices.SortStableFunc(blobs, func(a, b container.Blob) int { return likeness(b) - likeness(a) })
	if input.Modified != 0 || len(blobs) < 2 {
		return blobs
	}
	// With no time to check, only the path can single one out.
	for _, other := range blobs[1:] {
		if likeness(other) == likeness(blobs[0]) && other.Identity() != blobs[0].Identity() {
			return nil
		}
	}
	return blobs[:1]
}

// sharedEnding counts the last elements that two paths have in common.
func sharedEnding(a, b string) (count int) {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(x), len(y)) && x[len(x)-1-count] == y[len(y)-1-count] {
		count++
	}
	return count
}

func (f *Finder) openInput(blob container.Blob, program *image.File, input image.Input) (files []*image.File, err error) {
	if input.Member != "" {
		blob = container.Member(blob, input.Member)
	}
	file, err := f.Open(blob)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", blob.Path(), err)
	}
	for _, slice := range (Name{Machine: program.MachineName}).slicesOf(file) {
		isObject := slice.Linkage == image.Unlinked && slice.MachineName != "" && slice.RunsOn(program.MachineName)
		if isObject && (input.Modified == 0 || input.Modified == slice.Modified) {
			files = append(files, slice)
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has changed since it was linked", blob.Path())
	}
	return files, nil
}
