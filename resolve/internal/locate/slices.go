package locate

import (
	"slices"

	"btfilt/resolve/internal/image"
)

// bySlice replaces each candidate by the slices of its file that the name may mean.
func (s *Search) bySlice(files []Candidate) (found []Candidate) {
	for _, c := range files {
		if c.File == nil {
			continue
		}
		for _, slice := range s.name.slicesOf(c.File) {
			c.File = slice
			found = append(found, c)
		}
	}
	return found
}

// slicesOf chooses by the build ID, or else by the machine. Failing both, the frames must choose.
func (n Name) slicesOf(file *image.File) []*image.File {
	if len(file.Slices) == 1 {
		return file.Slices
	}
	for _, suits := range [...]func(*image.File) bool{
		func(slice *image.File) bool { return slice.HasID(n.BuildID) },
		func(slice *image.File) bool { return slice.MachineName == n.Machine },
		func(slice *image.File) bool { return slice.RunsOn(n.Machine) },
	} {
		suitable := slices.DeleteFunc(slices.Clone(file.Slices), func(slice *image.File) bool { return !suits(slice) })
		if len(suitable) > 0 {
			return suitable
		}
	}
	return file.Slices
}

// sliceWithID returns the image of one build in a file, or nil. The file can be nil too.
func sliceWithID(file *image.File, id string) *image.File {
	if file == nil || id == "" {
		return nil
	}
	for _, slice := range file.Slices {
		if slice.HasID(id) {
			return slice
		}
	}
	return nil
}
