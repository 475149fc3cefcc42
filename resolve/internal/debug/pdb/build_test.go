package pdb

import (
	"encoding/binary"
	"slices"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/msf"
)

// This file writes what only MSVC's tools produce, by the layouts in cvinfo.h.

func words(values ...uint32) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, value)
	}
	return data
}

func recordOf(k kind, fields ...[]byte) []byte {
	body := slices.Concat(fields...)
	body = append(body, make([]byte, padding(uint32(len(body))))...)
	return append(words(uint32(k)<<16|uint32(len(body)+2)), body...)
}

func subsectionOf(kind uint32, values ...uint32) []byte {
	return append(words(kind, uint32(4*len(values))), words(values...)...)
}

func fixture(t testing.TB, name string) []byte {
	return []byte(testenv.Read(t, testenv.Path("pdb/built/"+name)))
}

func streamsOf(t testing.TB, data []byte) [][]byte {
	t.Helper()
	file, err := msf.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	streams := make([][]byte, 32)
	for i := range streams {
		s := file.Stream(msf.Number(i))
		contents, _ := s.View(0, s.Size(), nil)
		streams[i] = slices.Clone(contents)
	}
	return streams
}

// scattered returns a file of the smallest blocks, in which each stream's run backwards.
func scattered(streams [][]byte) []byte {
	const blockSize = 512
	data := make([]byte, blockSize)
	place := func(stream []byte) (numbers []uint32) {
		for _, block := range slices.Backward(slices.Collect(slices.Chunk(stream, blockSize))) {
			numbers = slices.Insert(numbers, 0, uint32(len(data)/blockSize))
			data = append(append(data, block...), make([]byte, blockSize-len(block))...)
		}
		return numbers
	}
	sizes, blocks := []uint32{uint32(len(streams))}, []uint32{}
	for _, stream := range streams {
		sizes = append(sizes, uint32(len(stream)))
		blocks = append(blocks, place(stream)...)
	}
	directory := words(append(sizes, blocks...)...)
	blockMap := place(words(place(directory)...))
	header := words(blockSize, 1, uint32(len(data)/blockSize), uint32(len(directory)), 0, blockMap[0])
	copy(data, append([]byte("Microsoft C/C++ MSF 7.00\r\n\x1aDS\x00\x00\x00"), header...))
	return data
}

// madeUp returns a file with code at 0x1000, all from main.obj, which has the given
// records and subsections. Its file 0 is a.cc, and file 8 is b.h. Function 0x1000
// is helper. other.obj exports function 0x1001, foreign, as 0x80000007.
func madeUp(t *testing.T, symbols []byte, subsections ...[]byte) *File {
	t.Helper()
	files := subsectionOf(subFiles, 1, 0, 6, 0)
	own := slices.Concat(append(subsections, files)...)
	exports := subsectionOf(subExports, 0x80000003, 0x1000, 0x80000007, 0x1001)
	ids := slices.Concat(recordOf(idFunction, words(0, 0), []byte("helper\x00")), recordOf(idFunction, words(0, 0), []byte("foreign\x00")))
	idHeader := append(words(0, 56, 0x1000, 0x1002, uint32(len(ids)), 0xffff), make([]byte, 32)...)
	streams, err := msf.Open(scattered([][]byte{
		[]byte("\x00a.cc\x00b.h\x00OTHER.OBJ\x00"), words(1, 0, 0x1000, 0, 0, 0, 0), nil, nil,
		idStream: append(idHeader, ids...), slices.Concat(words(4), symbols, own), exports,
	}))
	if err != nil {
		t.Fatal(err)
	}
	f := newFile(streams)
	f.Sections = []Section{{".text", Span{0x1000, 0x1000}, true}}
	f.names, f.contributions = streams.Stream(0), contributions{streams.Stream(1), 28}
	f.modules = []module{
		{name: []byte("main.obj"), stream: 5, symbolsSize: uint32(4 + len(symbols)), subsections: uint32(len(own))},
		{name: []byte("other.obj"), stream: 6, subsections: uint32(len(exports))},
	}
	return f
}

const symEnd kind = 6

// appendScope adds a record whose fields follow its parent and end, what is nested in it, and that end.
func appendScope(symbols []byte, k kind, fields []byte, nested ...[]byte) []byte {
	inside := slices.Concat(nested...)
	end := 4 + len(symbols) + len(recordOf(k, words(0, 0), fields)) + len(inside)
	return slices.Concat(symbols, recordOf(k, words(0, uint32(end)), fields), inside, recordOf(symEnd))
}

// outer returns the records of a function of 0x40 bytes at 0x1000.
func outer(nested ...[]byte) []byte {
	return appendScope(nil, symGlobalProc, append(words(0, 0x40, 0, 0, 0, 0), "\x01\x00\x00outer\x00"...), nested...)
}

func site(id uint32, annotations ...byte) []byte {
	return append(recordOf(symInlineSite, words(0, 0, id), annotations), recordOf(symInlineSiteEnd)...)
}
