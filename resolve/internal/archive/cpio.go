package archive

import (
	"errors"
	"io"
	"strconv"
	"strings"
)

// A cpioEntry is the header of a member in an rpm's payload.
type cpioEntry struct {
	name              string
	mode, inode, size int64
}

const fileTypeBits = 0o170000

func (e cpioEntry) isFile() bool { return e.mode&fileTypeBits == 0o100000 }

func (e cpioEntry) isLink() bool { return e.mode&fileTypeBits == 0o120000 }

// A cpio reads a payload, with what the rpm's metadata says of its members.
type cpio struct {
	*payload
	described []cpioEntry
	// namesLeft counts the hard links of each inode that are still to come.
	namesLeft map[int64]int
}

func cpioMembers(from *payload, described []cpioEntry) ([]Member, error) {
	if err := from.rewind(); err != nil {
		return nil, err
	}
	c := cpio{from, described, map[int64]int{}}
	for _, e := range described {
		c.namesLeft[e.inode]++
	}
	var list listing
	// Of several hard links, only the last has the bytes.
	waiting := map[int64][]string{}
	for {
		e, err := c.next()
		if err != nil {
			return nil, err
		}
		if e.name == "TRAILER!!!" {
			return list.members, c.finish()
		}
		list.bytes += len(e.name)
		if err := list.count(); err != nil {
			return nil, err
		}
		end := c.position + e.size
		switch {
		case e.isLink() && e.size > 0 && e.size <= maxName:
			target, err := c.text(e.size)
			if err != nil {
				return nil, err
			}
			list.add(Member{Name: e.name, Link: target})
		case e.isFile() && e.size == 0:
			waiting[e.inode] = append(waiting[e.inode], e.name)
		case e.isFile():
			for _, name := range append(waiting[e.inode], e.name) {
				list.add(c.fileHere(name, e.size))
			}
			delete(waiting, e.inode)
		}
		if err := c.alignFrom(end); err != nil {
			return nil, err
		}
	}
}

// next reads a header, up to the member's bytes.
func (c cpio) next() (e cpioEntry, err error) {
	magic, err := c.text(6)
	switch {
	case err != nil:
	case magic == "070701", magic == "070702":
		e, err = c.fullHeader()
	case magic == "07070X":
		e, err = c.strippedHeader()
	default:
		err = errors.New("its payload is not cpio")
	}
	if err != nil {
		return e, err
	}
	return e, c.alignFrom(c.position)
}

// fullHeader is in the "new ASCII" layout of cpio(5).
func (c cpio) fullHeader() (cpioEntry, error) {
	const inode, mode, size, nameSize, count = 0, 1, 6, 11, 13
	fields, err := c.numbers(count)
	if err != nil {
		return cpioEntry{}, err
	}
	if fields[nameSize] > maxName {
		return cpioEntry{}, errors.New("a member's name is too long")
	}
	name, err := c.text(fields[nameSize])
	return cpioEntry{strings.TrimRight(name, "\x00"), fields[mode], fields[inode], fields[size]}, err
}

// strippedHeader only points into the metadata. rpm 6 always writes it, and earlier
// ones do once a file is over 4 GiB.
func (c cpio) strippedHeader() (cpioEntry, error) {
	index, err := c.numbers(1)
	if err != nil {
		return cpioEntry{}, err
	}
	if index[0] >= int64(len(c.described)) || c.described[index[0]].size < 0 {
		return cpioEntry{}, errors.New("a member is not in its header")
	}
	e := c.described[index[0]]
	c.namesLeft[e.inode]--
	hasBytes := e.isLink() || e.isFile() && c.namesLeft[e.inode] <= 0
	if !hasBytes {
		e.size = 0
	}
	return e, nil
}

func (c cpio) numbers(count int64) (all []int64, err error) {
	const width = 8
	digits, err := c.text(count * width)
	for ; err == nil && digits != ""; digits = digits[width:] {
		number, parseErr := strconv.ParseUint(digits[:width], 16, 32)
		if parseErr != nil {
			return nil, errors.New("a member has no header")
		}
		all = append(all, int64(number))
	}
	return all, err
}

func (c cpio) text(size int64) (string, error) {
	text := make([]byte, size)
	_, err := io.ReadFull(c, text)
	return string(text), err
}

func (c cpio) alignFrom(position int64) error {
	_, err := c.Seek((position+3)&^3, io.SeekStart)
	return err
}
