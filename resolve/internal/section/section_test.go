package section

import (
	"bytes"
	"compress/zlib"
	"errors"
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
	"btfilt/resolve/internal/mapped"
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

var large = sync.OnceValues(func() ([]byte, []byte) { return sample(minCachedSize + 1) })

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
	plain, _ := sample(2*wholeSize + 17)
	encoder, _ := zstd.NewWriter(nil)
	assertReads(t, Zstd(Plain("s", encoder.EncodeAll(plain, nil)), uint64(len(plain)), nil), plain)
}

func TestZlibWithAnyStateOfCache(t *testing.T) {
	plain, packed := large()
	dir := t.TempDir()
	read := func() { assertReads(t, Zlib(Plain("s", packed), uint64(len(plain)), nil, cache.In(dir)), plain) }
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
		s := Zlib(Plain("s", packed), uint64(len(plain)), nil, slot)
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
	plain, packed := sample(minCachedSize)
	dir := t.TempDir()
	assertReads(t, Zlib(Plain("s", packed), minCachedSize, nil, cache.In(dir)), plain)
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestAPoolHoldsNoMoreThanItsBudget(t *testing.T) {
	plain, packed := large()
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(chunkSize))
	pool := NewPool(8 * chunkSize)
	for _, s := range []Section{
		Zlib(Plain("zlib", packed), uint64(len(plain)), pool, cache.Slot{}),
		Zstd(Plain("zstd", encoder.EncodeAll(plain[:2*wholeSize], nil)), 2*wholeSize, pool),
	} {
		for offset := uint64(0); offset < s.Size(); offset += chunkSize {
			if _, err := s.Read(offset, 1); err != nil || pool.held > pool.budget {
				t.Fatalf("%s: %d bytes are held at %d (error %v)", s.Name(), pool.held, offset, err)
			}
		}
		if _, err := s.Read(0, s.Size()); !errors.Is(err, mapped.ErrNoMemory) {
			t.Errorf("%s: reading it whole gave %v", s.Name(), err)
		}
		assertReads(t, s, plain)
		if pool.held != 0 {
			t.Errorf("%s: %d bytes are held after Close", s.Name(), pool.held)
		}
	}
}

func TestZstdGivesUpRewindingUntilThePrefetch(t *testing.T) {
	plain, _ := sample(2 * wholeSize)
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(chunkSize))
	s := Zstd(Plain("s", encoder.EncodeAll(plain, nil)), uint64(len(plain)), NewPool(chunkSize))
	defer s.Close()
	var err error
	for i := uint64(0); i < 4*maxRewinds && err == nil; i++ {
		_, err = s.Read(i%2*chunkSize, 1)
	}
	if !errors.Is(err, mapped.ErrNoMemory) {
		t.Errorf("got %v", err)
	}
	s.Prefetch(t.Context())
	if got, err := s.Read(0, 100); err != nil || !bytes.Equal(got, plain[:100]) {
		t.Errorf("then read %q, %v", got, err)
	}
}

// scouted returns a section of several legs, which a scout has been through.
func scouted(t *testing.T, line func(*rand.Rand) string) (s Section, plain []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(plain) < 16<<20 {
		plain = append(plain, line(random)...)
	}
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, 2)
	_, _ = w.Write(plain)
	w.Close()
	s = Zlib(Plain("s", packed.Bytes()), uint64(len(plain)), nil, cache.Slot{})
	s.Scout(t.Context(), s.Size())
	return s, plain
}

func TestTheFrontLeapsAlongATrail(t *testing.T) {
	s, plain := scouted(t, func(r *rand.Rand) string { return fmt.Sprintf("%x ", r.Uint32()) })
	z := s.chunks.stream.(*zlibStream)
	intact := bytes.Clone(z.packed.data)
	clear(z.packed.data[z.legSize()*7/4:][:1000]) // only the scout has seen this as it was
	if got, err := s.Read(s.Size()-100, 100); err != nil || !bytes.HasSuffix(plain, got) {
		t.Errorf("read %q, %v", got, err)
	}
	copy(z.packed.data, intact)
	assertReads(t, s, plain)
}

// Each line's prefix is copied from an earlier one, so a guess at it stays wrong.
func TestATrailThatStaysWrongIsNotTaken(t *testing.T) {
	s, plain := scouted(t, func(r *rand.Rand) string { return fmt.Sprintf("_ZN4shop4Till%x%x", r.Uint64(), r.Uint64()) })
	if len(s.chunks.stream.(*zlibStream).trails.byLeg[1]) == 0 {
		t.Fatal("the scout left no trail")
	}
	assertReads(t, s, plain)
}

// FuzzMarks starts inflating from a cached mark that has a good checksum and any contents.
func FuzzMarks(f *testing.F) {
	plain, packed := sample(wholeSize + 1)
	var d inflate.Decoder
	if err := d.Reset(packed[2:], inflate.Mark{}); err != nil {
		f.Fatal(err)
	}
	step, err := d.Next()
	if err != nil {
		f.Fatal(err)
	}
	sound := markOf(&d, uint64(len(step)))
	f.Add(uint16(sound.offset), sound.Block, sound.Bit, uint16(len(sound.History)))
	f.Fuzz(func(t *testing.T, offset uint16, block, bit uint64, history uint16) {
		s := Zlib(Plain("s", packed), uint64(len(plain)), nil, cache.Slot{})
		z := s.chunks.stream.(*zlibStream)
		z.start()
		from := mark{offset: uint64(offset), Mark: inflate.Mark{Block: block, Bit: bit, History: plain[offset-min(history, offset) : offset]}}
		z.marks.adopt([]mark{from})
		z.passed.Store(s.Size())
		got, err := s.Read(chunkSize, chunkSize)
		if from.offset == sound.offset && from.Equal(sound.Mark) && !bytes.Equal(got, plain[chunkSize:2*chunkSize]) {
			t.Errorf("the true mark gave wrong data (error %v)", err)
		}
	})
}
