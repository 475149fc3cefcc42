package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func TestColourMarksNamesAndPlaces(t *testing.T) {
	t.Parallel()
	frame := loadShopRun(t).frames[5].glibc + "\n"
	place := thriftPlace(t, "shop.cc", "main")
	assertEqual(t, btfilt(t, frame, "--color", "always").stdout, frame+"    \x1b[2m-> \x1b[0m\x1b[1mmain\x1b[0m at \x1b[36m"+place+"\x1b[0m\n")

	system := "/usr/lib/libnowhere.so.1(_Z4workv+0x9) [0x7f0000001234]\n"
	assertContains(t, btfilt(t, system, "--color", "always").stdout, "\x1b[2mwork()\x1b[0m")

	escapes := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for format, coloured := range map[string]bool{"text": true, "summary": true, "json": false, "folded": false, "thrift": false, "sanitizer": false} {
		plain := btfilt(t, frame, "--format", format).stdout
		painted := btfilt(t, frame, "--format", format, "--color", "always").stdout
		assertEqual(t, escapes.ReplaceAllString(painted, ""), plain)
		assertEqual(t, painted != plain, coloured)
	}
}

func TestContextShowsTheSource(t *testing.T) {
	t.Parallel()
	frame := loadShopRun(t).frames[5].glibc + "\n"
	line := testenv.Line(t, "shop/shop.cc", "main")
	source := strings.Split(strings.ReplaceAll(testenv.Read(t, testenv.Path("shop/shop.cc")), "\r", ""), "\n")
	context := fmt.Sprintf("    ->     %d | %s\n    ->   > %d | %s\n    ->     %d | %s\n", line-1, source[line-2], line, source[line-1], line+1, source[line])
	annotation := frame + "    -> main at " + thriftPlace(t, "shop.cc", "main") + "\n"

	t.Run("missing", func(t *testing.T) {
		assertEqual(t, btfilt(t, frame, "--context", "1", "--source-prefix", "/src=/nowhere").stdout, strings.Replace(annotation, "at /src", "at /nowhere", 1))
	})
	t.Run("by its longest suffix", func(t *testing.T) {
		cmd := command(t, "--context", "1")
		testenv.Write(t, filepath.Join(cmd.Dir, "shop.cc"), strings.Repeat("another file\n", 100))
		testenv.Write(t, filepath.Join(cmd.Dir, "shop", "shop.cc"), strings.Join(source, "\r\n"))
		got := outcome(t, cmd, frame).stdout
		assertEqual(t, got, annotation+context)
		assertEqual(t, btfilt(t, got, "--context", "1").stdout, got)
	})
	t.Run("by a prefix", func(t *testing.T) {
		here := filepath.ToSlash(testenv.Path("."))
		args := []string{"--context", "1", "--source-prefix", "/src/test=/not/whole/folders", "--source-prefix", "/src/testdata/=" + here}
		assertEqual(t, btfilt(t, frame, args...).stdout, strings.Replace(annotation, "at /src/testdata", "at "+here, 1)+context)
		assertEqual(t, traces(t, frame, args...)[0].Frames[0].Locations[0].File, here+"/shop/shop.cc")
		assertContains(t, btfilt(t, frame, append(args, "--format", "summary")...).stdout, fmt.Sprintf("> %d | %s\n", line, source[line-1]))
	})
	t.Run("at the ends of a file", func(t *testing.T) {
		cmd := command(t, "--context", "9223372036854775807", "--format", "summary")
		testenv.Write(t, filepath.Join(cmd.Dir, "a.cc"), "\tone\x1b[2J\ntwo")
		got := outcome(t, cmd, namedCrash("SEGV", "f a.cc:1", "g a.cc:3")).stdout
		assertContains(t, got, "a.cc:1\n            > 1 |     one\\x1b[2J\n              2 | two\n      #1  g at a.cc:3\n")
	})
}

func TestJSONFields(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	cmd := command(t, "--format", "json", "--map", symbolListFile(t, "7e0000001000 10 jit\u202e<\x7f\n"), "a.log")
	testenv.Write(t, filepath.Join(cmd.Dir, "a.log"), "starting\n==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x10 at pc 0x1\n"+
		"    #0 0x7f0000001234  (/nowhere/libx.so+0x1234) (BuildId: 7AC376B5)\n"+
		"    #1 0x7e0000001004  (<unknown module>)\n"+
		"    #2 0x55a2a71d221a in run(int) /src/a.cc:7:26\n\nfreed by thread T0 here:\n"+
		fmt.Sprintf("    #0 %#x  (%s+%#x)\n", run.frames[4].address()-1, run.shop.path, run.frames[4].offset-1)+
		"\na.cc:3:9: runtime error: division by zero\n")
	lines := strings.SplitAfter(outcome(t, cmd, "").stdout, "\n")
	if len(lines) != 4 {
		t.Fatalf("want three lines, got %q", lines)
	}
	const report = `"report":1,"dialect":"sanitizer","title":"AddressSanitizer: heap-use-after-free on address 0x10","crash":"heap-use-after-free"`
	assertEqual(t, regexp.MustCompile(`"signature":"[^"]*"`).ReplaceAllString(lines[0], "SIGNATURE"), `{"log":"a.log","log_line":3,`+report+`,SIGNATURE,"pid":41,"frames":[`+
		`{"address":"0x7f0000001234","object":"/nowhere/libx.so","elf_address":"0x1234","build_id":"7ac376b5","locations":[],"problem":"no-object"},`+
		`{"address":"0x7e0000001004","locations":[{"function":"jit\u202e<\u007f","symbol_offset":"0x4"}]},`+
		`{"address":"0x55a2a71d221a","locations":[],"logged":[{"function":"run(int)","file":"/src/a.cc","line":7,"column":26}]}]}`+"\n")

	all := decodeTraces(t, strings.Join(lines, ""))
	assertEqual(t, all[1].Signature, all[0].Signature)
	assertContains(t, lines[1], `"log_line":8,`+report)
	chain := all[1].Frames[0].Locations
	assertEqual(t, []bool{chain[0].Inlined, chain[1].Inlined, chain[0].Column > 0}, []bool{true, false, true})
	assertContains(t, lines[2], `"report":2,`, `"frames":[]}`)
}
