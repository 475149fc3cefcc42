package imagetest

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"btfilt/internal/testenv"
)

// A Dump describes a core of a process that has mapped one committed program.
// Its layout is that of core(5) and <elf.h>.
type Dump struct {
	Program string // under testdata
	Path    string // that it was mapped by
	Bias    uint64
	// Gcore puts the notes last, and leaves out segments that hold nothing.
	Gcore bool
	// Empty is how many segments of anonymous memory follow the program's.
	Empty int
}

const page = 4096

// A coreWriter appends fields as the program's machine has them.
type coreWriter struct {
	order binary.AppendByteOrder
	wide  bool
}

func (w coreWriter) words(to []byte, values ...uint64) []byte {
	for _, value := range values {
		if w.wide {
			to = w.order.AppendUint64(to, value)
		} else {
			to = w.order.AppendUint32(to, uint32(value))
		}
	}
	return to
}

func (w coreWriter) programHeader(to []byte, p elf.ProgHeader) []byte {
	to = w.order.AppendUint32(to, uint32(p.Type))
	if w.wide {
		return w.words(w.order.AppendUint32(to, uint32(p.Flags)), p.Off, p.Vaddr, 0, p.Filesz, p.Memsz, page)
	}
	return w.words(to, p.Off, p.Vaddr, 0, p.Filesz, p.Memsz, uint64(p.Flags), page)
}

// Core returns the file. Of the program's memory, it has the first page.
func (d Dump) Core(t testing.TB) []byte {
	t.Helper()
	program, err := elf.Open(testenv.Path(d.Program))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	w := coreWriter{program.ByteOrder.(binary.AppendByteOrder), program.Class == elf.ELFCLASS64}
	memory := make([]byte, page)
	copy(memory, testenv.Read(t, testenv.Path(d.Program)))
	loads, note := d.segments(w, program)

	headerSize, stride := uint64(len(w.words(nil, 0, 0, 0))+40), uint64(len(w.programHeader(nil, elf.ProgHeader{})))
	count := uint64(1 + len(loads))
	noteAt := headerSize + count*stride
	memoryAt, contents := noteAt+uint64(len(note)), slices.Concat(note, memory)
	if d.Gcore {
		memoryAt, noteAt, contents = noteAt, noteAt+page, slices.Concat(memory, note)
	}
	loads[0].Off, loads[0].Filesz = memoryAt, page

	core := w.order.AppendUint16(slices.Clone(memory[:elf.EI_NIDENT]), uint16(elf.ET_CORE))
	core = w.order.AppendUint32(w.order.AppendUint16(core, uint16(program.Machine)), 1)
	core = w.order.AppendUint32(w.words(core, 0, headerSize, 0), 0)
	for _, half := range []uint64{headerSize, stride, min(count, 0xffff), 0, 0, 0} {
		core = w.order.AppendUint16(core, uint16(half))
	}
	core = w.programHeader(core, elf.ProgHeader{Type: elf.PT_NOTE, Off: noteAt, Filesz: uint64(len(note))})
	for _, p := range loads {
		core = w.programHeader(core, p)
	}
	return append(core, contents...)
}

// segments also returns the note that lists the files.
func (d Dump) segments(w coreWriter, program *elf.File) (loads []elf.ProgHeader, note []byte) {
	var rows, paths []byte
	var count, end uint64
	for _, p := range program.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		start := (d.Bias + p.Vaddr) &^ (page - 1)
		end = (d.Bias + p.Vaddr + p.Memsz + page - 1) &^ (page - 1)
		rows = w.words(rows, start, end, p.Off/page)
		paths = append(paths, d.Path+"\x00"...)
		count++
		if !d.Gcore || loads == nil {
			loads = append(loads, elf.ProgHeader{Type: elf.PT_LOAD, Flags: p.Flags, Vaddr: start, Memsz: end - start})
		}
	}
	for i := range uint64(d.Empty) {
		loads = append(loads, elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_R, Vaddr: end + i*page, Memsz: page})
	}
	list := slices.Concat(w.words(nil, count, page), rows, paths)
	for _, field := range []uint32{5, uint32(len(list)), 0x46494c45} {
		note = w.order.AppendUint32(note, field)
	}
	return loads, slices.Concat(note, []byte("CORE\x00\x00\x00\x00"), list, make([]byte, -len(list)&3))
}
