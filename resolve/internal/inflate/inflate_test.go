package inflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	klauspost "github.com/klauspost/compress/flate"
)

func deflate(t testing.TB, data []byte, level int) []byte {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil {
		t.Fatal(err)
	}
	w.Close()
	return packed.Bytes()
}

// inflateFrom returns the output after a mark, and the marks between its steps by their offset.
func inflateFrom(in []byte, from Mark) (out []byte, marks map[int]Mark, err error) {
	marks = map[int]Mark{}
	d := new(Decoder)
	err = d.Reset(in, from)
	for err == nil {
		mark := d.Mark()
		mark.History = bytes.Clone(mark.History)
		marks[len(out)] = mark
		var step []byte
		step, err = d.Next()
		out = append(out, step...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return out, marks, err
}

// executable is real data with every kind of match: this test's own binary.
func executable(t testing.TB) []byte {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRestartsFromEveryMark(t *testing.T) {
	const size = 200_000
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	samples := map[string][]byte{
		"empty": nil, "short": []byte("abcabcabc"), "noise": noise,
		"runs": bytes.Repeat([]byte("ab"), size), "code": executable(t)[:2*size],
	}
	for name, data := range samples {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, flate.BestSpeed, flate.DefaultCompression} {
			t.Run(fmt.Sprint(name, level), func(t *testing.T) {
				packed := deflate(t, data, level)
				_, marks, _ := inflateFrom(packed, Mark{})
				for i, mark := range marks {
					got, _, err := inflateFrom(packed, mark)
					if err != nil || !bytes.Equal(got, data[i:]) {
						t.Errorf("from mark %d: %d bytes and error %v, want the last %d", i, len(got), err, len(data)-i)
					}
				}
			})
		}
	}
}

func TestAGuessComesToAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < 2<<20 {
		data = fmt.Appendf(data, "%x ", random.Uint32())
	}
	packed := deflate(t, data, flate.DefaultCompression)
	d := new(Decoder)
	if !d.Guess(packed, len(packed)/4, len(packed)/2) {
		t.Fatal("found no block")
	}
	got, _, err := inflateFrom(packed, d.Mark())
	if err != nil || bytes.HasSuffix(data, got) || !bytes.HasSuffix(data, got[len(got)/2:]) {
		t.Errorf("want %d bytes that start wrong and end right (error %v)", len(got), err)
	}
	if d.Guess(make([]byte, 1000), 0, 1000) {
		t.Error("found a block among zeros")
	}
}

func FuzzAgainstFlate(f *testing.F) {
	for level := range 3 {
		f.Add(deflate(f, executable(f)[:3000], level))
		f.Add(deflate(f, []byte("to be or not to be"), level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
		got, _, err := inflateFrom(packed, Mark{})
		// compress/flate wants more input than some streams hold before it
		// looks at their last code, so it may call a whole stream cut.
		if errors.Is(wantErr, io.ErrUnexpectedEOF) && err == nil {
			want, wantErr = io.ReadAll(flate.NewReader(bytes.NewReader(append(bytes.Clone(packed), 0, 0))))
		}
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Errorf("got %d bytes and error %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

func BenchmarkInflate(b *testing.B) {
	data := executable(b)
	packed := deflate(b, data, flate.DefaultCompression)
	b.Run("inflate", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		d := new(Decoder)
		for b.Loop() {
			for err := d.Reset(packed, Mark{}); err == nil; {
				_, err = d.Next()
			}
		}
	})
	for name, open := range map[string]func(io.Reader) io.ReadCloser{"flate": flate.NewReader, "klauspost": klauspost.NewReader} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := io.Copy(io.Discard, open(bytes.NewReader(packed))); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
