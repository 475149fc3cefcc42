package mapped

import (
	"io/fs"
	"os"
)

// A Version tells a file on disk from what is at its path later.
type Version struct {
	Location string
	Info     fs.FileInfo
	// Touched is the time of the last change to the contents or attributes, which
	// no tool can set back. It is zero on Windows.
	Touched int64
}

// VersionOf looks at the regular file at path.
func VersionOf(path string) (Version, error) {
	info, err := regular(os.Stat(path))
	return Version{path, info, changeTime(path)}, err
}

// Equal reports whether both are of one file, with the same contents.
func (v Version) Equal(other Version) bool {
	return os.SameFile(v.Info, other.Info) && v.Info.Size() == other.Info.Size() &&
		v.Info.ModTime().Equal(other.Info.ModTime()) && v.Touched == other.Touched
}

// Changed reports whether the path now holds other contents. A file that was
// only removed is unchanged: a mapping keeps it alive.
func (v Version) Changed() bool {
	now, err := os.Stat(v.Location)
	return err == nil && !v.Equal(Version{v.Location, now, changeTime(v.Location)})
}
