// Package macho reads 64-bit Mach-O files as images: programs, libraries, dSYMs and
// object files. No other part of resolve knows the format.
//
// It does without debug/macho, which copies every symbol as it opens a file, and
// drops the underscore from some names but not from others.
package macho

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

// These are the numbers of <mach-o/loader.h> that debug/macho lacks.
const (
	typeCore macho.Type = 0x4
	typeDSYM macho.Type = 0xa

	loadUUID           macho.LoadCmd = 0x1b
	loadFunctionStarts macho.LoadCmd = 0x26
	loadChainedFixups  macho.LoadCmd = 0x80000034
)

const headerSize = 32

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	data []byte

	kind     macho.Type
	cpu      macho.Cpu
	segments []macho.Segment64
	sections []sectionHeader
	// These are views of the tables in __LINKEDIT.
	symbols, names, starts, fixups []byte

	debug *image.DebugSections
}

// Sniff reports whether data starts as a Mach-O file does, of any width and byte order.
func Sniff(data []byte) bool {
	return len(data) >= 4 && (u32(data)&^1 == macho.Magic32 || binary.BigEndian.Uint32(data)&^1 == macho.Magic32)
}

// Open is that of an [image.Format].
func Open(data *mapped.File, roomFor func(buildID string) image.Room) (image.Image, error) {
	f := &file{data: data.Data}
	if err := f.readHeader(); err != nil {
		return nil, err
	}
	if err := f.readCommands(); err != nil {
		return nil, err
	}
	f.readLayout()
	f.Bundled = true
	f.Remedy = image.Remedy{Missing: f.advice()}
	f.debug = image.NewDebugSections(data, roomFor(f.BuildID))
	return f, nil
}

func (f *file) readHeader() error {
	switch {
	case len(f.data) < headerSize:
		return errors.New("its Mach-O header is cut short")
	case u32(f.data) != macho.Magic64:
		return errors.New("a 32-bit or big-endian Mach-O file, which btfilt does not read")
	}
	f.cpu = macho.Cpu(u32(f.data[4:]))
	f.MachineName = machineName(f.cpu, u32(f.data[8:]))
	f.kind = macho.Type(u32(f.data[12:]))
	if f.kind == typeCore {
		return errors.New("a core dump, not a program")
	}
	return nil
}

// machineName spells a machine as Apple's tools do.
func machineName(cpu macho.Cpu, subtype uint32) string {
	const flags, arm64e, haswell = 0xff000000, 2, 8
	switch {
	case cpu == macho.CpuArm64 && subtype&^flags == arm64e:
		return "arm64e"
	case cpu == macho.CpuArm64:
		return "arm64"
	case cpu == macho.CpuAmd64 && subtype&^flags == haswell:
		return "x86_64h"
	case cpu == macho.CpuAmd64:
		return "x86_64"
	}
	return fmt.Sprintf("CPU type %#x", uint32(cpu))
}

func (f *file) readCommands() error {
	const smallest = 8
	commands, ok := f.slice(headerSize, uint64(u32(f.data[20:])))
	if !ok {
		return errors.New("its load commands are cut short")
	}
	for i := range u32(f.data[16:]) {
		if len(commands) < smallest || u32(commands[4:]) < smallest || uint64(u32(commands[4:])) > uint64(len(commands)) {
			return fmt.Errorf("its load command %d has an impossible size", i)
		}
		size := u32(commands[4:])
		if err := f.readCommand(commands[:size]); err != nil {
			return fmt.Errorf("its load command %d: %w", i, err)
		}
		commands = commands[size:]
	}
	return nil
}

func (f *file) readCommand(command []byte) error {
	kind := macho.LoadCmd(u32(command))
	switch kind {
	case macho.LoadCmdSegment64:
		return f.readSegment(command)
	case macho.LoadCmdSymtab:
		var table macho.SymtabCmd
		_, err := binary.Decode(command, binary.LittleEndian, &table)
		f.symbols = f.stored("symbol table", table.Symoff, uint64(table.Nsyms)*symbolSize)
		f.names = f.stored("string table", table.Stroff, uint64(table.Strsize))
		return err
	case loadUUID:
		var id struct {
			_    [8]byte
			UUID [16]byte
		}
		_, err := binary.Decode(command, binary.LittleEndian, &id)
		if id.UUID != [16]byte{} {
			f.BuildID = hex.EncodeToString(id.UUID[:])
		}
		return err
	case loadFunctionStarts, loadChainedFixups:
		var table struct{ _, _, Offset, Size uint32 }
		_, err := binary.Decode(command, binary.LittleEndian, &table)
		if kind == loadFunctionStarts {
			f.starts = f.stored("list of function starts", table.Offset, uint64(table.Size))
		} else {
			f.fixups = f.stored("list of fixups", table.Offset, uint64(table.Size))
		}
		return err
	default:
		return nil
	}
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) HasID(id string) bool { return id != "" && id == f.BuildID }

func (f *file) advice() string {
	if f.BuildID == "" {
		return "build with -g, and link with a UUID, by which a .dSYM is found"
	}
	return "give the .dSYM with UUID " + image.UUID(f.BuildID) + " with -e or --debug-dir, or build with -g and run dsymutil"
}

// slice returns size bytes at an offset, if the file has them all.
func (f *file) slice(offset, size uint64) ([]byte, bool) {
	if total := uint64(len(f.data)); offset > total || size > total-offset {
		return nil, false
	}
	return f.data[offset : offset+size], true
}

// stored is like slice, for a part that the rest of the file can do without.
func (f *file) stored(what string, offset uint32, size uint64) []byte {
	data, ok := f.slice(uint64(offset), size)
	if !ok && size > 0 && f.Damage == nil {
		f.Damage = fmt.Errorf("its %s lies past the end (is the file cut short?)", what)
	}
	return data
}

func u16(data []byte) uint16 { return binary.LittleEndian.Uint16(data) }
func u32(data []byte) uint32 { return binary.LittleEndian.Uint32(data) }
func u64(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

// from returns what follows an offset, which is nothing if it is past the end.
func from(data []byte, offset uint32) []byte { return data[min(uint64(offset), uint64(len(data))):] }

// upToNUL returns the C string that data starts with.
func upToNUL(data []byte) []byte {
	text, _, _ := bytes.Cut(data[:min(len(data), section.MaxString)], []byte{0})
	return text
}
