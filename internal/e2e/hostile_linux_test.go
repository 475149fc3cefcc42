package e2e

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"btfilt/internal/testenv"
)

// confined runs btfilt with 700 MB of memory, 20 s of processor time and 32
// descriptors. The whole log has to come through.
func confined(t *testing.T, log string, args ...string) result {
	t.Helper()
	if detectsRaces() {
		t.Skip("the race detector needs more memory")
	}
	cmd := under(t, "ulimit -d 700000 && ulimit -t 20 && ulimit -n 32", command(t, args...))
	p := startPiped(t, cmd)
	go func() {
		_, _ = io.WriteString(p.stdin, log) // a failure shows as missing output
		p.stdin.Close()
	}()
	r := p.wait()
	if r.status != 0 || strings.Contains(r.stderr, "internal error") || regexp.MustCompile(`(?m)^\s*-> .*\n`).ReplaceAllString(r.stdout, "") != log {
		t.Fatalf("status %d, %d bytes out:\n%.2000s", r.status, len(r.stdout), r.stderr)
	}
	return r
}

func zstdZeros(mebibytes int) []byte {
	encoder, _ := zstd.NewWriter(nil)
	return bytes.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), mebibytes)
}

// xzZeros returns an xz file of blocks that each inflate to 1 MiB and ask for
// a dictionary of the given size code. It lacks the index at the end.
func xzZeros(t *testing.T, blocks int, dictionary byte) []byte {
	const streamHeader, blockHeader, streamFooter = 12, 12, 12
	var out bytes.Buffer
	w, err := xz.NewWriter(&out)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write(make([]byte, 1<<20))
	w.Close()
	file := out.Bytes()
	index := 4 * (1 + int(binary.LittleEndian.Uint32(file[len(file)-8:])))
	block := file[streamHeader : len(file)-streamFooter-index]
	block[4] = dictionary
	binary.LittleEndian.PutUint32(block[blockHeader-4:], crc32.ChecksumIEEE(block[:blockHeader-4]))
	return append(file[:streamHeader:streamHeader], bytes.Repeat(block, blocks)...)
}

func TestBombsInSections(t *testing.T) {
	t.Parallel()
	const mini variant = "minidebuginfo"
	plain := readImage(t, complete.app())
	names := plain.section(t, ".shstrtab")
	for name, test := range map[string]struct {
		image   elfImage
		message string
	}{
		"a claim of terabytes": {plain.withPacked(t, ".debug_info", elf.COMPRESS_ZLIB, 5<<40, deflated(nil)), "claims to inflate to 5497558138880 bytes"},
		"a true 8 GiB":         {plain.withPacked(t, ".debug_info", elf.COMPRESS_ZSTD, 8<<30, zstdZeros(8<<10)), "over the limit"},
		"more than it claims":  {plain.withPacked(t, ".debug_line", elf.COMPRESS_ZLIB, 100, deflated(make([]byte, 1<<20))), "its size is not the stated one"},
		"packed section names": {plain.withPacked(t, ".shstrtab", elf.COMPRESS_ZSTD, 8<<30, zstdZeros(8<<10)), "section names are compressed"},
		"endless section names": {
			plain.with(t, ".shstrtab", 0, append(bytes.Repeat([]byte("x"), len(names)+1<<20), 0)), "section names are impossibly long",
		},
		"an xz bomb":           {readImage(t, mini.app()).with(t, ".gnu_debugdata", 0, xzZeros(t, 1<<10, 0)), "it is over the limit"},
		"a huge xz dictionary": {readImage(t, mini.app()).with(t, ".gnu_debugdata", 0, xzZeros(t, 1, 40)), "limit of 128 MiB"},
		"many xz dictionaries": {readImage(t, mini.app()).with(t, ".gnu_debugdata", 0, xzZeros(t, 100, 30)), "it is over the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			log := complete.log(t, "app")
			if strings.Contains(name, "xz") {
				log = mini.log(t, "app")
			}
			assertOneMessage(t, confined(t, log, "-e", test.image.saveAs(t, t.TempDir(), "app")).stderr, test.message)
		})
	}
}

// Entries for [withUnits], which declares their abbreviations.
const (
	craftedAbbrevs = "\x01\x11\x01\x11\x06\x12\x06\x13\x0b\x00\x00" + // unit: low_pc, high_pc, language
		"\x02\x2e\x01\x11\x06\x12\x06\x31\x13\x00\x00" + // subprogram: low_pc, high_pc, abstract_origin
		"\x03\x1d\x01\x11\x06\x12\x06\x03\x0e\x00\x00" + // inlined call: low_pc, high_pc, name
		"\x04\x2e\x00\x55\x17\x00\x00" + // subprogram: ranges
		"\x05\x2e\x00\x03\x0e\x00\x00\x00" // subprogram: name
	firstChild = "\x15\x00\x00\x00" // the offset of the entry after the root
)

func craftedUnit(abbrevOffset int, entries string) []byte {
	unit := binary.LittleEndian.AppendUint32(nil, uint32(7+len(entries)))
	unit = binary.LittleEndian.AppendUint32(append(unit, 4, 0), uint32(abbrevOffset))
	return append(append(unit, 8), entries...)
}

// withUnits returns an object whose debug info is the given DWARF 4 units.
func withUnits(t *testing.T, units []byte) elfImage {
	return readImage(t, variant("gcc-dwarf4").app()).with(t, ".debug_aranges", 0, nil).
		with(t, ".debug_abbrev", 0, []byte(craftedAbbrevs)).with(t, ".debug_info", 0, units)
}

func TestCraftedDWARF(t *testing.T) {
	t.Parallel()
	text := withUnits(t, nil).parsed(t).Section(".text")
	allCode := string(binary.LittleEndian.AppendUint64(nil, text.Addr|text.Size<<32))
	root := "\x01" + allCode + "\x04"
	function := "\x02" + allCode + firstChild
	named := "\x05\x00\x00\x00\x00"
	inlined := "\x03" + allCode + "\x00\x00\x00\x00"
	var overlapping []byte
	for i := range 20_000 {
		overlapping = append(overlapping, craftedUnit(5*i, "\x7f")...)
	}
	for name, test := range map[string]struct {
		image   elfImage
		message string
	}{
		"a cycle":       {withUnits(t, craftedUnit(0, root+function+"\x00\x00")), "references form a cycle"},
		"deep nesting":  {withUnits(t, craftedUnit(0, root+strings.Repeat(root, 100_000))), "nested too deeply"},
		"deep inlining": {withUnits(t, craftedUnit(0, root+named+function+strings.Repeat(inlined, 100_000))), "nested too deeply"},
		"one long range list for all": {
			withUnits(t, craftedUnit(0, root+strings.Repeat("\x04\x00\x00\x00\x00", 200_000))).
				with(t, ".debug_ranges", 0, append(bytes.Repeat([]byte{1}, 16*200_000), make([]byte, 16)...)),
			"an impossible number of times",
		},
		"overlapping abbreviations": {
			withUnits(t, overlapping).with(t, ".debug_abbrev", 0, append(bytes.Repeat([]byte("\x02\x2e\x00\x00\x00"), 60_000), 0)),
			"debug info is damaged",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assertOneMessage(t, confined(t, complete.log(t, "app"), "-e", test.image.saveAs(t, t.TempDir(), "app")).stderr, test.message)
		})
	}

	t.Run("a deep chain of long names", func(t *testing.T) {
		image := withUnits(t, craftedUnit(0, root+named+function+strings.Repeat(inlined, 255)+strings.Repeat("\x00", 257))).
			with(t, ".debug_str", 0, append(bytes.Repeat([]byte("n"), 1<<20), 0))
		frame, _, _ := strings.Cut(complete.log(t, "app"), "\n")
		out := confined(t, frame+"\n", "-e", image.saveAs(t, t.TempDir(), "app")).stdout
		assertEqual(t, strings.Count(out, "-> nnn"), 255)
		assertEqual(t, len(out) < 17<<20, true)
	})
}

func TestNamesThatDemangleToGigabytes(t *testing.T) {
	t.Parallel()
	var doubling strings.Builder
	doubling.WriteString("_Z1f1A1PIS_S_E")
	for _, previous := range "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		fmt.Fprintf(&doubling, "S0_IS%[1]c_S%[1]c_E", previous)
	}
	packs := "_Z1fI" + strings.Repeat("J"+strings.Repeat("i", 1000)+"E", 3) + "EvDp1AIT_Dp1AIT0_Dp1AIT1_T0_T_EEE"
	out := confined(t, "/gone/app("+doubling.String()+"+0x1) [0x401000]\n/gone/app("+packs+"+0x1) [0x402000]\n").stdout
	assertContains(t, out, "-> f(A, P<A, A>, ", "...")
	assertEqual(t, len(out) < 100<<10, true)
}

func TestMoreObjectsThanDescriptors(t *testing.T) {
	t.Parallel()
	const count = 300
	dir := t.TempDir()
	image := readImage(t, variant("zlib").app())
	var log strings.Builder
	for i := range count {
		log.WriteString(complete.log(t, image.saveAs(t, dir, fmt.Sprintf("lib%d.so", i))))
	}
	r := confined(t, log.String())
	assertEqual(t, strings.Count(r.stdout, fmt.Sprintf("till.cc:%d\n", testenv.Line(t, "objects/src/till.cc", "start"))), count)
	assertEqual(t, r.stderr, "")
}

func TestLogThatNamesNoRegularFile(t *testing.T) {
	t.Parallel()
	dir := layout{"loop": "->loop", "folder/app": stripped.app(), "to-device": "->/dev/zero", "text": complete.file("calls")}.create(t)
	for _, name := range []string{"fifo", "folder/app.debug"} {
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for object, message := range map[string]string{
		dir + "/fifo": "not a regular file", dir + "/folder": "not a regular file", dir + "/to-device": "not a regular file",
		"/dev/null": "not a regular file", "/dev/stdin": "not a regular file", dir + "/loop": "too many levels of symbolic links",
		dir + "/text": "not an ELF file", "/proc/version": "not an ELF file", "/proc/self/exe": "not found", "/proc/self/fd/0": "not found",
		dir + "/folder/app": "no debug info",
	} {
		assertOneMessage(t, confined(t, complete.log(t, object)).stderr, object+": ", message)
	}
	for _, object := range []string{"/fifo", "/loop", "/loop/app", "/folder", "/to-device"} {
		assertOneMessage(t, confined(t, complete.log(t, "/gone/.."+object), "-d", dir).stderr, "(10 frames)")
	}
}

func TestObjectRebuiltDuringAStream(t *testing.T) {
	t.Parallel()
	app := filepath.Join(t.TempDir(), "app")
	overwrite := func(v variant) { readImage(t, v.app()).saveAs(t, app) }
	p := startPiped(t, command(t, "-q"))
	follow := func(v variant) {
		t.Helper()
		log := v.log(t, app) + "over\n"
		want := btfilt(t, log).stdout
		p.send(log)
		p.expect(want)
	}
	resolves := func(v variant) {
		t.Helper()
		v.assertResolves(t, v.log(t, app))
		follow(v)
	}
	overwrite(complete)
	resolves(complete)
	overwrite(otherBuild)
	resolves(otherBuild)
	if err := os.Truncate(app, 0); err != nil {
		t.Fatal(err)
	}
	follow(otherBuild)
	if err := os.Rename(readImage(t, variant("clang-dwarf5").app()).saveAs(t, app+".new"), app); err != nil {
		t.Fatal(err)
	}
	resolves("clang-dwarf5")

	// A link that a deployment switches, to a file that is also known by its own name.
	releases := layout{"1/app": complete.app(), "2/app": otherBuild.app(), "current": "->1", "next": "->2"}.create(t)
	app = filepath.Join(releases, "1", "app")
	resolves(complete)
	app = filepath.Join(releases, "current", "app")
	resolves(complete)
	if err := os.Rename(filepath.Join(releases, "next"), filepath.Join(releases, "current")); err != nil {
		t.Fatal(err)
	}
	resolves(otherBuild)
	p.endQuietly()
}

func TestObjectCutShortWhileItIsRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	images := []elfImage{readImage(t, variant("zlib").app()), readImage(t, stripped.app()), readImage(t, variant("minidebuginfo").app())}
	app := images[0].saveAs(t, dir, "app")
	readImage(t, stripped.file("app.debug")).saveAs(t, dir, "app.debug")
	log := complete.log(t, app) + "over\n"
	inputs := slices.Repeat([]string{testenv.Write(t, filepath.Join(dir, "log"), log)}, 1500)

	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := 0; t.Context().Err() == nil; i++ {
			_ = os.WriteFile(app, images[i%len(images)], 0o600) // any outcome is a fair test
		}
	}()
	t.Cleanup(func() { <-done })
	assertEqual(t, strings.Count(btfilt(t, "", inputs...).stdout, "over\n"), len(inputs))
}

func TestADebugFileThatCannotBeMappedIsNamed(t *testing.T) {
	t.Parallel()
	if detectsRaces() {
		t.Skip("the race detector needs more address space")
	}
	dir := t.TempDir()
	app := readImage(t, stripped.app()).saveAs(t, dir, "app")
	debug := readImage(t, stripped.file("app.debug")).saveAs(t, dir, "app.debug")
	if err := os.Truncate(debug, 16<<30); err != nil { // a hole, which takes no space
		t.Fatal(err)
	}
	cmd := under(t, "ulimit -v 8000000", command(t, "--format=json"))
	r := outcome(t, cmd, complete.log(t, app))
	assertEqual(t, r.status, 0)
	assertContains(t, r.stdout, `"problem":"out-of-memory"`)
	assertOneMessage(t, r.stderr, "app.debug: not enough memory to map its 16384 MiB")
}
