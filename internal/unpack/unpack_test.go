package unpack_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"btfilt/internal/unpack"
)

// fixture is the output of "seq 2000", through the compressor itself. The xz has three blocks.
func fixture(t testing.TB, extension string) []byte {
	t.Helper()
	packed, err := os.ReadFile("testdata/seq." + extension)
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func extensions() []string { return []string{"gz", "zst", "xz", "bz2"} }

func streamed(in io.Reader) (string, error) {
	contents, err := unpack.Stream(unpack.Buffer(in))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(contents, 1<<20))
	return string(text), err
}

func TestFilesThatWereJoinedAreAllRead(t *testing.T) {
	t.Parallel()
	var want strings.Builder
	for i := range 3 * 2000 {
		fmt.Fprintln(&want, i%2000+1)
	}
	for _, extension := range extensions() {
		got, err := streamed(iotest.OneByteReader(bytes.NewReader(bytes.Repeat(fixture(t, extension), 3))))
		if got != want.String() || err != nil {
			t.Errorf("%s gave %d bytes and %v", extension, len(got), err)
		}
	}
}

func TestACutAnywhereIsAnError(t *testing.T) {
	t.Parallel()
	for _, extension := range extensions() {
		packed := fixture(t, extension)
		step := 97
		if extension == "xz" {
			step = 4 // to meet the end of each block
		}
		for length := 12; length < len(packed); length += step {
			if _, err := streamed(bytes.NewReader(packed[:length])); err == nil || errors.Is(err, io.EOF) {
				t.Errorf("%s, cut to %d bytes, gave %v", extension, length, err)
			}
		}
	}
}

func TestAHugeXZDictionaryIsRefusedAnywhere(t *testing.T) {
	t.Parallel()
	good := fixture(t, "xz")
	bad := slices.Clone(good)
	header := bad[12 : 12+4*int(bad[12])]
	header[bytes.Index(header, []byte("\x21\x01"))+2] = 40 // 4 GiB
	binary.LittleEndian.PutUint32(bad[12+len(header):], crc32.ChecksumIEEE(header))
	for before := range 12 {
		_, err := streamed(bytes.NewReader(append(bytes.Repeat(good, before), bad...)))
		if err == nil || !strings.Contains(err.Error(), "limit of 128 MiB") {
			t.Errorf("after %d good streams: %v", before, err)
		}
	}
}

func TestPeek(t *testing.T) {
	t.Parallel()
	for head, want := range map[string]string{
		string(fixture(t, "lz4")):                                        "lz4",
		"\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x03\x00":   "an ELF object",
		"\x7fELF\x02\x02\x01" + strings.Repeat("\x00", 9) + "\x00\x04":   "a core file",
		"MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00": "a PE object",
		strings.Repeat("MZ is up\n", 99):                                 "",
		strings.Repeat("070701 12:00:00 mysqld started\n", 9):            "",
		"BZh is no bzip2\n":                                              "",
	} {
		if got := unpack.Peek(unpack.Buffer(strings.NewReader(head))); got.Name != want {
			t.Errorf("%.20q is %q, want %q", head, got.Name, want)
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, extension := range extensions() {
		f.Add(fixture(f, extension))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		text, err := streamed(bytes.NewReader(packed))
		if head, headErr := unpack.Head(packed, 1<<20); err == nil && headErr == nil && string(head) != text {
			t.Errorf("streamed it is %q, but whole %q", text, head)
		}
	})
}
