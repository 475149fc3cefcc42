package xz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	other "github.com/ulikunitz/xz"

	"btfilt/internal/testenv"
)

const dictionaryLimit = 128 << 20

// sample mixes text, runs, noise, copies, and bytes that look like calls to each filter.
func sample(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte("start")
	for len(data) < size {
		length := 1 + random.IntN(300)
		switch random.IntN(5) {
		case 0:
			data = fmt.Appendf(data, "frame %d at %#x\n", length, len(data))
		case 1:
			data = append(data, bytes.Repeat(data[len(data)-1-length%5:], length)...)
		case 2:
			data = binary.LittleEndian.AppendUint64(data, random.Uint64())
		case 3:
			from := random.IntN(len(data))
			data = append(data, data[from:min(from+length, len(data))]...)
		case 4:
			const opcodes = "\xe8\xe8\xe9\x00\x00\xff\xff\xeb\x94\x97\x90\xf0\x01\xfe"
			for range length {
				data = append(data, opcodes[random.IntN(len(opcodes))])
			}
		}
	}
	return data[:size]
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func packWithProgram(t *testing.T, data []byte, options string) []byte {
	t.Helper()
	testenv.Need(t, "xz")
	cmd := exec.CommandContext(t.Context(), "xz", strings.Fields(options)...)
	cmd.Stdin = bytes.NewReader(data)
	packed, err := cmd.Output()
	if err != nil {
		t.Fatalf("xz %s: %v", options, err)
	}
	return packed
}

func pack(t testing.TB, data []byte, blockSize int64) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := other.WriterConfig{BlockSize: blockSize, DictCap: 1 << 16}.NewWriter(&packed)
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func streamed(packed []byte) ([]byte, error) {
	return io.ReadAll(io.LimitReader(NewReader(bytes.NewReader(packed), ample()), 16<<20))
}

func indexed(packed []byte) ([]byte, error) {
	f, err := Open(io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))), ample())
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(&inOrder{file: f}, 16<<20))
}

type inOrder struct {
	file   *File
	offset int64
}

func (r *inOrder) Read(p []byte) (int, error) {
	n, err := r.file.ReadSome(p, r.offset)
	r.offset += int64(n)
	return n, err
}

func bothWays() map[string]func([]byte) ([]byte, error) {
	return map[string]func([]byte) ([]byte, error){"streamed": streamed, "indexed": indexed}
}

func assertDecodes(t *testing.T, name string, packed, want []byte) {
	t.Helper()
	for way, decode := range bothWays() {
		if got, err := decode(packed); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s, %s: %v, with %d bytes of %d", name, way, err, len(got), len(want))
		}
	}
}

func TestWhatTheProgramPacks(t *testing.T) {
	t.Parallel()
	data := slices.Concat(sample(100_000), noise(140_000), sample(50_003))
	for _, options := range []string{
		"-0 --check=none", "-1 --check=crc32", "-2 --check=sha256", "-6", "-1 -T2 --block-size=50001",
		"--lzma2=preset=0,lc=0,lp=4,pb=4", "--lzma2=preset=0,lc=4,pb=0", "--lzma2=preset=0,dict=4KiB,lc=1,lp=2",
		"--x86 --lzma2=preset=0", "--x86=start=4000000000 --lzma2=preset=0 --block-size=70001",
		"--arm --lzma2=preset=0", "--arm64 --lzma2=preset=0", "--arm64=start=4000000000 --lzma2=preset=0",
		"--delta --lzma2=preset=0", "--x86 --delta=dist=256 --arm --lzma2=preset=0",
	} {
		assertDecodes(t, options, packWithProgram(t, data, options), data)
	}
	assertDecodes(t, "nothing", packWithProgram(t, nil, "-0"), nil)
	if _, err := streamed(packWithProgram(t, data[:9], "--sparc --lzma2")); err == nil || !strings.Contains(err.Error(), "filter 9 is not supported") {
		t.Errorf("an unknown filter gave %v", err)
	}
}

func TestMatchesReachAcrossASlideOfTheWindow(t *testing.T) {
	t.Parallel()
	data := bytes.Repeat(noise(65_531), 150)
	assertDecodes(t, "repeats", packWithProgram(t, data, "--lzma2=preset=0,dict=64KiB,lc=0,lp=4,pb=4"), data)
}

func TestStreamsAndPadding(t *testing.T) {
	t.Parallel()
	data := sample(3000)
	packed := slices.Concat(pack(t, data, 1000), make([]byte, 8), pack(t, nil, 1000), pack(t, data, 700), make([]byte, 9000))
	assertDecodes(t, "three streams", packed, slices.Concat(data, data))
	for way, decode := range bothWays() {
		for _, tail := range []string{"\x00", "text after it..."} {
			if _, err := decode(slices.Concat(packed, []byte(tail))); err == nil {
				t.Errorf("%s, a tail of %q passed", way, tail)
			}
		}
	}
}

func TestEveryCutAndEveryDamagedByteIsNoticed(t *testing.T) {
	t.Parallel()
	data := sample(2000)
	packed := pack(t, data, 1000)
	for way, decode := range bothWays() {
		for at := range packed {
			if got, err := decode(packed[:at]); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) {
				t.Errorf("%s, cut at %d: %v", way, at, err)
			}
			damaged := slices.Clone(packed)
			damaged[at] ^= 1 << (at % 8)
			if got, err := decode(damaged); err == nil && (!bytes.Equal(got, data) || !isAcceptedByOther(damaged)) {
				t.Errorf("%s, damage at %d passed", way, at)
			}
		}
	}
}

func isAcceptedByOther(packed []byte) bool {
	r, err := other.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err == nil
}

func TestACutChunkGivesWhatItHas(t *testing.T) {
	t.Parallel()
	data := sample(50_000)
	packed := pack(t, data, 1<<20)
	if got, _ := streamed(packed[:len(packed)*3/4]); len(got) < len(data)/2 || !bytes.HasPrefix(data, got) {
		t.Errorf("three quarters gave %d bytes of %d", len(got), len(data))
	}
}

func TestAChunkIsHandedOverBeforeMoreIsRead(t *testing.T) {
	t.Parallel()
	data := sample(5000)
	packed := bytes.NewReader(pack(t, data, 1<<20))
	if _, err := io.ReadFull(NewReader(iotest.OneByteReader(packed), ample()), data); err != nil {
		t.Fatal(err)
	}
	const endMark, crc64, index = 1, 8, 12
	if packed.Len() < endMark+crc64+index+footerSize {
		t.Errorf("only %d bytes were left unread", packed.Len())
	}
}

// withIndex gives a stream another index, with good CRCs: numbers are a count, then pairs of sizes.
func withIndex(packed []byte, numbers ...uint64) []byte {
	le := binary.LittleEndian
	index := []byte{indexMark}
	for _, n := range numbers {
		index = binary.AppendUvarint(index, n)
	}
	index = append(index, make([]byte, -len(index)&3)...)
	index = le.AppendUint32(index, crc32.ChecksumIEEE(index))
	fields := append(le.AppendUint32(nil, uint32(len(index)/4-1)), packed[6:8]...)
	oldIndex := 4 * (int(le.Uint32(packed[len(packed)-8:])) + 1)
	return slices.Concat(packed[:len(packed)-footerSize-oldIndex], index, le.AppendUint32(nil, crc32.ChecksumIEEE(fields)), fields, []byte(footerMagic))
}

// It is not parallel, since it counts all that the process allocates.
func TestClaimsCostNoMemory(t *testing.T) {
	data := sample(100)
	packed := pack(t, data, 1000)
	packed[16] = 30 // a dictionary of 128 MiB
	binary.LittleEndian.PutUint32(packed[20:], crc32.ChecksumIEEE(packed[12:20]))
	packedSize, _ := binary.Uvarint(packed[len(packed)-footerSize-6:])
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assertDecodes(t, "the true index", withIndex(packed, 1, packedSize, 100), data)
	for _, numbers := range [][]uint64{
		{1 << 60, packedSize, 100}, {1, packedSize, 1 << 62}, {1, packedSize, 99}, {1, packedSize, 101}, {1, 1<<63 - 1, 100},
		{1, packedSize ^ 1, 100}, {2, packedSize - 8, 1<<63 - 1, 8, 1<<63 - 1}, {0},
	} {
		for way, decode := range bothWays() {
			if _, err := decode(withIndex(packed, numbers...)); err == nil {
				t.Errorf("%s, an index of %v passed", way, numbers)
			}
		}
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 8<<20 {
		t.Errorf("%d bytes were allocated", used)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(pack(f, sample(3000), 1000), sample(500))
	f.Fuzz(func(t *testing.T, packed, data []byte) {
		assertDecodes(t, "a round trip", pack(t, data, 400), data)
		byIndex, indexErr := indexed(packed)
		if got, err := streamed(packed); err == nil && (indexErr != nil || !bytes.Equal(got, byIndex)) {
			t.Errorf("streamed it has %d bytes, but indexed %d and %v", len(got), len(byIndex), indexErr)
		}
		// The CRC of a header would keep the fuzzer from what is behind it.
		header, _ := parseBlockHeader(append(slices.Clone(data), 0))
		for _, filter := range header.filters {
			if got := len(filter.next(packed, false)) + len(filter.next(nil, true)); got != len(packed) {
				t.Errorf("a filter made %d bytes of %d", got, len(packed))
			}
		}
	})
}

func ample() Limits {
	return Limits{Dictionary: dictionaryLimit, Held: dictionaryLimit, Workers: 2}
}

func TestADictionaryThatIsNotHeldWholeServesUntilItIsNeeded(t *testing.T) {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise[:64<<10])
	tight := Limits{Dictionary: dictionaryLimit, Held: 1 << 19}
	for tail, want := range map[string]string{"": "", string(noise[:64<<10]): "does not fit in the memory limit"} {
		data := append(slices.Clip(noise), tail...)
		got, err := io.ReadAll(NewReader(bytes.NewReader(packWithProgram(t, data, "--lzma2=preset=0,dict=8MiB")), tight))
		if want == "" && (err != nil || !bytes.Equal(got, data)) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("with a tail of %d bytes: %d bytes and %v", len(tail), len(got), err)
		}
	}
}
