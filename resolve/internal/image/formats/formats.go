// Package formats holds the table of object formats, and opens a blob in
// whichever of them its first bytes show.
package formats

import (
	"errors"
	"slices"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/breakpad"
	"btfilt/resolve/internal/image/elf"
	"btfilt/resolve/internal/image/gsym"
	"btfilt/resolve/internal/image/macho"
	"btfilt/resolve/internal/image/pdb"
	"btfilt/resolve/internal/image/pe"
	"btfilt/resolve/internal/image/wasm"
	"btfilt/resolve/internal/mapped"
)

func all() []image.Format {
	return []image.Format{
		{Sniff: elf.Sniff, Open: elf.Open},
		{Sniff: macho.Sniff, Open: macho.Open},
		{Sniff: pe.Sniff, Open: pe.Open},
		{Sniff: pdb.Sniff, Open: pdb.Open},
		{Sniff: gsym.Sniff, Open: gsym.Open},
		{Sniff: wasm.Sniff, Open: wasm.Open},
		{Sniff: breakpad.Sniff, Open: breakpad.Open},
	}
}

// Open returns the image in a blob, which may be compressed. Work worth keeping goes in room.
func Open(blob container.Blob, room image.Room) (*image.File, error) {
	data, err := blob.Open()
	if err != nil {
		return nil, err
	}
	var file *image.File
	err = mapped.Guard(func() (err error) {
		err = container.Decompress(data, isObject, room.Slot, room.Pool.Fits)
		if err != nil {
			return err
		}
		file, err = readParts(blob, data, room)
		return err
	})
	if err != nil {
		data.Close()
		return nil, err
	}
	return file, nil
}

// Check returns an error if the first bytes of a file show that Open will refuse it.
func Check(head []byte) error {
	if container.MayHold(head, isObject) {
		return nil
	}
	return noObject(head)
}

func isObject(head []byte) bool {
	return container.IsFat(head) || slices.ContainsFunc(all(), func(format image.Format) bool { return format.Sniff(head) })
}

// readParts returns the first image in a blob. It passes over a slice that it cannot
// read, such as a 32-bit one, if there are others.
func readParts(blob container.Blob, data *mapped.File, room image.Room) (*image.File, error) {
	parts, err := container.Parts(blob, data)
	var files []*image.File
	for _, part := range parts {
		file, readErr := read(part, room)
		if readErr != nil {
			err = readErr
			continue
		}
		files = append(files, file)
	}
	if files == nil {
		return nil, err
	}
	for _, file := range files {
		file.Slices = files
	}
	return files[0], nil
}

func read(data *mapped.File, room image.Room) (*image.File, error) {
	for _, format := range all() {
		if format.Sniff(data.Data) {
			return image.Open(format, data, room)
		}
	}
	return nil, noObject(data.Data)
}

// noObject says what a file that no format reads is instead.
func noObject(data []byte) error {
	if kind := unreadKind(data); kind != "" {
		return errors.New(kind + ", which btfilt does not read")
	}
	message := "not an ELF file, or any other object or symbol file that btfilt reads"
	if kind, found := pe.Unlinked(data); found {
		message += ", but " + kind + "; give the program or library that was linked from it"
	}
	return errors.New(message)
}
