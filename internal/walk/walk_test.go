package walk

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
)

// Writing to memory does not fail, so these three return no error.

func zipOf(namesAndContents ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		member, _ := w.Create(pair[0])
		_, _ = io.WriteString(member, pair[1])
	}
	w.Close()
	return out.String()
}

func tarOf(namesAndContents ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		_ = w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))})
		_, _ = io.WriteString(w, pair[1])
	}
	w.Close()
	return out.String()
}

func gzipOf(contents string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, contents)
	w.Close()
	return out.String()
}

// described has name=contents, name: error or name (why it was skipped).
func described(files iter.Seq[File]) (all []string) {
	for f := range files {
		var contents []byte
		if f.Content != nil {
			contents, f.Err = io.ReadAll(io.LimitReader(f.Content, 1<<20))
		}
		switch {
		case f.Err != nil:
			all = append(all, f.Name+": "+f.Err.Error())
		case f.Skipped != "":
			all = append(all, f.Name+" ("+f.Skipped+")")
		default:
			all = append(all, f.Name+"="+string(contents))
		}
	}
	return all
}

// inMemory walks bytes that can be had whole, or else only streamed.
func inMemory(contents string, whole bool, b *budget) iter.Seq[File] {
	return func(yield func(File) bool) {
		w := walker{yield: yield, budget: b}
		from := source{Reader: b.credit(strings.NewReader(contents))}
		if whole {
			from.whole = io.NewSectionReader(strings.NewReader(contents), 0, int64(len(contents)))
		}
		w.file(File{Name: "in", Live: !whole}, from)
	}
}

func assertFiles(t *testing.T, files iter.Seq[File], want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, described(files)); diff != "" {
		t.Error(diff)
	}
}

func TestArchives(t *testing.T) {
	t.Parallel()
	two := tarOf("a", "1", "b", "2")
	encrypted := []byte(zipOf("a", "1", "b", "2"))
	encrypted[bytes.Index(encrypted, []byte("PK\x01\x02"))+8] |= 1
	deep := "1"
	for range maxDepth {
		deep = gzipOf(deep)
	}
	const misnamed = "it is named as an archive, but is cut short or of another kind"
	for name, c := range map[string]struct {
		contents string
		want     []string
	}{
		"nested":            {zipOf("d/", "", "t", gzipOf(tarOf("./z", zipOf("l", gzipOf("1")))), "../a", "2"), []string{"in/t/z/l=1", "in/../a=2"}},
		"joined tars":       {two + tarOf("c", "3"), []string{"in/a=1", "in/b=2", "in/c=3"}},
		"padded by bsdtar":  {gzipOf(two) + "\x00\x00\x00", []string{"in/a=1", "in/b=2"}},
		"named as a magic":  {tarOf("GIF89a", "1"), []string{"in/GIF89a=1"}},
		"cut at a member":   {two[:1024], []string{"in/a=1", "in: the archive is cut short"}},
		"cut in padding":    {two[:600], []string{"in/a=1", "in: the archive is cut short"}},
		"cut in a checksum": {gzipOf(two)[:len(gzipOf(two))-2], []string{"in/a=1", "in/b=2", "in: the compressed data is cut short"}},
		"a cut zip":         {zipOf("a", "1")[:40], []string{"in: the archive is cut short or damaged: its list of members cannot be read"}},
		"a cut inner tar":   {zipOf("t", two[:1024], "c", "3"), []string{"in/t/a=1", "in/t: the archive is cut short", "in/c=3"}},
		"encrypted":         {string(encrypted), []string{"in/a: it is encrypted", "in/b=2"}},
		"7z":                {tarOf("a", "7z\xbc\xaf\x27\x1c"), []string{"in/a: it is packed with 7z, which btfilt does not read; unpack it first"}},
		"failed downloads":  {tarOf("a.zip", "", "b.tar.gz", "Not found"), []string{"in/a.zip: " + misnamed, "in/b.tar.gz: " + misnamed}},
		"an empty tar":      {zipOf("a.tar", tarOf()), nil},
		"deep":              {deep, []string{"in=1"}},
		"too deep":          {gzipOf(deep), []string{"in: archives and compressions are nested more than 8 deep"}},
	} {
		t.Run(name, func(t *testing.T) {
			assertFiles(t, inMemory(c.contents, true, &budget{}), c.want...)
			assertFiles(t, inMemory(c.contents, false, &budget{}), c.want...)
		})
	}
}

func TestTheBudgetStopsAnArchiveButNoSingleLog(t *testing.T) {
	t.Parallel()
	const spent = 2 * freeBytes
	assertFiles(t, inMemory(gzipOf("1"), true, &budget{unpacked: spent}), "in=1")
	assertFiles(t, inMemory(zipOf("a", "1", "b", "2"), true, &budget{unpacked: spent}),
		"in: the archive unpacks to more than the limit of 1 GiB and 1000 times its size")
	assertFiles(t, inMemory(tarOf("a", "1", "b", "2"), true, &budget{members: maxMembers - 1}),
		"in/a=1", "in: the archive has more than the limit of 1000000 members")
}

func TestFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, contents := range map[string]string{"logs/b": "2", "logs/a/z": zipOf("m", "1"), "logs/out": "", "far/c": "3"} {
		testenv.Write(t, name, contents)
	}
	for link, target := range map[string]string{"logs/latest": "b", "logs/loop": "loop", "logs/up": "..", "logs/far": "../far", "far/again": "."} {
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			testenv.Lacking(t, "symbolic links")
		}
	}
	output, _ := os.Stat("logs/out")
	assertFiles(t, Path("logs/", output),
		"logs/a/z/m=1", "logs/b=2", "logs/far/again ("+readElsewhere+")", "logs/far/c=3", "logs/latest ("+readElsewhere+")",
		"logs/loop (it is a link that leads nowhere)", "logs/out (it is the output)", "logs/up (it is a link to a folder that holds it)")

	appendedTo, _ := os.Stat("logs/b")
	if !slices.ContainsFunc(slices.Collect(Path("logs", appendedTo)), func(f File) bool { return errors.Is(f.Err, ErrAlsoOutput) }) {
		t.Error("a log that is appended to was passed over")
	}
}

func TestAFileInAFolderIsNotFollowedAsItGrows(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := testenv.Write(t, filepath.Join(dir, "log"), strings.Repeat("x", 10_000))
	var length int64
	for f := range Path(dir, nil) {
		testenv.Write(t, path, strings.Repeat("x", 20_000))
		length, _ = io.Copy(io.Discard, f.Content)
	}
	if length != 10_000 {
		t.Errorf("read %d bytes", length)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(zipOf("a", "1", "t", tarOf("b", "2")))
	f.Add(tarOf("a", gzipOf("1"), "z", zipOf("b", "2")))
	f.Fuzz(func(t *testing.T, contents string) {
		for _, line := range described(inMemory(contents, true, &budget{})) {
			if !strings.HasPrefix(line, "in") || line == "in: EOF" {
				t.Errorf("got %q", line)
			}
		}
	})
}
