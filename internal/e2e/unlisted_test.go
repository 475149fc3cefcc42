package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/testdata/dialects"
)

// A homeMade is a layout that no dialect describes, as a template like the samples'.
type homeMade struct {
	name, layout string
	// named is set if the lines name their objects, so that -d is enough.
	named bool
	// crash is its kind, if a heading gives one.
	crash string
}

func eachCaller(row string) string { return "{{range $i, $f := .Callers}}" + row + "{{end}}" }

func homeMadeLayouts() []homeMade {
	return []homeMade{
		{name: "no 0x", layout: "till: caught signal 11, callers follow\n" + eachCaller("till: caller {{$i}} is {{x .Abs}}\n"), crash: "SIGSEGV"},
		{name: "upper case, with a stack pointer", layout: eachCaller(`LEVEL {{$i}} IP={{printf "%016X" .Abs}} SP=00007FFD1C0DE4{{$i}}0` + "\n")},
		{name: "second column", layout: eachCaller("{{$i}}) 0x7f41e3ffe9{{$i}}8 / 0x{{x16 .Abs}}\n")},
		{name: "list after text", layout: "ERROR order 0x5e11a0 failed, trail=(" + eachCaller("0x{{x .Abs}},") + ") retries=2\n"},
		{name: "list in pairs", layout: "stuck in " + eachCaller("0x{{x .Abs}}:0x3ffb1f{{$i}}8 ") + "\n"},
		{name: "list of decimals", layout: `{"msg":"lane died","callers":[` + eachCaller("{{.Abs}},") + "0]}\n"},
		{name: "key and value", named: true, layout: eachCaller("msg=frame depth={{$i}} addr=0x{{x .Abs}} module={{.Name}} offset=0x{{x .Base}}\n")},
		{name: "JSON array", layout: `{"signal":11,"callers":[` + eachCaller(`"0x{{x .Abs}}",`) + `""]}` + "\n", crash: "SIGSEGV"},
		{name: "JSON objects", named: true, layout: `{"frames":[` + eachCaller(`{"image":"{{.Name}}","offset":"0x{{x .ELF}}"},`) + "null]}\n"},
		{name: "object at offset", named: true, layout: "lane 3 gave up; came by " + eachCaller("{{.Name}}@{{x .Base}} <- ") + "start\n"},
		{name: "file offsets", named: true, layout: eachCaller("  ~ {{.Path}} ~ 0x{{x .FileOffset}}\n")},
		{name: "base and offset", layout: eachCaller("  {{$i}}> 0x{{x .Lowest}}+0x{{x .Base}}\n")},
		{name: "symbol and offset", layout: "Stack:\n" + eachCaller("  <{{.Symbol}}+{{.Into}}>\n")},
		{name: "name first", layout: "Stack:\n" + eachCaller("  called by {{.Pretty}} from {{x16 .Abs}}\n")},
		{name: "stepped back", named: true, layout: eachCaller("  ({{$i}}) ~ 0x{{x .Back.Abs}} ~ {{.Path}}\n")},
		{name: "outermost first by its numbers", named: true, layout: "{{range $i, $f := reversed .Callers}}  {{sub 9 $i}}; {{.Path}} ~ 0x{{x .ELF}}\n{{end}}"},
		{name: "outermost first by its calls", named: true, layout: "{{range reversed .Callers}}  > {{.Path}} ~ 0x{{x .ELF}}\n{{end}}"},
		{name: "offsets told apart by their names", layout: eachCaller(" {{$i}} 0x{{x16 .ELF}} {{.Symbol}}  ???:0\n")},
		{name: "behind a logger's tag", layout: eachCaller("/usr/bin/till[10]: #{{$i}} 0x{{x16 .Abs}} {{.Symbol}} + 0x{{x .Into}}\n")},
		{name: "Pascal's dollars", layout: "Runtime error 216 at $00000000004010A8\n\n\n\n" + eachCaller(`  ${{printf "%016X" .Abs}}`+"\n")},
		{name: "decimal offsets", named: true, layout: eachCaller("  at {{.Path}} + {{.ELF}}\n")},
		{name: "behind an arrow", named: true, layout: eachCaller(" -> 0x{{x .ELF}} in {{.Path}}\n")},
		{name: "behind a word for a crash", layout: "CRASH: Signal: 6\n" + eachCaller("CRASH: ??:0 0x{{x .Abs}} 0x{{x .Lowest}}\n"), crash: "SIGABRT"},
		{name: "a command above its reason", crash: "exception",
			layout: "Internal Error @ till.h 78:\n  addr2line -f -i " + eachCaller("0x{{x .Abs}} ") + "\nterminate called after throwing an instance of 'E'\n"},
		{name: "offset behind empty brackets", named: true, layout: "Stack trace:\n" + eachCaller("  {{.Path}} : ()+0x{{x .ELF}}  [0x{{x .Abs}}]\n")},
		{name: "object at its base", named: true, layout: eachCaller("#{{$i}} 0x{{x .Abs}} in {{.Symbol}}+0x{{x .Into}} ({{.Path}} @0x{{x .Lowest}})\n")},
		{name: "numbered in hexadecimal", named: true, layout: eachCaller(`#{{printf "%x" (sub 13 (sub 5 $i))}} ~ {{.Path}} ~ 0x{{x .ELF}}` + "\n")},
		{name: "a doubled 0x", layout: eachCaller("[0{{$i}}] 0x0x{{x .Abs}}\n")},
		{name: "names stuck to paths", named: true, layout: eachCaller(
			"dump [{{$i}}] {{.Path}}{{if eq $i 1 4}}{{.Symbol}}+0x{{x .Into}}{{else}}+0x{{x .ELF}}{{end}} [0x{{x .Abs}}]\n")},
		{name: "double spaced", named: true, layout: eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{x .ELF}}\n\n")},
		{name: "a shell's remark below", named: true, layout: eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{x .ELF}}\n") + "Aborted (core dumped)\n", crash: "SIGABRT"},
	}
}

func TestUnlistedLayouts(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	for _, c := range homeMadeLayouts() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			log, args := dialects.Render(t, dialects.Run{}, c.layout), sampleArgs(objects, !c.named)
			got := traces(t, log, args...)
			if len(got) != 1 {
				t.Fatalf("found %d traces in:\n%s", len(got), log)
			}
			assertEqual(t, places(got...), faultStack(t)[1:])
			assertEqual(t, got[0].Dialect, "unlisted")
			if c.crash != "" {
				assertEqual(t, got[0].Crash, c.crash)
			}

			once := btfilt(t, log, args...).stdout
			assertContains(t, once, fmt.Sprintf("cart.cc:%d", testenv.Line(t, "shop/cart.cc", "checkout")))
			assertEqual(t, btfilt(t, once, args...).stdout, once)
			assertEqual(t, json.Valid([]byte(once)), json.Valid([]byte(log)))
		})
	}
}

// testdata/bin has another build of the same sources.
func TestUnlistedLayoutsOfAnotherBuildGetNoLine(t *testing.T) {
	t.Parallel()
	shop, library := filepath.Join(sampleBin(), "shop"), filepath.Join(sampleBin(), "libcart.so")
	for _, c := range homeMadeLayouts() {
		if c.name == "symbol and offset" {
			continue // both builds have those functions, with their calls in the same places
		}
		log := dialects.Render(t, dialects.Run{}, strings.NewReplacer(".Abs", ".Back.Back.Back.Abs", ".ELF", ".Back.Back.ELF", ".Base", ".Back.Back.Base",
			".FileOffset", ".Back.Back.FileOffset").Replace(c.layout))
		got := btfilt(t, log, "-e", shop, "-e", library)
		assertEqual(t, got.stdout, log)
		if c.crash == "" {
			assertEqual(t, traces(t, log, "-e", shop, "-e", library), nil)
			assertEqual(t, strings.Count(got.stderr, "\n"), strings.Count(got.stderr, "served no frame"))
		}
	}
}

func TestAnnouncedStackKeepsItsNames(t *testing.T) {
	t.Parallel()
	const log = `shop: caught signal 11 at address 0x000000000010
  rax 0x00005555555551ba rbx 0x0000555555555f12
  1> 0x5555555551ba ~ cart::record(int*) ~ /srv/gone/libcart.so
  2> 0x555555555213 ~ checkout ~ /srv/gone/libcart.so
  3> 0x555555556a2c ~ void shop::Till::ring_up(int) const ~ /srv/gone/shop
`
	got := traces(t, log)
	if len(got) != 1 {
		t.Fatalf("found %d traces", len(got))
	}
	assertEqual(t, got[0].Signature, "SIGSEGV: cart::record < checkout < shop::Till::ring_up")
	assertEqual(t, btfilt(t, log).stdout, log)
	// With no heading, nothing says that it is a trace.
	_, headless, _ := strings.Cut(log, "\n")
	assertNoTrace(t, headless)
}

func TestHeadingsThatAnnounceAStackWithNoObjects(t *testing.T) {
	t.Parallel()
	for log, want := range map[string]string{
		"till.d(8): Assertion failure\n------\n??:? ring_up [0x4819e9]\n??:? checkout [0x481918]\n": "assertion: ring_up < checkout",
		"FATAL SIGNAL 6 RECEIVED\nbacktrace: a.c:4 (ring_up) 0x5573d6829224\nbacktrace: (null):0 ((null)) 0x7fc5fe8ae13f\n" +
			"backtrace: a.c:9 (checkout) 0x5573d683cd26\n": "SIGABRT: ring_up < checkout",
		"Unhandled exception\n" + strings.Repeat("lane=3\n", 9) + "--- Backtrace ---\n" +
			"ring_up+0x14 (0x7FC5FE8D3B86 [libtill.so+0x1d3b86])\ncheckout+0x94 (0x7FC5FE8CE212 [libtill.so+0x1ce212])\n": "exception: ring_up < checkout",
		"error: Guarantee failed: [n <= 3]\nerror: Backtrace:\n1 [0xb20f81]: ring_up() at ??:?\n2 [0xb212e3]: checkout(bool) at ??:?\n":    "assertion: ring_up < checkout",
		"EAccessViolation: Access violation\n  $00000000009F1804  RINGUP,  line 13\n  $00000000009F2A5E  CHECKOUT,  line 16\n":             "SIGSEGV: RINGUP < CHECKOUT",
		"Error: signal 11:\ntill(crash_handler+0x2d)[0x4ae7fd]\n/gone/libc.so.6(+0x354c0)[0x7f5df8df24c0]\ntill(ring_up+0x59)[0x4f3299]\n": "SIGSEGV: ring_up",
		"Stack Trace (from fault):\n[ 0] 0x7f2554dc3201 /srv/libtill.so+00004609\n[ 1] 0x7f2554dc3d4f /srv/libtill.so+00007503\n":          "backtrace: libtill.so+0x1201 < libtill.so+0x1d4f",
	} {
		got := traces(t, log)
		if len(got) != 1 || got[0].Signature != want {
			t.Errorf("%q gives %+v, want %s", log, got, want)
		}
	}
}

func TestUnlistedTraceReadsBackWithNoObjects(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	for _, layout := range []string{
		eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{x .ELF}}\n"),
		eachCaller(`{"module":"{{.Name}}","offset":"0x{{x .ELF}}"}` + "\n"),
	} {
		log := dialects.Render(t, dialects.Run{}, layout)
		stored := btfilt(t, log, "--short", "-d", objects).stdout
		want := "main;shop::Till::ring_up;shop::Till::apply_discount;cart::checkout;cart::(anonymous namespace)::validate;cart::reject 1\n"
		assertEqual(t, btfilt(t, stored, "--format", "folded").stdout, want)
	}
}

func TestReportsAreNumberedAroundUnlistedTraces(t *testing.T) {
	t.Parallel()
	listed := "one\n" + eachCaller("{{.Path}}(+0x{{x .ELF}}) [0x{{x .Abs}}]\n") + strings.Repeat("all quiet\n", 70)
	unconfirmed := eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{x .Back.Back.ELF}}\n") + "\n"
	unlisted := eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{x .ELF}}\n") + "\n"
	var got []string
	for _, one := range traces(t, dialects.Render(t, dialects.Run{}, listed+unconfirmed+unlisted+unlisted+listed), "-d", dialects.Objects(t)) {
		got = append(got, fmt.Sprint(one.Report, " ", one.Dialect))
	}
	assertEqual(t, got, []string{"1 glibc", "2 unlisted", "3 unlisted", "4 glibc"})
}

// Most of these hold real return addresses or real names, and none is a trace.
func TestListingsStayUntouched(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	for name, layout := range map[string]string{
		"stack slots":    eachCaller("0x7ffd1c0de4{{$i}}0: 0x{{x16 .Abs}}\n0x7ffd1c0de4{{$i}}8: 0x00007f41e3ffe9c8\n"),
		"stack memory":   eachCaller("0x7ffd1c0de4{{$i}}0:\t0x{{x16 .Abs}}\t0x{{x16 .Abs}}\n"),
		"calls":          eachCaller("  {{x16 .Back.ELF}}:\tcall   0x401030 <{{.Symbol}}+0x{{x .Into}}>\n"),
		"registers":      "{{with .Callers}}r8: 0x{{x (index . 0).Abs}} r9: 0x{{x (index . 1).Abs}} r10: 0x{{x (index . 2).Abs}} r11: 0x{{x (index . 3).Abs}}{{end}}\n",
		"named slots":    eachCaller("0x7ffd1c0de4{{$i}}0:\t0x{{x .Abs}} <{{.Symbol}}+{{.Into}}>\t0x0\n"),
		"breakpoints":    eachCaller("Breakpoint {{$i}} at 0x{{x .Abs}}: file cart.cc, line 1{{$i}}.\n"),
		"traced calls":   eachCaller("[0x{{x .Abs}}] malloc(3)      = 3\n"),
		"a history":      "e4717287 till: fix segfault\n89f774e6 cart: fix leak\n2d3293ad cart: fix leak\nec34fd70 cart: fix leak\n",
		"a recollection": "In short, the segfault occurred when the cart was empty.\n",
		"one of a kind":  "retrying from 0x{{x (index .Callers 3).Abs}} in {{(index .Callers 3).Pretty}}\n",
	} {
		t.Run(name, func(t *testing.T) {
			assertNoTrace(t, dialects.Render(t, dialects.Run{}, layout), sampleArgs(objects, true)...)
		})
	}
}

func TestUnlistedStacksInARowAreACrashEach(t *testing.T) {
	t.Parallel()
	layout := "till: caught signal 11\n" + eachCaller("  at 0x{{x .Abs}}\n")
	log := dialects.Render(t, dialects.Run{}, layout) + dialects.Render(t, dialects.Run{Slide: 0x30000}, layout)
	got := traces(t, log, sampleArgs(dialects.Objects(t), true)...)
	assertEqual(t, len(got), 2)
	assertEqual(t, places(got[1]), faultStack(t)[1:])
}

func TestRestOfAListedReportStaysUntouched(t *testing.T) {
	t.Parallel()
	const report = `#  SIGSEGV (0xb) at pc=0x00007f41e4ab112f, pid=812, tid=813
Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
C  [libgone.so+0x112f]

siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR)

`
	log := dialects.Render(t, dialects.Run{}, report+eachCaller("slot {{$i}} holds 0x{{x16 .Abs}} in {{.Path}}\n"))
	assertEqual(t, btfilt(t, log, "-d", dialects.Objects(t)).stdout, log)
}

func TestObjectThatPartlyFitsGetsNoLine(t *testing.T) {
	t.Parallel()
	layout := eachCaller("#{{$i}} ~ {{.Path}} ~ 0x{{if eq $i 1}}{{x .Back.Back.ELF}}{{else}}{{x .ELF}}{{end}}\n")
	got := btfilt(t, dialects.Render(t, dialects.Run{}, "till: caught signal 11\n"+layout), "-d", dialects.Objects(t))
	assertEqual(t, strings.Contains(got.stdout, "cart.cc"), false)
}

// confirmed has btfilt read stacks of offsets in an unlisted layout, and counts those that it takes for traces.
func (p trialProgram) confirmed(t testing.TB, count int, stack func(*rand.Rand) []uint64) int {
	random := rand.New(rand.NewPCG(2, uint64(count)))
	var log strings.Builder
	for range count {
		log.WriteString("\n")
		for i, address := range stack(random) {
			fmt.Fprintf(&log, "  %d> gofmt ~ %#x\n", i, address&^(p.alignment-1))
		}
	}
	return len(traces(t, log.String(), "-q", "--short", "-e", p.path))
}

// runUnlistedTrials requires so many in a hundred of the program's own stacks of
// eight frames to be confirmed, and foreign ones hardly ever to be.
func runUnlistedTrials(t *testing.T, p, other trialProgram, count, percent int) {
	for _, depth := range []int{3, 4, 5, 8} {
		found := p.confirmed(t, count, func(r *rand.Rand) []uint64 { return p.nested(r, depth) })
		t.Logf("unlisted, %d nested: %d of %d confirmed", depth, found, count)
		if depth == 8 && found*100 < count*percent {
			t.Errorf("want %d%% confirmed", percent)
		}
	}
	stacks := []func(*rand.Rand) []uint64{
		func(r *rand.Rand) []uint64 { return p.anywhere(r, 2+r.IntN(8)) },
		func(r *rand.Rand) []uint64 { return other.nested(r, 2+r.IntN(8)) },
		func(r *rand.Rand) []uint64 {
			return slices.Concat(other.clustered(r, 3+r.IntN(6)), other.scattered(r, r.IntN(5)))
		},
	}
	found, tried := 0, 0
	for _, stack := range stacks {
		found += p.confirmed(t, 10*count, stack)
		tried += 10 * count
	}
	t.Logf("unlisted, foreign: %d of %d confirmed", found, tried)
	if found*10_000 > tried {
		t.Errorf("%d of %d foreign traces were confirmed; want at most 1 in 10,000", found, tried)
	}
}
