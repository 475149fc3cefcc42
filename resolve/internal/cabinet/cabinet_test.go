package cabinet

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func fixture(t testing.TB, name string) []byte {
	return []byte(testenv.Read(t, testenv.Path("pdb/built/x64/"+name)))
}

func unpacked(data []byte) ([]byte, error) {
	c, err := Open(data, 1<<20)
	if err != nil {
		return nil, err
	}
	return c.All()
}

func TestWhatGcabPacked(t *testing.T) {
	got, err := unpacked(fixture(t, "till.cab"))
	if err != nil || !bytes.Equal(got, fixture(t, "till.pdb")) {
		t.Errorf("got %d other bytes, %v", len(got), err)
	}
}

// Microsoft's packer, unlike gcab, lets a block refer to the one before.
func TestBlocksShareTheirHistory(t *testing.T) {
	want := fixture(t, "till.pdb")
	data := fixture(t, "till.cab")
	data = data[:binary.LittleEndian.Uint32(data[36:])]
	var before []byte
	for plain := range slices.Chunk(want, maxBlock) {
		packed := bytes.NewBufferString("CK")
		packer, _ := flate.NewWriterDict(packed, flate.BestCompression, before)
		_, err := packer.Write(plain)
		if err != nil || packer.Close() != nil {
			t.Fatal("packing failed")
		}
		data, _ = binary.Append(data, binary.LittleEndian, block{Packed: uint16(packed.Len()), Unpacked: uint16(len(plain))})
		data, before = append(data, packed.Bytes()...), plain
	}
	if got, err := unpacked(data); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d other bytes, %v", len(got), err)
	}
}

func TestRefusals(t *testing.T) {
	whole := fixture(t, "till.cab")
	changed := func(at int, to byte) []byte { return slices.Replace(slices.Clone(whole), at, at+1, to) }
	for want, data := range map[string][]byte{
		"cut short":      whole[:len(whole)-1],
		"damaged":        changed(len(whole)-9, ^whole[len(whole)-9]),
		"LZX":            changed(42, 3),
		"one whole file": changed(28, 2),
		"over the limit": changed(47, 1),
	} {
		if _, err := unpacked(data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

func FuzzCabinet(f *testing.F) {
	f.Add(fixture(f, "till.cab"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, _ := unpacked(data); len(got) > 1<<20 {
			t.Errorf("%d bytes are over the limit", len(got))
		}
	})
}
