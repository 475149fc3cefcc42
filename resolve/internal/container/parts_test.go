package container

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/mapped"
)

func machoFixture(t testing.TB, name string) []byte {
	t.Helper()
	return []byte(testenv.Read(t, testenv.Path("objects/macho/built/"+name)))
}

func partsOf(blob Blob) ([]*mapped.File, error) {
	file, err := blob.Open()
	if err != nil {
		return nil, err
	}
	return Parts(blob, file)
}

// wideFat returns a fat file with 64-bit offsets.
func wideFat(contents ...[]byte) []byte {
	order := binary.BigEndian
	head := order.AppendUint32([]byte("\xca\xfe\xba\xbf"), uint32(len(contents)))
	offset := 8 + 32*len(contents)
	for _, slice := range contents {
		for _, word := range []int{0, offset, len(slice), 0} {
			head = order.AppendUint64(head, uint64(word))
		}
		offset += len(slice)
	}
	return append(head, bytes.Join(contents, nil)...)
}

func TestFatAgreesWithDebugMachO(t *testing.T) {
	data := machoFixture(t, "shop")
	want, err := macho.NewFatFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	parts, err := partsOf(Bytes("shop", data))
	if len(parts) != len(want.Arches) {
		t.Fatalf("%d parts (%v)", len(parts), err)
	}
	for i, arch := range want.Arches {
		if !bytes.Equal(parts[i].Data, data[arch.Offset:][:arch.Size]) {
			t.Errorf("slice %d differs", i)
		}
	}
}

func TestMembers(t *testing.T) {
	library := machoFixture(t, "tree/libcart.a")
	for count, data := range map[int][]byte{1: library, 2: wideFat(library, library)} {
		parts, err := partsOf(Member(Bytes("libcart.a", data), "cart.o"))
		if len(parts) != count {
			t.Fatalf("%d parts, want %d (%v)", len(parts), count, err)
		}
		object, err := macho.NewFile(bytes.NewReader(parts[count-1].Data))
		if err != nil || object.Type != macho.TypeObj || parts[0].Modified != 1700000000 {
			t.Errorf("the member has the time %d (%v)", parts[0].Modified, err)
		}
	}
	for want, data := range map[string][]byte{
		"no such member": []byte(ArchiveMagic), "cut short": library[:len(library)-100], "not a static library": library[1:],
		"list of slices": wideFat(library)[:20], "past its end": wideFat(library)[:40],
	} {
		if _, err := partsOf(Member(Bytes("libcart.a", data), "cart.o")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFatAndArchive(f *testing.F) {
	library := machoFixture(f, "tree/libcart.a")
	f.Add(library)
	f.Add(wideFat(library[:400], []byte(ArchiveMagic)))
	f.Add(machoFixture(f, "shop.dwarf")[:200])
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, blob := range []Blob{Bytes("fuzzed", data), Member(Bytes("fuzzed", data), "cart.o")} {
			if parts, err := partsOf(blob); (err == nil) == (len(parts) == 0) {
				t.Errorf("%d parts, and the error %v", len(parts), err)
			}
		}
	})
}
