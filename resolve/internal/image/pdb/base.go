package pdb

import (
	"math"
	"strconv"
	"strings"

	"btfilt/resolve/internal/source"
)

// A PDB does not hold the address that its binary was linked at, but it has the
// linker's arguments. They either set that address or leave it at the default.
const (
	programBase32, libraryBase32 source.Address = 0x400000, 0x10000000
	programBase64, libraryBase64 source.Address = 0x140000000, 0x180000000
)

// linkBase returns where to put the image, and the lowest address that its binary
// can have. If the arguments do not tell, it goes where no logged address leads.
func (f *file) linkBase() (base, lowest source.Address) {
	const nowhere source.Address = 1 << 56
	arguments, recorded := f.contents.LinkCommand()
	base, told := baseFrom(arguments, f.isX86())
	switch {
	case recorded && told:
		return base, base
	case f.isX86():
		return nowhere, programBase32
	}
	return nowhere, libraryBase32
}

// baseFrom fails for "/base:@bases.txt,shop", which names a file that we lack.
func baseFrom(arguments string, is32Bit bool) (base source.Address, told bool) {
	var given string
	isLibrary := false
	for _, word := range words(strings.ToLower(arguments)) {
		if word[0] != '/' && word[0] != '-' {
			continue
		}
		switch option, value, _ := strings.Cut(word[1:], ":"); option {
		case "base":
			given, _, _ = strings.Cut(value, ",") // a size may follow
		case "dll":
			isLibrary = true
		}
	}
	switch {
	case given != "":
		number, err := strconv.ParseUint(given, 0, 64)
		return source.Address(number), err == nil && number%(64<<10) == 0 && number <= math.MaxUint64-2*math.MaxUint32
	case is32Bit && isLibrary:
		return libraryBase32, true
	case is32Bit:
		return programBase32, true
	case isLibrary:
		return libraryBase64, true
	}
	return programBase64, true
}

// words splits a command line at blanks outside quotes, and drops the quotes.
func words(arguments string) (all []string) {
	var word []byte
	quoted := false
	for _, b := range []byte(arguments + " ") {
		switch {
		case b == '"':
			quoted = !quoted
		case b != ' ' || quoted:
			word = append(word, b)
		case len(word) > 0:
			all = append(all, string(word))
			word = word[:0]
		}
	}
	return all
}
