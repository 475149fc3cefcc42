package macho

import (
	"strings"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// These stabs, from <mach-o/stab.h>, make up the debug map.
const (
	stabFunction = 0x24 // N_FUN: with a name its address, then without one its size
	stabObject   = 0x66 // N_OSO: the path and time of the file that those after it came from
)

// These bound the memory that paths take, since any number of stabs can share one.
const maxInputs, maxPathBytes = 1 << 20, 64 << 20

func (f *file) DebugMap() *image.DebugMap {
	m := &image.DebugMap{Names: symbolTable{f}}
	var begun *image.LinkedFunction
	pathBytes := 0
	for s := range f.entries() {
		if s.kind == stabObject {
			path := f.text(s.name)
			pathBytes += len(path)
			if len(m.Inputs) == maxInputs || pathBytes > maxPathBytes {
				break
			}
			m.Inputs = append(m.Inputs, inputOf(string(path), int64(s.value)))
		}
		switch {
		case s.kind != stabFunction || len(m.Inputs) == 0:
		case f.isNamed(s):
			begun = &image.LinkedFunction{Range: source.Range{Start: source.Address(s.value)}, Name: s.name, Input: len(m.Inputs) - 1}
		case begun != nil:
			begun.End = begun.Start + source.Address(s.value)
			m.Functions = append(m.Functions, *begun)
			begun = nil
		}
	}
	if len(m.Functions) == 0 {
		return nil
	}
	return m
}

// inputOf takes apart a path such as /build (old)/libcart.a(cart.o).
func inputOf(path string, modified int64) image.Input {
	base := strings.LastIndexByte(path, '/') + 1
	library, member, _ := strings.Cut(path[base:], "(")
	if stem, rest, found := strings.Cut(path[base:], ".a("); found {
		library, member = stem+".a", rest
	}
	member, closed := strings.CutSuffix(member, ")")
	if !closed {
		return image.Input{Path: path, Modified: modified}
	}
	return image.Input{Path: path[:base] + library, Member: member, Modified: modified}
}
