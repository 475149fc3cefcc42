package binprofile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"btfilt/parse/internal/model"
)

func wordLayouts() [4]wordLayout {
	return [...]wordLayout{{4, binary.LittleEndian}, {4, binary.BigEndian}, {8, binary.LittleEndian}, {8, binary.BigEndian}}
}

// magic is the first three words of gperftools' layout.
func (w wordLayout) magic() []byte {
	magic := make([]byte, 3*w.size)
	if w.order == binary.LittleEndian {
		magic[w.size] = 3
	} else {
		magic[2*w.size-1] = 3
	}
	return magic
}

// sniffWords tells the layout by where the 3 lies among the zeros or, if those are damaged, by the records.
func sniffWords(in *bufio.Reader) (wordLayout, bool) {
	for _, w := range wordLayouts() {
		if startsAs(in, w.magic()) {
			return w, true
		}
	}
	head, _ := in.Peek(in.Buffered())
	for _, w := range wordLayouts() {
		if w.hasRecords(head) {
			return w, true
		}
	}
	return wordLayout{}, false
}

// startsAs also holds for a stream that ends inside the magic. It looks a byte
// at a time, so as to wait for none that it does not need.
func startsAs(in *bufio.Reader, magic []byte) bool {
	for i, b := range magic {
		ahead, err := in.Peek(i + 1)
		if len(ahead) <= i {
			return i > 0 && errors.Is(err, io.EOF)
		}
		if ahead[i] != b {
			return false
		}
	}
	return true
}

// hasRecords reports whether a header's last word is followed by several likely records, or by some and the trailer.
func (w wordLayout) hasRecords(head []byte) bool {
	const headerWords, enough, likelyDepth = 5, 8, 256
	word := func(i int) uint64 { return w.decode(head[i*w.size:]) }
	at := headerWords
	for records := range enough {
		if (at+3)*w.size > len(head) || word(headerWords-1) != 0 {
			return false
		}
		count, depth, leaf := word(at), word(at+1), word(at+2)
		if count == 0 {
			return depth == 1 && leaf == 0 && records > 0
		}
		if depth == 0 || depth > likelyDepth || leaf < model.PageSize {
			return false
		}
		at += 2 + int(depth)
	}
	return true
}
