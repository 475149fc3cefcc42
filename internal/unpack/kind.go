package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
)

// A Class is what can be done with a kind of file.
type Class uint8

// The classes.
const (
	Unknown     Class = iota // text, or data with no mark of its own
	Compressed               // [Stream] reads it
	Zip                      // an archive
	Tar                      // likewise
	Unsupported              // compressed or an archive, in a way that is not read
	Object                   // a program, a library or their debug info
	Core                     // the memory of a process
	Media                    // a picture or a document
)

// A Kind is what a file's first bytes say that it is.
type Kind struct {
	Class Class
	// Name is for messages. It has an article, unless it names a way to pack files.
	Name string
}

// A signature is how a kind of file starts.
type signature struct {
	kind  Kind
	magic string
	// confirm, if set, is for a magic that other files can start with too.
	confirm func(head []byte) bool
}

const tarBlock = 512

// signatures are tried in order.
func signatures() []signature {
	return []signature{
		{Kind{Compressed, "gzip"}, "\x1f\x8b\x08", nil},
		{Kind{Compressed, "zstd"}, "\x28\xb5\x2f\xfd", nil},
		{Kind{Compressed, "zstd"}, "\x50\x2a\x4d\x18", nil}, // pzstd starts with a frame to skip
		{Kind{Compressed, "xz"}, "\xfd7zXZ\x00", nil},
		{Kind{Compressed, "bzip2"}, "BZh", isBzip2},
		{Kind{Tar, "tar"}, "", isTar}, // it starts with a name, which can look like any magic of letters
		{Kind{Zip, "zip"}, "PK\x03\x04", nil},
		{Kind{Zip, "zip"}, "PK\x05\x06", nil}, // with no members
		{Kind{Zip, "zip"}, "PK\x07\x08", nil}, // the first of several parts

		{Kind{Unsupported, "7z"}, "7z\xbc\xaf\x27\x1c", nil},
		{Kind{Unsupported, "rar"}, "Rar!\x1a\x07", nil},
		{Kind{Unsupported, "lz4"}, "\x04\x22\x4d\x18", nil},
		{Kind{Unsupported, "lz4"}, "\x02\x21\x4c\x18", nil},
		{Kind{Unsupported, "lzip"}, "LZIP\x01", nil},
		{Kind{Unsupported, "lzma"}, "\x5d\x00\x00", nil},
		{Kind{Unsupported, "lzop"}, "\x89LZO\x00", nil},
		{Kind{Unsupported, "compress (.Z)"}, "\x1f\x9d", nil},
		{Kind{Unsupported, "snappy"}, "\xff\x06\x00\x00sNaPpY", nil},
		{Kind{Unsupported, "cab"}, "MSCF\x00\x00\x00\x00", nil},
		{Kind{Unsupported, "xar"}, "xar!\x00", nil},
		{Kind{Unsupported, "cpio"}, "07070", isCpio},

		{Kind{Core, "a core file"}, "\x7fELF", isELFCore},
		{Kind{Object, "an ELF object"}, "\x7fELF", nil},
		{Kind{Object, "a PE object"}, "MZ", isPE},
		{Kind{Object, "a Mach-O object"}, "\xcf\xfa\xed\xfe", nil},
		{Kind{Object, "a Mach-O object"}, "\xce\xfa\xed\xfe", nil},
		{Kind{Object, "a Mach-O object"}, "\xfe\xed\xfa", nil},
		{Kind{Object, "a Mach-O object"}, "\xca\xfe\xba", nil}, // for several architectures
		{Kind{Object, "a wasm module"}, "\x00asm", nil},
		{Kind{Object, "a PDB file"}, "Microsoft C/C++ MSF 7.00\r\n\x1a", nil},
		{Kind{Object, "a GSYM file"}, "MYSG\x01\x00", nil},
		{Kind{Object, "a GSYM file"}, "GSYM\x00\x01", nil},

		{Kind{Media, "an image"}, "\x89PNG", nil},
		{Kind{Media, "an image"}, "\xff\xd8\xff", nil},
		{Kind{Media, "an image"}, "GIF87a", nil},
		{Kind{Media, "an image"}, "GIF89a", nil},
		{Kind{Media, "a PDF document"}, "%PDF-", nil},
	}
}

// Sniff tells a file's kind from its first bytes, of which 4 KiB are enough.
func Sniff(head []byte) Kind {
	for _, s := range signatures() {
		if bytes.HasPrefix(head, []byte(s.magic)) && (s.confirm == nil || s.confirm(head)) {
			return s.kind
		}
	}
	return Kind{}
}

// Peek tells the kind of a stream, and takes nothing from it. So that a prompt
// gets through a pipe, it waits for more only while the start could be a magic.
func Peek(in *bufio.Reader) Kind {
	for wanted := 1; ; {
		_, err := in.Peek(wanted)
		head, _ := in.Peek(in.Buffered())
		kind := Sniff(head)
		if err != nil || kind.Class == Compressed || !isUndecided(head) {
			return kind
		}
		wanted = len(head) + 1
	}
}

func isUndecided(head []byte) bool {
	const confirming = 20 // bytes of bzip2's and ELF's headers
	for _, s := range signatures() {
		if len(head) < len(s.magic) && strings.HasPrefix(s.magic, string(head)) {
			return true
		}
		if len(head) < confirming && s.confirm != nil && len(s.magic) > 2 && bytes.HasPrefix(head, []byte(s.magic)) {
			return true
		}
	}
	// Zeros pad the name that a tar starts with, and the headers of PE.
	return len(head) < tarBlock && bytes.Contains(head, []byte("\x00\x00"))
}

// isBzip2 looks, after the level, for the mark of a block or of the end.
func isBzip2(head []byte) bool {
	rest := head[min(len(head), len("BZh9")):]
	return bytes.HasPrefix(rest, []byte("1AY&SY")) || bytes.HasPrefix(rest, []byte("\x17\x72\x45\x38\x50\x90"))
}

// isTar goes by the header's checksum, since the oldest tars have no magic.
func isTar(head []byte) bool {
	const from, to = 148, 156
	if len(head) < tarBlock || bytes.IndexByte(head[:tarBlock], 0) < 0 {
		return false
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[from:to], " \x00")), 8, 32)
	sum := uint64(' ' * (to - from))
	for i, b := range head[:tarBlock] {
		if i < from || i >= to {
			sum += uint64(b)
		}
	}
	return err == nil && stated == sum
}

// isCpio tells a header of digits from a line that starts with a date, as "070701 12:00" does.
func isCpio(head []byte) bool {
	const shortestHeader = 76
	return len(head) >= shortestHeader && len(bytes.Trim(head[:shortestHeader], "0123456789abcdefABCDEF")) == 0
}

func isELFCore(head []byte) bool {
	const typeAt = 16
	if len(head) < typeAt+2 {
		return false
	}
	fileType := string(head[typeAt : typeAt+2])
	return fileType == "\x04\x00" || fileType == "\x00\x04"
}

func isPE(head []byte) bool {
	const pointerAt = 0x3c
	if len(head) < pointerAt+4 {
		return false
	}
	at := int64(binary.LittleEndian.Uint32(head[pointerAt:]))
	return at < int64(len(head)) && bytes.HasPrefix(head[at:], []byte("PE\x00\x00"))
}
