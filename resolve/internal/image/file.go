package image

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

// A Format is one kind of object file.
type Format struct {
	// Sniff reports whether data starts as files of this format do.
	Sniff func(data []byte) bool
	// Open reads the headers. The image may keep work in the room that is given
	// for its build ID.
	Open func(file *mapped.File, roomFor func(buildID string) Room) (Image, error)
}

// A Room is where images keep their work. The zero Room has no cache, and any amount of memory.
type Room struct {
	Slot cache.Slot
	Pool *section.Pool
}

// A File is an open image, and the bytes that it was read from.
type File struct {
	*mapped.File
	Image
	Description
	// Room has the place in the cache for this version of this file.
	Room
	// Slices are all the images in its blob, itself among them. A fat file has several.
	Slices []*File
}

// Open reads data in the given format, and keeps work in root.
func Open(format Format, data *mapped.File, root Room) (*File, error) {
	roomFor := func(buildID string) Room { return Room{slotOf(data, buildID, root.Slot), root.Pool} }
	contents, err := format.Open(data, roomFor)
	if err != nil {
		return nil, err
	}
	description := contents.Describe()
	file := &File{File: data, Image: contents, Description: description, Room: roomFor(description.BuildID)}
	file.Slices = []*File{file}
	return file, nil
}

func slotOf(data *mapped.File, buildID string, root cache.Slot) cache.Slot {
	if !data.OnDisk() {
		return cache.Slot{}
	}
	// A rebuild can keep the size and the time stamp. The time of the last change is
	// only the second choice, since each use of a file in debuginfod's cache moves it.
	build := cmp.Or(buildID, fmt.Sprint(filepath.Base(data.Path), " changed at ", data.Touched))
	return root.For(fmt.Appendf(nil, "%s %d %d", build, len(data.Data), data.Info.ModTime().UnixNano()))
}

// Close releases the file and everything read from it.
func (f *File) Close() {
	for _, slice := range f.Slices {
		slice.Release()
	}
	f.File.Close()
}

// UnpackedSize returns how much memory was filled by decompressing the whole file.
func (f *File) UnpackedSize() (total int64) {
	for _, slice := range f.Slices {
		if slice.Unpacked {
			total += int64(len(slice.Data))
		}
	}
	return total
}

// HasLines reports whether the file holds debug info of its own, in any format.
func (f *File) HasLines() bool { return f.HasDWARF() || f.Lines() != nil }

// Evict lets what has been read of the file leave memory, until it is read again.
func (f *File) Evict() {
	if f.OnDisk() {
		mapped.Evict(f.Data)
	}
}

// HasID is that of its [Image], and also knows it by its [ModuleIDs].
func (f *File) HasID(id string) bool {
	return f.Image.HasID(id) || len(id) == UUIDDigits+1 && slices.Contains(ModuleIDs(f.BuildID), id)
}
