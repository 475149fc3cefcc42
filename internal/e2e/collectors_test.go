package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"btfilt/internal/testenv"
	"btfilt/testdata/dialects"
)

// saveSamples writes each sample to a file of its own, so that one run reads them all.
func saveSamples(t testing.TB, samples []dialects.Sample, wrap func(string) string) (files []string) {
	dir := t.TempDir()
	for _, sample := range samples {
		files = append(files, testenv.Write(t, filepath.Join(dir, sample.Name), wrap(sample.Log)))
	}
	return files
}

// holdsInOrder reports whether output is input with only insertions.
func holdsInOrder(output, input string) bool {
	for i := range len(input) {
		at := strings.IndexByte(output, input[i])
		if at < 0 {
			return false
		}
		output = output[at+1:]
	}
	return true
}

func assertJSONValues(t testing.TB, text string) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		err := decoder.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			t.Fatalf("the output is no longer JSON: %v", err)
		}
	}
}

func assertXML(t testing.TB, text string) {
	t.Helper()
	if err := xml.Unmarshal([]byte(text), new(struct{})); err != nil {
		t.Fatalf("the output is no longer XML: %v", err)
	}
}

func TestEveryCollectorWithEveryDialect(t *testing.T) {
	t.Parallel()
	samples := dialects.Samples(t, dialects.Run{})
	args := sampleArgs(dialects.Objects(t), true)
	for _, collector := range dialects.Collectors() {
		t.Run(collector.Name, func(t *testing.T) {
			t.Parallel()
			files := saveSamples(t, samples, collector.Wrap)
			all := withoutExcerpts(traces(t, "", slices.Concat(args, files)...))
			for i, sample := range samples {
				got := slices.DeleteFunc(slices.Clone(all), func(one trace) bool { return one.Log != files[i] })
				if len(got) != 1 || got[0].Dialect != sample.Dialect || got[0].Crash != sample.Crash || !slices.Equal(stackOf(got...), sampleStack(t, sample)) {
					t.Errorf("%s: %d traces, %+.60v, with %q", sample.Name, len(got), summarize(got), stackOf(got...))
				}
			}
		})
	}
}

func summarize(all []trace) (kinds []string) {
	for _, one := range all {
		kinds = append(kinds, one.Dialect+" "+one.Crash)
	}
	return kinds
}

func TestTextOnlyAddsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	var plain strings.Builder
	for i, sample := range dialects.Samples(t, dialects.Run{}) {
		plain.WriteString(sample.Log + strings.Repeat("all quiet\n", 20+i))
	}
	args := append(sampleArgs(dialects.Objects(t), true), "--context", "1", "--source-prefix", "/src/testdata="+testenv.Path(""))
	for _, collector := range dialects.Collectors() {
		t.Run(collector.Name, func(t *testing.T) {
			t.Parallel()
			log := collector.Wrap(plain.String())
			once := btfilt(t, log, args...).stdout
			assertContains(t, once, "-> cart::checkout at ", "int due = validate")
			if !holdsInOrder(once, log) {
				t.Error("the output does not hold the input")
			}
			if collector.JSON {
				assertJSONValues(t, once)
			}
			if collector.XML {
				assertXML(t, once)
			}
			assertEqual(t, btfilt(t, once, args...).stdout, once)
		})
	}
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	for slide := range uint64(12) { // enough frames to be rendered in several shares
		for _, sample := range dialects.Samples(t, dialects.Run{Slide: slide * 977}) {
			log.WriteString(sample.Log)
		}
	}
	args := sampleArgs(dialects.Objects(t), true)
	for _, format := range []string{"text", "json"} {
		var results []result
		for _, cores := range []string{"1", "2", "7"} {
			cmd := command(t, slices.Concat(args, []string{"--format", format})...)
			cmd.Args = append(cmd.Args, testenv.Write(t, filepath.Join(cmd.Dir, "log"), log.String())[len(cmd.Dir)+1:])
			cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores)
			results = append(results, outcome(t, cmd, ""))
		}
		assertContains(t, results[0].stdout, "cart::checkout")
		if len(slices.Compact(results)) != 1 {
			t.Errorf("%s output depends on GOMAXPROCS", format)
		}
	}
}

func TestAddedLinesEndAsTheLogsDo(t *testing.T) {
	t.Parallel()
	args := sampleArgs(dialects.Objects(t), false)
	line := dialects.Render(t, dialects.Run{}, "{{with index .Callers 2}}{{.Path}}(+0x{{x .ELF}}) [0x{{x .Abs}}]{{end}}")
	added := "    -> " + strings.Replace(shopPlaces(t, "checkout")[0], " ", " at /src/testdata/shop/", 1)
	for _, end := range []string{"\n", "\r\n", "\r", "#012", `\n`} {
		assertEqual(t, btfilt(t, "a"+end+line+end+"b", args...).stdout, "a"+end+line+end+added+end+"b")
		assertEqual(t, btfilt(t, "a"+end+line, args...).stdout, "a"+end+line+end+added)
	}
}

func TestInterleavedProcesses(t *testing.T) {
	t.Parallel()
	args := sampleArgs(dialects.Objects(t), true)
	first, second := dialects.Samples(t, dialects.Run{}), dialects.Samples(t, dialects.Run{Slide: 0x5432})
	dir := t.TempDir()
	var files []string
	for i, sample := range first {
		var log strings.Builder
		others := slices.Collect(strings.Lines(second[i].Log))
		for n, line := range slices.Collect(strings.Lines(sample.Log)) {
			log.WriteString("shop-1  | " + line + "shop-2  | " + others[n])
		}
		files = append(files, testenv.Write(t, filepath.Join(dir, sample.Name), log.String()))
	}
	all := withoutExcerpts(traces(t, "", slices.Concat(args, files)...))
	for i, sample := range first {
		got := slices.DeleteFunc(slices.Clone(all), func(one trace) bool { return one.Log != files[i] })
		want := sampleStack(t, sample)
		if sample.Name == "cgo-older" {
			continue // its one frame needs the memory map, and interleaved maps are not told apart
		}
		if len(got) != 2 || !slices.Equal(stackOf(got[0]), want) || !slices.Equal(stackOf(got[1]), want) {
			t.Errorf("%s: %q with %q", sample.Name, summarize(got), places(got...))
		}
	}
}

func TestEncodedLogs(t *testing.T) {
	t.Parallel()
	log := "café 🛒\r\n" + strings.ReplaceAll(sampleLog(t, "crash.log"), "\n", "\r\n")
	wide := func(order binary.AppendByteOrder, text string) (encoded []byte) {
		for _, unit := range utf16.Encode([]rune(text)) {
			encoded = order.AppendUint16(encoded, unit)
		}
		return encoded
	}
	gzipped := func(data []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(data)
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		return packed.Bytes()
	}
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	want := btfilt(t, log, "-d", sampleBin()).stdout
	assertContains(t, want, "-> main at ")
	for name, encoded := range map[string][]byte{
		"gzip":                  gzipped([]byte(log)),
		"gzip members":          append(gzipped([]byte(log[:70])), gzipped([]byte(log[70:]))...),
		"zstd":                  encoder.EncodeAll([]byte(log), nil),
		"zstd by pzstd":         encoder.EncodeAll([]byte(log), []byte("\x50\x2a\x4d\x18\x04\x00\x00\x00size")),
		"UTF-16LE":              wide(binary.LittleEndian, "\ufeff"+log),
		"UTF-16BE":              wide(binary.BigEndian, "\ufeff"+log),
		"UTF-16LE with no mark": wide(binary.LittleEndian, log),
		"UTF-16BE with no mark": wide(binary.BigEndian, log),
		"UTF-16 inside gzip":    gzipped(wide(binary.LittleEndian, "\ufeff"+log)),
	} {
		t.Run(name, func(t *testing.T) {
			assertEqual(t, btfilt(t, string(encoded), "-d", sampleBin()).stdout, want)
		})
	}
	t.Run("gzip cut short", func(t *testing.T) {
		packed := gzipped([]byte(log))
		got := outcome(t, command(t, "-d", sampleBin()), string(packed[:len(packed)-4]))
		assertEqual(t, got.stdout, want)
		assertEqual(t, got.status, 1)
		assertContains(t, got.stderr, "cut short")
	})
}
