package section

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/inflate"
)

// sample returns text that compresses about as well as debug info, and its zlib stream.
func sample(size int) (plain, packed []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(plain) < size {
		plain = fmt.Appendf(plain, "_ZN4shop%dTill%xEv\x00", random.IntN(40), random.IntN(4000))
	}
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = w.Write(plain[:size])
	w.Close()
	return plain[:size], out.Bytes()
}

var large = sync.OnceValues(func() ([]byte, []byte) { return sample(keptSize + 1) })

// assertReads reads scattered parts of a section from several goroutines, and closes it.
func assertReads(t *testing.T, s Section, want []byte) {
	t.Helper()
	defer s.Close()
	var readers sync.WaitGroup
	for seed := range uint64(3) {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 12 {
				offset := random.Uint64N(s.Size())
				size := min(random.Uint64N(3*chunkSize), s.Size()-offset)
				if got, err := s.Read(offset, size); err != nil || !bytes.Equal(got, want[offset:offset+size]) {
					t.Errorf("%d bytes at %d are wrong: %v", size, offset, err)
				}
			}
		})
	}
	readers.Wait()
}

func TestZstdAtRandom(t *testing.T) {
	plain, _ := sample(10*chunkSize + 17)
	encoder, _ := zstd.NewWriter(nil)
	assertReads(t, Zstd("s", encoder.EncodeAll(plain, nil), uint64(len(plain))), plain)
}

func TestZlibWithAnyStateOfCache(t *testing.T) {
	plain, packed := large()
	dir := t.TempDir()
	read := func() { assertReads(t, Zlib(Plain("s", packed), uint64(len(plain)), cache.In(dir)), plain) }
	read()
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %q", entries)
	}
	intact := testenv.Read(t, entries[0])
	if len(intact) > len(packed) {
		t.Errorf("an entry of %d bytes serves %d", len(intact), len(packed))
	}
	read()

	flipped := []byte(intact)
	for at := 1000; at < len(flipped); at += 50_000 {
		flipped[at] ^= 0x40
	}
	for _, damaged := range []string{string(flipped), intact[:len(intact)/2], ""} {
		testenv.Write(t, entries[0], damaged)
		read()
	}
}

// With marks, the start of the stream is not needed to read its end.
func TestCacheSparesInflating(t *testing.T) {
	plain, packed := large()
	slot := cache.In(t.TempDir())
	readEnd := func(packed []byte) {
		s := Zlib(Plain("s", packed), uint64(len(plain)), slot)
		defer s.Close()
		if got, err := s.Read(s.Size()-100, 100); err != nil || !bytes.HasSuffix(plain, got) {
			t.Errorf("read %q, %v", got, err)
		}
	}
	readEnd(packed)
	spoiled := bytes.Clone(packed)
	clear(spoiled[2 : len(spoiled)/2])
	readEnd(spoiled)
}

func TestSmallSectionIsNotCached(t *testing.T) {
	plain, packed := sample(keptSize)
	dir := t.TempDir()
	assertReads(t, Zlib(Plain("s", packed), keptSize, cache.In(dir)), plain)
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("the cache holds %v", entries)
	}
}

// FuzzMarks starts inflating from a cached mark that has a good checksum and any contents.
func FuzzMarks(f *testing.F) {
	plain, packed := sample(3 * chunkSize)
	var d inflate.Decoder
	if err := d.Reset(packed[2:], inflate.Mark{}); err != nil {
		f.Fatal(err)
	}
	if _, err := d.Next(); err != nil {
		f.Fatal(err)
	}
	m := marks{stride: 1, noted: make([][]byte, 2)}
	m.note(1, &d)
	f.Add(m.noted[1][:markHeaderSize], uint16(inflate.Window))
	f.Fuzz(func(t *testing.T, header []byte, history uint16) {
		z := zlibStream{in: packed[2:], out: make([]byte, len(plain)), chunks: make([]chunkState, 3)}
		z.marks.stride = 1
		z.marks.noted = [][]byte{nil, append(bytes.Clone(header), plain[chunkSize-min(int(history), chunkSize):chunkSize]...), nil}
		if z.seek(&d, 1) != nil || z.step(&d, 1, true) != nil {
			return
		}
		if bytes.Equal(z.marks.noted[1], m.noted[1]) && !bytes.Equal(chunk(z.out, 1), chunk(plain, 1)) {
			t.Error("the true mark gave wrong data")
		}
	})
}
