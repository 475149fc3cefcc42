package dwarf

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"btfilt/resolve/internal/source"
)

// A position is a place in the source, with its file still an index.
type position struct{ file, line, column, discriminator uint32 }

// A lineTable is the header of a line program. One that failed to load has no
// program and no files.
type lineTable struct {
	unit *unit
	encoding
	offset, size uint64
	program      uint64 // from offset

	minInstruction, opcodeBase uint8
	operandCounts              []uint8
	// steps are what each special opcode adds.
	steps [256]struct {
		address uint16
		line    int16
	}

	// Both are numbered as in DWARF 5, where directory 0 is the unit's own.
	directories, files []pathEntry
	pathErr            error
}

type pathEntry struct {
	name      value
	directory uint64
	// These are filled in once they are asked for. A directory has only the first.
	joined, clean string
}

func (u *unit) lineTable() (*lineTable, error) {
	if !u.root.fields.has(atStmtList) {
		return &lineTable{unit: u}, nil
	}
	return u.lineTableAt(u.root.get(atStmtList).number)
}

func (u *unit) lineTableAt(offset uint64) (*lineTable, error) {
	var size uint64
	if err := u.decode(&u.Line, offset, func(c *cursor) { size, _ = tableSize(c, u.Line.Size()-offset) }); err != nil {
		return &lineTable{unit: u}, err
	}
	t := &lineTable{unit: u, offset: offset, size: size}
	c := t.cursor()
	t.readHeader(&c)
	if c.err != nil {
		return &lineTable{unit: u, size: size}, damage(&u.Line, offset, c.err)
	}
	return t, nil
}

func (t *lineTable) cursor() cursor { return t.unit.cursorIn(&t.unit.Line, t.offset, t.size) }

func (t *lineTable) readHeader(c *cursor) {
	_, t.offsetSize = c.length()
	t.version = uint8(min(c.uint(2), 0xff))
	t.addressSize = 8
	if t.version >= 5 {
		t.addressSize = c.byte()
		c.byte() // segment selector size
	}
	if err := t.check(); err != nil {
		c.fail(err)
	}
	headerLength := c.uint(t.offsetSize)
	program := *c
	program.skip(headerLength)

	t.minInstruction = c.byte()
	if t.version >= 4 {
		c.byte() // operations per instruction, for VLIW machines
	}
	c.byte() // default_is_stmt
	lineBase := int8(c.byte())
	lineRange := c.byte()
	t.opcodeBase = c.byte()
	if lineRange == 0 || t.opcodeBase == 0 || program.err != nil {
		c.fail(errors.New("impossible line table header"))
		return
	}
	for op := int(t.opcodeBase); op < len(t.steps); op++ {
		n := uint8(op) - t.opcodeBase
		t.steps[op].address = uint16(n/lineRange) * uint16(t.minInstruction)
		t.steps[op].line = int16(lineBase) + int16(n%lineRange)
	}
	t.operandCounts = make([]uint8, t.opcodeBase-1)
	for i := range t.operandCounts {
		t.operandCounts[i] = c.byte()
	}
	t.program = program.offset()

	if t.version >= 5 {
		t.directories = t.readPaths5(c)
		t.files = t.readPaths5(c)
	} else {
		t.directories = readPaths(c, false)
		t.files = readPaths(c, true)
	}
}

// readPaths reads a list from before DWARF 5, whose numbers start at 1.
func readPaths(c *cursor, files bool) []pathEntry {
	entries := make([]pathEntry, 1)
	for {
		e := pathEntry{name: value{formString, c.offset()}}
		if c.skipText() == 0 {
			return entries
		}
		if files {
			e.directory = c.uleb()
			c.uleb() // time
			c.uleb() // size
		}
		entries = append(entries, e)
	}
}

func (t *lineTable) readPaths5(c *cursor) []pathEntry {
	const contentPath, contentDirectory = 1, 2
	type column struct {
		content uint64
		form    form
	}
	columns := make([]column, c.byte())
	for i := range columns {
		columns[i] = column{c.uleb(), form(c.uleb())}
	}
	count := c.uleb()
	if count > t.program-min(t.program, c.offset()) {
		c.fail(errors.New("impossible number of files"))
		return nil
	}
	entries := make([]pathEntry, count)
	for i := 0; i < len(entries) && c.err == nil; i++ {
		for _, col := range columns {
			v := value{form: col.form}
			if size := t.sizeOf(col.form); size == variable {
				v = t.variableValue(c, col.form)
			} else {
				v.number = c.uint(size)
			}
			switch col.content {
			case contentPath:
				entries[i].name = v
			case contentDirectory:
				entries[i].directory = v.number
			}
		}
	}
	return entries
}

// locate spells out a position. Line 0 means that there is none.
func (t *lineTable) locate(function string, at position) source.Location {
	if at.line == 0 || t.pathOf(at.file) == "" {
		return source.Location{Function: function}
	}
	return source.Location{Function: function, File: t.files[at.file].clean, Line: int(at.line), Column: int(at.column)}
}

// pathOf returns a file's path as the compiler wrote it, or "".
func (t *lineTable) pathOf(index uint32) string {
	if uint64(index) >= uint64(len(t.files)) {
		return ""
	}
	file := &t.files[index]
	if file.joined == "" {
		if name := t.text(file.name); name != "" {
			file.joined = join(t.directory(file.directory), name)
			file.clean = path.Clean(file.joined)
		}
	}
	return file.joined
}

func (t *lineTable) directory(i uint64) string {
	if i >= uint64(len(t.directories)) {
		return ""
	}
	dir := &t.directories[i]
	if dir.joined == "" {
		dir.joined = t.text(dir.name)
		if i > 0 {
			dir.joined = join(t.directory(0), dir.joined)
		} else if dir.joined == "" {
			dir.joined = t.noting(t.unit.text(t.unit.root.get(atCompDir)))
		}
	}
	return dir.joined
}

func (t *lineTable) text(v value) string {
	if v.form == formString {
		return t.noting(t.unit.Line.String(t.offset + v.number))
	}
	return t.noting(t.unit.text(v))
}

func (t *lineTable) noting(text string, err error) string {
	t.pathErr = cmp.Or(t.pathErr, err)
	return text
}

// join treats paths as the machine that compiled did, which may have run Windows.
func join(dir, name string) string {
	if dir == "" || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\\`) ||
		len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/') {
		return name
	}
	return dir + "/" + name
}
