package e2e

// This file has what tests need to use, move and damage the fixtures in testdata/objects.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// A variant is one build of the program in testdata/objects/src.
type variant string

func (v variant) file(name string) string {
	return testenv.Path(path.Join("objects/built", string(v), name))
}

func (v variant) app() string { return v.file("app") }

func allVariants(t testing.TB) (all []variant) {
	t.Helper()
	entries, err := os.ReadDir(testenv.Path("objects/built"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		all = append(all, variant(entry.Name()))
	}
	return all
}

// copied returns a new folder with the variant's files.
func (v variant) copied(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(v.file("."))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// A probeCall is a call that the disassembler found.
type probeCall struct {
	probe, symbol    string
	returnsTo, start uint64
}

func (v variant) calls(t testing.TB) (calls []probeCall) {
	t.Helper()
	for line := range strings.Lines(testenv.Read(t, v.file("calls"))) {
		var c probeCall
		if _, err := fmt.Sscanf(line, "%s %x %s %x", &c.probe, &c.returnsTo, &c.symbol, &c.start); err != nil {
			t.Fatal(err)
		}
		if c.probe == "twin" {
			c.probe += c.symbol[len("_ZN4shop6twin"):][:2]
		}
		calls = append(calls, c)
	}
	if len(calls) == 0 {
		t.Fatalf("%s has no calls", v)
	}
	return calls
}

// log returns a trace of every call, as glibc would print it for an object of that name.
func (v variant) log(t testing.TB, object string) string {
	var log strings.Builder
	for _, c := range v.calls(t) {
		if v == "thumb" {
			c.returnsTo |= 1
		}
		fmt.Fprintf(&log, "%s(+%#x) [%#x]\n", object, c.returnsTo, 0x55550000+c.returnsTo)
	}
	return log.String()
}

// logWithID returns the same as a sanitizer would print it.
func (v variant) logWithID(t testing.TB, object, id string) string {
	var log strings.Builder
	for i, c := range v.calls(t) {
		fmt.Fprintf(&log, "    #%d %#x  (%s+%#x) (BuildId: %s)\n", i, 0x55550000+c.returnsTo-1, object, c.returnsTo-1, id)
	}
	return log.String()
}

// chains returns what the marks in the source say of each call, as [chainsOf] spells it.
func (v variant) chains(t testing.TB) (want []string) {
	t.Helper()
	at := func(function, file, tag string) string {
		return fmt.Sprintf("%s %s:%d", function, file, testenv.Line(t, "objects/src/"+file, tag))
	}
	const total, price = "shop::Till::total", "shop::Till::price"
	marked := map[string][]string{
		"tax":    {at("shop::(anonymous namespace)::tax", "till.cc", "tax"), at(price, "till.cc", "price-tax"), at(total, "till.cc", "total-price")},
		"price":  {at(price, "till.cc", "price"), at(total, "till.cc", "total-price")},
		"total":  {at(total, "till.cc", "total")},
		"lambda": {at("LAMBDA", "till.cc", "lambda"), at(total, "till.cc", "total-lambda")},
		"local":  {at("shop::(anonymous namespace)::local", "till.cc", "local")},
		"start":  {at("_start", "till.cc", "start")},
		"twin_a": {at("shop::twin_a", "till.cc", "twin_a")},
		"twin_b": {at("shop::twin_b", "ship.cc", "twin_b")},
		"ship":   {at("shop::ship", "ship.cc", "ship")},
		"rare":   {at("shop::ship", "ship.cc", "rare")},
	}
	for _, c := range v.calls(t) {
		chain := marked[c.probe]
		if c.probe != "start" && strings.HasPrefix(c.symbol, "_start") {
			chain = append(chain, at("_start", "till.cc", "start-ship"))
		}
		want = append(want, strings.Join(chain, " < "))
	}
	return want
}

var markedPlace = regexp.MustCompile(` \w+\.cc:\d+`)

// chainsOf spells each frame as "function file:line < caller file:line (problem)".
func chainsOf(all []trace) (chains []string) {
	for _, one := range all {
		for _, f := range one.Frames {
			var chain []string
			for _, at := range f.Locations {
				// Compilers name a lambda's type as they like.
				if strings.HasPrefix(at.Function, "shop::Till::total::") && strings.HasSuffix(at.Function, "::operator()") {
					at.Function = "LAMBDA"
				}
				if at.Line != 0 {
					at.Function += fmt.Sprintf(" %s:%d", path.Base(at.File), at.Line)
				}
				chain = append(chain, at.Function)
			}
			text := strings.Join(chain, " < ")
			if f.Problem != "" {
				text += " (" + f.Problem + ")"
			}
			chains = append(chains, text)
		}
	}
	return chains
}

// named returns what symbols alone say of each call.
func (v variant) named(t testing.TB, problem string) (want []string) {
	t.Helper()
	for _, chain := range v.chains(t) {
		outermost := chain[strings.LastIndex(chain, "< ")+1:]
		want = append(want, strings.TrimSpace(outermost[:strings.LastIndex(outermost, " ")])+" ("+problem+")")
	}
	return want
}

// refused returns the chains of a log in which nothing is resolved.
func (v variant) refused(t testing.TB, problem string) []string {
	return slices.Repeat([]string{" (" + problem + ")"}, len(v.calls(t)))
}

// shortChains runs btfilt on a log, and returns its chains and messages.
func shortChains(t testing.TB, log string, args ...string) (chains []string, stderr string) {
	t.Helper()
	r := btfilt(t, log, append([]string{"--short", "--format=json"}, args...)...)
	return chainsOf(decodeTraces(t, r.stdout)), r.stderr
}

// assertResolves checks that a log of the variant gets every line, and no message.
func (v variant) assertResolves(t testing.TB, log string, args ...string) {
	t.Helper()
	got, stderr := shortChains(t, log, args...)
	assertEqual(t, got, v.chains(t))
	assertEqual(t, stderr, "")
}

// An elfImage is the contents of an ELF file. Only 64-bit little-endian ones can be edited.
type elfImage []byte

func readImage(t testing.TB, path string) elfImage { return elfImage(testenv.Read(t, path)) }

func (image elfImage) saveAs(t testing.TB, path ...string) string {
	return testenv.Write(t, filepath.Join(path...), string(image))
}

func (image elfImage) parsed(t testing.TB) *elf.File {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// section returns a view of a section as it is stored.
func (image elfImage) section(t testing.TB, name string) []byte {
	t.Helper()
	if s := image.parsed(t).Section(name); s != nil {
		return image[s.Offset:][:s.FileSize]
	}
	t.Fatalf("no section %s", name)
	return nil
}

func (image elfImage) buildID(t testing.TB) string {
	return fmt.Sprintf("%x", image.section(t, ".note.gnu.build-id")[16:])
}

// with returns a copy in which a section has other contents and flags.
func (image elfImage) with(t testing.TB, name string, flags elf.SectionFlag, contents []byte) elfImage {
	t.Helper()
	index := slices.IndexFunc(image.parsed(t).Sections, func(s *elf.Section) bool { return s.Name == name })
	if index < 0 {
		t.Fatalf("no section %s", name)
	}
	edited := slices.Concat(image, contents)
	header := edited[binary.LittleEndian.Uint64(image[0x28:])+64*uint64(index):]
	binary.LittleEndian.PutUint64(header[8:], uint64(flags))
	binary.LittleEndian.PutUint64(header[24:], uint64(len(image)))
	binary.LittleEndian.PutUint64(header[32:], uint64(len(contents)))
	return edited
}

// withPacked returns a copy in which a section is compressed, and claims to inflate to size bytes.
func (image elfImage) withPacked(t testing.TB, name string, kind elf.CompressionType, size uint64, packed []byte) elfImage {
	header, _ := binary.Append(nil, binary.LittleEndian, elf.Chdr64{Type: uint32(kind), Size: size, Addralign: 1})
	return image.with(t, name, elf.SHF_COMPRESSED, append(header, packed...))
}

// storePath returns the place of a debug file in a build-ID store.
func storePath(id string) string { return filepath.Join(".build-id", id[:2], id[2:]+".debug") }

// crashOf runs a program that was built here, and returns its standard error.
func crashOf(t testing.TB, program string, args ...string) string {
	t.Helper()
	testenv.Need(t)
	return outcome(t, exec.CommandContext(t.Context(), program, args...), "").stderr
}

// everyCallAddress returns an address inside each call.
func everyCallAddress(t testing.TB, v variant) (addresses []string) {
	for _, c := range v.calls(t) {
		addresses = append(addresses, fmt.Sprintf("%#x", c.returnsTo-1))
	}
	return addresses
}
