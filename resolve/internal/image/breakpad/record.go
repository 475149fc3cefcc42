package breakpad

import (
	"bytes"
	"strconv"
)

const maxName = 64 << 10

// A record is what is left to read of one line. Once a field is malformed, it stays bad.
type record struct {
	rest []byte
	bad  bool
}

// recordAt returns the line that starts at an offset, and the offset of the next.
func recordAt(data []byte, at int) (r record, next int) {
	line := data[at:]
	next = len(data)
	if length := bytes.IndexByte(line, '\n'); length >= 0 {
		line, next = line[:length], at+length+1
	}
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return record{rest: line}, next
}

func (r *record) word() (word []byte) {
	word, r.rest, _ = bytes.Cut(r.rest, []byte(" "))
	return word
}

// skip passes over a word if it comes next.
func (r *record) skip(word string) bool {
	found := len(r.rest) > len(word) && r.rest[len(word)] == ' ' && string(r.rest[:len(word)]) == word
	if found {
		r.rest = r.rest[len(word)+1:]
	}
	return found
}

func (r *record) hex() uint64 {
	n, err := strconv.ParseUint(string(r.word()), 16, 64)
	r.bad = r.bad || err != nil
	return n
}

// decimal allows for the -1 that stands for no file.
func (r *record) decimal() int32 {
	n, err := strconv.ParseInt(string(r.word()), 10, 64)
	r.bad = r.bad || err != nil
	if n != int64(int32(n)) {
		return -1
	}
	return int32(n)
}

// span reads an address and a size.
func (r *record) span() span {
	start := r.hex()
	size := r.hex()
	return span{offset(min(start, maxImage)), offset(min(start, maxImage) + min(size, maxImage))}
}

// nameAt returns the name that ends a line, from an offset on. It is empty for what
// dump_syms writes in place of one: "<name omitted>", "<.plt ELF section in shop>".
func nameAt(data []byte, at int) []byte {
	r, _ := recordAt(data[:min(len(data), at+maxName)], at)
	for _, placeholder := range [...]string{"<name omitted>", "<unknown", "<."} {
		if bytes.HasPrefix(r.rest, []byte(placeholder)) {
			return nil
		}
	}
	return r.rest
}
