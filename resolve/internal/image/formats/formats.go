// Package formats holds the table of object formats, and opens a blob in
// whichever of them its first bytes show.
package formats

import (
	"errors"
	"slices"
	"strings"

	"btfilt/resolve/internal/cache"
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
		{Name: "an ELF file", Sniff: elf.Sniff, Open: elf.Open},
		{Name: "a Mach-O file", Sniff: macho.Sniff, Open: macho.Open},
		{Name: "a PE file", Sniff: pe.Sniff, Open: pe.Open},
		{Name: "a PDB", Sniff: pdb.Sniff, Open: pdb.Open},
		{Name: "a GSYM file", Sniff: gsym.Sniff, Open: gsym.Open},
		{Name: "a WebAssembly module", Sniff: wasm.Sniff, Open: wasm.Open},
		{Name: "a Breakpad symbol file", Sniff: breakpad.Sniff, Open: breakpad.Open},
	}
}

// Open returns the image in a blob, which may be compressed. Work worth keeping goes under slot.
func Open(blob container.Blob, slot cache.Slot) (*image.File, error) {
	data, err := blob.Open()
	if err != nil {
		return nil, err
	}
	var file *image.File
	err = mapped.Guard(func() (err error) {
		err = container.Decompress(data, isObject, slot)
		if err != nil {
			return err
		}
		file, err = readParts(blob, data, slot)
		return err
	})
	if err != nil {
		data.Close()
		return nil, err
	}
	return file, nil
}

func isObject(head []byte) bool {
	return container.IsFat(head) || slices.ContainsFunc(all(), func(format image.Format) bool { return format.Sniff(head) })
}

// readParts returns the first image in a blob. It passes over a slice that it cannot
// read, such as a 32-bit one, if there are others.
func readParts(blob container.Blob, data *mapped.File, slot cache.Slot) (*image.File, error) {
	parts, err := container.Parts(blob, data)
	var files []*image.File
	for _, part := range parts {
		file, readErr := read(part, slot)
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

func read(data *mapped.File, slot cache.Slot) (*image.File, error) {
	var kinds []string
	for _, format := range all() {
		if format.Sniff(data.Data) {
			return image.Open(format, data, slot)
		}
		kinds = append(kinds, format.Name)
	}
	if kind := unreadKind(data.Data); kind != "" {
		return nil, errors.New(kind + ", which btfilt does not read")
	}
	message := "not " + strings.Join(kinds, " or ")
	if kind, found := pe.Unlinked(data.Data); found {
		message += ", but " + kind + "; give the program or library that was linked from it"
	}
	return nil, errors.New(message)
}
