package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
)

const (
	// maxNotes allows for several of each thread.
	maxNotes    = 1 << 20
	maxNoteSize = 64 << 20
)

// A mappedFile is a row of the note NT_FILE.
type mappedFile struct {
	start, end, offset uint64
	path               string
}

// readNotes reads up to the list of files. The kernel and gcore both write the
// auxiliary vector before that.
func (r *coreReader) readNotes(p elf.ProgHeader) error {
	const noteHeaderSize, owner = 12, "CORE\x00"
	const auxiliaryVector, fileList = 6, 0x46494c45
	at := p.Off
	for count := 0; count < maxNotes && at-p.Off+noteHeaderSize <= p.Filesz; count++ {
		header, err := readAt(r.in, at, noteHeaderSize)
		if err != nil {
			return err
		}
		nameSize, size, kind := uint64(r.order.Uint32(header)), uint64(r.order.Uint32(header[4:])), r.order.Uint32(header[8:])
		nameAt, paddedName := at+noteHeaderSize, alignUp(nameSize, 4)
		at = nameAt + paddedName + alignUp(size, 4)
		if kind != auxiliaryVector && kind != fileList || nameSize != uint64(len(owner)) {
			continue
		}
		if size > maxNoteSize {
			return fmt.Errorf("a note is over the limit of %d MiB", maxNoteSize>>20)
		}
		note, err := readAt(r.in, nameAt, paddedName+size)
		switch {
		case err != nil:
			return err
		case !bytes.HasPrefix(note, []byte(owner)):
		case kind == auxiliaryVector:
			r.findVDSO(note[paddedName:])
		default:
			return r.readFileList(note[paddedName:])
		}
	}
	return nil
}

func (r *coreReader) findVDSO(vector []byte) {
	const sysinfoHeader = 33 // AT_SYSINFO_EHDR
	for i := uint64(0); i+1 < uint64(len(vector))/r.wordSize; i += 2 {
		if r.word(vector, i) == sysinfoHeader {
			r.vdsoStart = r.word(vector, i+1)
		}
	}
}

// readFileList reads a count, the unit of offsets, three words for each file, and then their paths.
func (r *coreReader) readFileList(note []byte) error {
	words := uint64(len(note)) / r.wordSize
	if words < 2 || r.word(note, 0) > (words-2)/3 {
		return errors.New("its list of files is damaged")
	}
	count, unit := r.word(note, 0), r.word(note, 1)
	if count > maxSegments {
		return fmt.Errorf("its list of files is over the limit of %d", maxSegments)
	}
	paths := note[(2+3*count)*r.wordSize:]
	r.files = make(map[uint64]mappedFile, count)
	for i := range count {
		var path []byte
		path, paths, _ = bytes.Cut(paths, []byte{0})
		row := note[(2+3*i)*r.wordSize:]
		file := mappedFile{start: r.word(row, 0), end: r.word(row, 1), offset: r.word(row, 2) * unit, path: string(path)}
		if file.start < file.end {
			r.files[file.start] = file
		}
	}
	return nil
}
