package object

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/source"
)

// BenchmarkDWARFPass opens an object and answers one batch of evenly spread
// addresses. The object is BTFILT_BENCH_OBJECT, or else btfilt itself.
func BenchmarkDWARFPass(b *testing.B) {
	objects := map[string]string{"given": os.Getenv("BTFILT_BENCH_OBJECT")}
	if objects["given"] == "" {
		objects = map[string]string{}
		b.Setenv("GOOS", "linux")
		for name, flags := range map[string]string{"plain": "-compressdwarf=false", "zlib": "-compressdwarf=true"} {
			objects[name] = filepath.Join(b.TempDir(), "object")
			testenv.Run(b, "", "go", "build", "-ldflags="+flags, "-o", objects[name], "btfilt")
		}
	}
	for name, path := range objects {
		for _, count := range []int{32, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					onePass(b, path, count)
				}
			})
		}
	}
}

func onePass(b *testing.B, path string, count int) {
	file, err := formats.Open(container.File(path), image.Room{})
	if err != nil || file.Linkage == image.Unlinked || len(file.Text) == 0 {
		b.Fatalf("%s is no program: %v", path, err)
	}
	defer file.Close()
	queries := spread(file, count, max(1, (file.Text[0].End-file.Text[0].Start)/source.Address(count)))
	sections := sectionsOf(file, "")
	if err := dwarf.New(sections, dwarf.Text{Ranges: file.Text}, only{sections}, cache.Slot{}).Answer(queries); err != nil {
		b.Fatal(err)
	}
}
