package unpack_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"btfilt/internal/unpack"
)

func open(packed []byte) io.ReadSeekCloser {
	return unpack.Open(io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))))
}

func TestOpenReadsInAnyOrder(t *testing.T) {
	t.Parallel()
	want, _ := streamed(bytes.NewReader(fixture(t, "gz")))
	for _, extension := range extensions() {
		contents := open(fixture(t, extension))
		for _, offset := range []int{8000, 5, 4090, len(want) - 3, len(want) + 9, 0} {
			_, seekErr := contents.Seek(int64(offset), io.SeekStart)
			got, err := io.ReadAll(io.LimitReader(contents, 20))
			if err != nil || seekErr != nil || string(got) != want[min(offset, len(want)):min(offset+20, len(want))] {
				t.Errorf("%s has %q at %d: %v, %v", extension, got, offset, seekErr, err)
			}
		}
		contents.Close()
	}
}

func TestAnXZWithNoFooterFailsAtOnce(t *testing.T) {
	t.Parallel()
	packed := fixture(t, "xz")
	contents := open(packed[:len(packed)-4])
	defer contents.Close()
	if _, err := contents.Read(make([]byte, 1)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("it gave %v", err)
	}
}
