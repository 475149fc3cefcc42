// Package pdb finds the function, inline chain, file and line of addresses in a
// program database. Microsoft's cvinfo.h defines the records.
//
// It answers a whole batch in one pass: addresses are assigned to modules, and each
// module that was hit is walked once, on all cores. Of the rest of the file it reads
// only what an index leads to.
package pdb

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync"

	"btfilt/resolve/internal/msf"
)

// The streams that have fixed numbers.
const (
	infoStream msf.Number = 1 + iota
	typeStream
	dbiStream
	idStream
)

// A File is an open PDB. It is safe for concurrent use.
type File struct {
	// GUID is in upper-case hex, as symbol stores spell it.
	GUID string
	// Age is the one that its binary records, unless AnyAge says that it is unknown.
	Age    uint32
	AnyAge bool
	// Machine is as in a PE header.
	Machine  uint16
	Sections []Section

	streams       *msf.File
	names         msf.Stream // of source files and modules
	modules       []module
	contributions contributions
	publics       publics

	types, ids    func() (*typeRecords, error)
	modulesByName func() map[string]*module

	exportsLock sync.Mutex
	exports     map[*module]msf.Stream
}

// unread returns what a file is, if it is one of the others that end in ".pdb".
func unread(data []byte) string {
	for _, other := range [...]struct{ magic, name string }{
		{"Microsoft MSFZ Container", "a compressed PDB (MSFZ)"},
		{"Microsoft C/C++ program database 2.00", "a PDB of version 2.00"},
		{"BSJB", "a portable PDB of .NET"},
	} {
		if bytes.HasPrefix(data, []byte(other.magic)) {
			return other.name
		}
	}
	return ""
}

// Sniff reports whether data starts as a PDB does, even one that [Open] refuses.
func Sniff(data []byte) bool { return msf.Sniff(data) || unread(data) != "" }

// Open reads the headers and the list of modules.
func Open(data []byte) (*File, error) {
	if name := unread(data); name != "" {
		return nil, fmt.Errorf("it is %s, which btfilt does not read", name)
	}
	streams, err := msf.Open(data)
	if err != nil {
		return nil, err
	}
	f := &File{streams: streams, exports: map[*module]msf.Stream{}}
	if err := f.readInfo(); err != nil {
		return nil, err
	}
	if err := f.readDBI(); err != nil {
		return nil, err
	}
	f.types = sync.OnceValues(func() (*typeRecords, error) { return f.readTypes(typeStream) })
	f.ids = sync.OnceValues(func() (*typeRecords, error) { return f.readTypes(idStream) })
	f.modulesByName = sync.OnceValue(f.indexModules)
	return f, nil
}

// readInfo reads the file's identity, and finds the stream called /names.
func (f *File) readInfo() error {
	const versionAndTime, namesHeader = 8, 12
	info := f.streams.Stream(infoStream)
	c := view(info, 0, info.Size(), nil)
	c.skip(versionAndTime)
	f.Age = c.u32()
	f.GUID = fmt.Sprintf("%08X%04X%04X%X", c.u32(), c.u16(), c.u16(), c.take(8, 1))

	// A hash table follows: its keys' text, its size and capacity, two sets of bits, and its entries.
	keys := c.take(c.u32(), 1)
	count := c.u32()
	c.u32()
	c.take(c.u32(), 4)
	c.take(c.u32(), 4)
	entries := cursor{rest: c.take(count, 8)}
	for entries.more() {
		key := cursor{rest: keys}
		key.skip(entries.u32())
		names := f.streams.Stream(msf.Number(entries.u32()))
		if bytes.HasPrefix(key.rest, []byte("/names\x00")) {
			f.names, _ = names.Part(namesHeader, names.Size()-namesHeader) // a lack shows when a name is wanted
		}
	}
	if c.failed {
		return damaged("header")
	}
	return nil
}

// readDBI finds the parts of the stream that lists everything about code.
func (f *File) readDBI() error {
	const headerSize, signature = 64, 0xffffffff
	dbi := f.streams.Stream(dbiStream)
	if dbi.Size() == 0 {
		return errors.New("it is a compiler's PDB, which has only types; the linker writes the one with code")
	}
	c := view(dbi, 0, headerSize, nil)
	intact := c.u32() == signature
	c.u32() // version
	// Tools that edit a PDB raise the age in the first stream, and leave this one.
	age := c.u32()
	f.Age, f.AnyAge = cmp.Or(age, f.Age), age == 0
	c.u32() // the stream of globals, and a version
	publicIndex := f.streams.Stream(c.stream())
	c.u16()
	symbolRecords := f.streams.Stream(c.stream())
	c.u16()

	offset := uint32(headerSize)
	next := func(size uint32) msf.Stream {
		part, ok := dbi.Part(offset, size)
		intact = intact && ok
		offset += size
		return part
	}
	modules := next(c.u32())
	contributions := next(c.u32())
	next(c.u32()) // section map
	next(c.u32()) // source files
	next(c.u32()) // type servers
	c.u32()
	optionalSize := c.u32()
	next(c.u32()) // edit and continue
	optional := next(optionalSize)
	c.u16() // flags
	f.Machine = c.u16()
	if !intact {
		return damaged("list of modules")
	}
	f.publics = readPublics(publicIndex, symbolRecords)
	return cmp.Or(f.readSections(optional), f.readModules(modules), f.readContributions(contributions))
}
