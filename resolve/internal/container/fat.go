package container

import (
	"debug/macho"
	"encoding/binary"
	"errors"

	"btfilt/resolve/internal/mapped"
)

// A fat file holds a slice for each of several machines: see <mach-o/fat.h>.
const (
	magicFat64    = macho.MagicFat + 1
	fatHeaderSize = 8
	// A Java class starts like a fat file. Its version, 45 or more, is where the count would be.
	maxSlices = 44
)

// IsFat reports whether data starts as one of Apple's fat files does.
func IsFat(data []byte) bool {
	return len(data) >= fatHeaderSize && binary.BigEndian.Uint32(data)&^1 == macho.MagicFat && binary.BigEndian.Uint32(data[4:]) <= maxSlices
}

// slicesOf leaves it to each slice's format to say what a file that was cut short has lost.
func slicesOf(file *mapped.File) (parts []*mapped.File, err error) {
	order, data := binary.BigEndian, file.Data
	wide := order.Uint32(data) == magicFat64
	entrySize := 20
	if wide {
		entrySize = 32
	}
	count := int(order.Uint32(data[4:]))
	if count == 0 || len(data) < fatHeaderSize+count*entrySize {
		return nil, errors.New("a fat file whose list of slices is empty or cut short")
	}
	for i := range count {
		entry := data[fatHeaderSize+i*entrySize:]
		offset, size := uint64(order.Uint32(entry[8:])), uint64(order.Uint32(entry[12:]))
		if wide {
			offset, size = order.Uint64(entry[8:]), order.Uint64(entry[16:])
		}
		if offset >= uint64(len(data)) {
			continue
		}
		rest := data[offset:]
		parts = append(parts, file.Part(rest[:min(size, uint64(len(rest)))]))
	}
	if parts == nil {
		return nil, errors.New("a fat file whose slices lie past its end (is it cut short?)")
	}
	return parts, nil
}
