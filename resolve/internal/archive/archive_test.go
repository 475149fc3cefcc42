package archive

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
)

// stage lays out the files that every archive here is made from.
func stage(t *testing.T) (root string, want map[string]string) {
	root = t.TempDir()
	program := strings.Repeat("program ", 1000)
	testenv.Write(t, root+"/usr/bin/shop", program)
	testenv.Write(t, root+"/usr/lib/libcart.so.1.2", "library")
	if err := errors.Join(os.Symlink("libcart.so.1.2", root+"/usr/lib/libcart.so.1"), os.Link(root+"/usr/bin/shop", root+"/usr/bin/till")); err != nil {
		t.Fatal(err)
	}
	return root, map[string]string{
		"/usr/bin/shop": program, "/usr/bin/till": program, "/usr/lib/libcart.so.1.2": "library", "/usr/lib/libcart.so.1": "-> libcart.so.1.2",
	}
}

func open(data []byte) (Archive, error) {
	return Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// readAll reads the members last to first, so that a stream has to start again.
func readAll(data []byte) (map[string]string, error) {
	a, err := open(data)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	members, err := a.Members()
	all := map[string]string{}
	for _, m := range slices.Backward(members[:min(len(members), 16)]) {
		if m.Link != "" {
			all[m.Name] = "-> " + m.Link
			continue
		}
		contents, err := a.Contents(m)
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(io.LimitReader(contents, 1<<20))
		if err != nil {
			return nil, err
		}
		if m.InPlace && !bytes.HasPrefix(data[m.Position:], text) {
			return nil, fmt.Errorf("%s is not in its place", m.Name)
		}
		all[m.Name] = string(text)
	}
	return all, err
}

func packedBy(tool string, args ...string) func(*testing.T, string) string {
	return func(t *testing.T, root string) string {
		out := filepath.Join(t.TempDir(), "out.x")
		testenv.Run(t, root, tool, slices.Concat(args, []string{out, "."})...)
		return out
	}
}

func TestMembersOfRealArchives(t *testing.T) {
	deb := func(compression string) func(*testing.T, string) string {
		return func(t *testing.T, root string) string { return testenv.Deb(t, root, "shop", "1.2", compression) }
	}
	rpm := func(payload string) func(*testing.T, string) string {
		return func(t *testing.T, root string) string { return testenv.RPM(t, root, "shop", "1.2", payload) }
	}
	for name, c := range map[string]struct {
		pack      func(*testing.T, string) string
		scope     Scope
		previewed int
	}{
		"tar":      {packedBy("tar", "-cf"), None, 0},
		"tar.gz":   {packedBy("tar", "--format=pax", "-czf"), None, 0},
		"tar.bz2":  {packedBy("tar", "-cjf"), None, 0},
		"zip":      {packedBy("zip", "-qry"), FilesAndLinks, 4},
		"stored":   {packedBy("zip", "-qry0"), FilesAndLinks, 4},
		"deb":      {deb("none"), Files, 3},
		"deb xz":   {deb("xz"), Files, 3},
		"deb zstd": {deb("zstd"), Files, 3},
		"rpm":      {rpm("w.ufdio"), FilesAndLinks, 4},
		"rpm xz":   {rpm("w2.xzdio"), FilesAndLinks, 4},
		"rpm zstd": {rpm("w3.zstdio"), FilesAndLinks, 4},
	} {
		t.Run(name, func(t *testing.T) {
			root, want := stage(t)
			data := []byte(testenv.Read(t, c.pack(t, root)))
			got, err := readAll(data)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Fatal(err, diff)
			}
			a, _ := open(data)
			defer a.Close()
			if preview, err := a.Preview(); err != nil || preview.Scope != c.scope || len(preview.Names) != c.previewed {
				t.Errorf("the preview is %v, %v", preview, err)
			}
			if _, err := readAll(data[:len(data)/2]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("half of it gives %v", err)
			}
		})
	}
}

func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, header := range headers {
		if err := w.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	_ = w.Close() // fails for a member that is only announced
	return out.Bytes()
}

func TestNamesStayInside(t *testing.T) {
	got, err := readAll(tarOf(t,
		tar.Header{Name: "../../up"}, tar.Header{Name: "/etc/absolute"},
		tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "/etc/passwd"}, tar.Header{Name: "fifo", Typeflag: tar.TypeFifo}))
	if diff := cmp.Diff(map[string]string{"/up": "", "/etc/absolute": ""}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAnAnnouncedBombIsRefusedUnread(t *testing.T) {
	_, err := readAll(tarOf(t, tar.Header{Name: "shop", Size: 1 << 40}))
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}

// strippedRPM has the payload that rpm 6 writes, by its rpmcpioStrippedHeaderWrite:
// a folder, two hard links of which the last has the bytes, and a symbolic link.
func strippedRPM() []byte {
	var index, store []byte
	field := func(name tag, kind, count uint32, values string) {
		for _, word := range []uint32{uint32(name), kind, uint32(len(store)), count} {
			index = binary.BigEndian.AppendUint32(index, word)
		}
		store = append(store, values...)
	}
	numbers := func(width int, all ...uint64) (text string) {
		for _, n := range all {
			text += string(binary.BigEndian.AppendUint64(nil, n)[8-width:])
		}
		return text
	}
	field(tagBaseNames, 8, 4, "bin\x00shop\x00till\x00link\x00")
	field(tagDirNames, 8, 2, "/\x00/bin/\x00")
	field(tagDirIndexes, 4, 4, numbers(4, 0, 1, 1, 1))
	field(tagFileModes, 3, 4, numbers(2, 0o40755, 0o100755, 0o100755, 0o120777))
	field(tagFileInodes, 4, 4, numbers(4, 1, 2, 2, 3))
	field(tagLongFileSizes, 5, 4, numbers(8, 4096, 5, 5, 4))
	const intro = "\x8e\xad\xe8\x01\x00\x00\x00\x00"
	return []byte(rpmMagic + strings.Repeat("\x00", rpmLeadSize-4) + intro + numbers(4, 0, 0) +
		intro + numbers(4, uint64(len(index)/16), uint64(len(store))) + string(index) + string(store) +
		"07070X00000000\x00\x00" + "07070X00000001\x00\x00" + "07070X00000002\x00\x00hello\x00\x00\x00" + "07070X00000003\x00\x00shop" +
		"070701" + strings.Repeat("0", 88) + "0000000b00000000TRAILER!!!\x00\x00\x00\x00")
}

func TestAPayloadWithStrippedHeaders(t *testing.T) {
	got, err := readAll(strippedRPM())
	if diff := cmp.Diff(map[string]string{"/bin/shop": "hello", "/bin/till": "hello", "/bin/link": "-> shop"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func FuzzArchive(f *testing.F) {
	files := tarOf(f, tar.Header{Name: "md5sums"}, tar.Header{Name: "b", Typeflag: tar.TypeSymlink, Linkname: "a"})
	deb := []byte(arMagic)
	for _, part := range [][2]string{{"debian-binary", "2.0\n"}, {"control.tar", string(files)}, {"data.tar", string(files)}} {
		deb = fmt.Appendf(deb, "%-48s%-10d`\n%s", part[0], len(part[1]), part[1])
	}
	for _, seed := range [][]byte{files, deb, strippedRPM(), []byte("PK\x05\x06" + strings.Repeat("\x00", 18))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := open(data); err == nil {
			_, _ = a.Preview()
			a.Close()
		}
		members, _ := readAll(data)
		for name := range members {
			if name != rooted(name) {
				t.Errorf("%q can lead outside", name)
			}
		}
	})
}
