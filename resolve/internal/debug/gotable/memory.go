package gotable

import (
	"bytes"
	"debug/elf"
	"iter"

	"btfilt/resolve/internal/source"
)

// memory reads a file by address, as if loaded where it was linked.
type memory struct {
	file  *elf.File
	image []byte
}

func (m memory) wordSize() int {
	if m.file.Class == elf.ELFCLASS32 {
		return 4
	}
	return 8
}

func (m memory) word(data []byte) uint64 {
	if m.wordSize() == 4 {
		return uint64(m.file.ByteOrder.Uint32(data))
	}
	return m.file.ByteOrder.Uint64(data)
}

func (m memory) decodeWords(data []byte, n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = m.word(data[i*m.wordSize():])
	}
	return words
}

// tail returns data from offset on, which is nothing if offset is past its end.
func tail(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

// slice returns as much of a range of the file as exists.
func (m memory) slice(offset, size uint64) []byte {
	data := tail(m.image, offset)
	return data[:min(size, uint64(len(data)))]
}

// from returns the bytes from address to the end of its segment.
func (m memory) from(address source.Address) []byte {
	for _, segment := range m.file.Progs {
		if offset := uint64(address) - segment.Vaddr; segment.Type == elf.PT_LOAD && offset < segment.Filesz {
			return tail(m.slice(segment.Off, segment.Filesz), offset)
		}
	}
	return nil
}

// words returns the n words at address after relocation, or nil if the file
// does not hold them.
func (m memory) words(address source.Address, n int) []uint64 {
	data := m.from(address)
	if len(data)/m.wordSize() < n {
		return nil
	}
	words := m.decodeWords(data, n)
	for place, target := range m.relocations() {
		if i := uint64(place-address) / uint64(m.wordSize()); i < uint64(n) {
			words[i] = uint64(target)
		}
	}
	return words
}

// relocations yields the place and target of each relative relocation that has
// an explicit addend. lld leaves zeros in those places.
func (m memory) relocations() iter.Seq2[source.Address, source.Address] {
	size, typeBits := m.wordSize(), 32
	if size == 4 {
		typeBits = 8
	}
	var data []byte
	//nolint:misspell // ELF's own spelling
	for _, name := range []string{".rela", ".rela.dyn"} {
		if section := m.file.Section(name); section != nil && section.Type == elf.SHT_RELA {
			data = m.slice(section.Offset, section.FileSize)
		}
	}
	return func(yield func(place, target source.Address) bool) {
		for rest := data; len(rest) >= 3*size; rest = rest[3*size:] {
			// Each machine numbers the types its own way, but a pointer in
			// data that names no symbol can only be relative.
			if info := m.word(rest[size:]); info == 0 || info>>typeBits != 0 {
				continue
			}
			if !yield(source.Address(m.word(rest)), source.Address(m.word(rest[2*size:]))) {
				return
			}
		}
	}
}

// search yields each word-aligned address at which pattern occurs in the
// segments that have the given permission.
func (m memory) search(pattern []byte, permission elf.ProgFlag) iter.Seq[source.Address] {
	return func(yield func(source.Address) bool) {
		unread := uint64(len(m.image)) // so that overlapping segments cost no more
		for _, segment := range m.file.Progs {
			if segment.Type != elf.PT_LOAD || segment.Flags&permission == 0 {
				continue
			}
			data := m.slice(segment.Off, min(segment.Filesz, unread))
			unread -= uint64(len(data))
			for offset := 0; ; offset++ {
				skip := bytes.Index(data[offset:], pattern)
				if skip < 0 {
					break
				}
				offset += skip
				address := segment.Vaddr + uint64(offset)
				if address%uint64(m.wordSize()) == 0 && !yield(source.Address(address)) {
					return
				}
			}
		}
	}
}

// encode returns the low size bytes of value in the file's byte order.
func (m memory) encode(value uint64, size int) []byte {
	data := make([]byte, 8)
	m.file.ByteOrder.PutUint64(data, value)
	if m.file.Data == elf.ELFDATA2MSB {
		return data[len(data)-size:]
	}
	return data[:size]
}
