package unpack

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

func TestGoingBackOftenCostsOnlyAFewPasses(t *testing.T) {
	const pieces, pieceSize = 64, 64 << 10
	plain := make([]byte, pieces*pieceSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(plain)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(plain)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}

	disk := &meter{ReaderAt: bytes.NewReader(packed.Bytes())}
	contents := Open(io.NewSectionReader(disk, 0, int64(packed.Len())))
	defer contents.Close()
	got := make([]byte, pieceSize)
	for offset := len(plain) - pieceSize; offset >= 0; offset -= pieceSize {
		_, seekErr := contents.Seek(int64(offset), io.SeekStart)
		_, err := io.ReadFull(contents, got)
		if seekErr != nil || err != nil || !bytes.Equal(got, plain[offset:][:pieceSize]) {
			t.Fatalf("wrong bytes at %d: %v, %v", offset, seekErr, err)
		}
	}
	if passes := disk.total.Load() / int64(packed.Len()); passes > 4 {
		t.Errorf("the data was read %d times", passes)
	}
}
