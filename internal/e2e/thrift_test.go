package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// thriftProfile has an entry of each kind, as profile_print_info prints them.
func thriftProfile(t testing.TB) string {
	frames := loadShopRun(t).frames
	return "T_GENERIC_PROTOCOL: 007 calls to N4shop7HandlerE with a N4shop4WireINS_6SocketEEE:\n" +
		"  #2  " + frames[1].glibc + "\n  #3  " + frames[2].glibc + "\n\n" +
		"T_VIRTUAL_CALL: 20 calls on PKc:\n" +
		"  #2  " + frames[4].glibc + "\n  #3  " + frames[5].glibc + "\n  #4  /nowhere/libgone.so(+0x1234) [0x7f0f1cc41234]\n\n"
}

func thriftPlace(t testing.TB, file, tag string) string {
	return fmt.Sprintf("/src/testdata/shop/%s:%d", file, testenv.Line(t, "shop/"+file, tag))
}

// thriftLayout is [thriftProfile] in the layout of Thrift's script.
func thriftLayout(t testing.TB) string {
	return `T_GENERIC_PROTOCOL: 7 calls to "shop::Handler" with a "shop::Wire<shop::Socket>"
  #0  ` + thriftPlace(t, "cart.cc", "reject") + `
      cart::reject(int, void (*)(char const*))
  #1  ` + thriftPlace(t, "cart.cc", "validate") + `
      cart::(anonymous namespace)::validate(int, void (*)(char const*))

T_VIRTUAL_CALL: 20 calls on "char const*"
  #0  ` + thriftPlace(t, "shop.cc", "apply_discount") + `
      shop::Till::apply_discount(int)
  #1  ` + thriftPlace(t, "shop.cc", "main") + `
      main
  #2  ??:0
      ??

`
}

func TestThriftLayout(t *testing.T) {
	t.Parallel()
	profile, layout := thriftProfile(t), thriftLayout(t)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	between := func(text string) string { return strings.Replace(text, "T_VIRTUAL", "a log line\n\nT_VIRTUAL", 1) }
	for name, c := range map[string]struct{ in, want string }{
		"as printed":            {profile, layout},
		"empty":                 {"", ""},
		"no last newline":       {strings.TrimRight(profile, "\n"), layout},
		"preamble":              {"\nThrift virtual call info: 2 entries\n\n" + profile, layout},
		"no empty lines":        {strings.ReplaceAll(profile, "\n\n", "\n"), layout},
		"empty line in entry":   {strings.ReplaceAll(profile, "\n  #3", "\n\n  #3"), layout},
		"line of spaces":        {strings.ReplaceAll(profile, "\n\n", "\n   \n"), layout},
		"indented headers":      {strings.ReplaceAll(profile, "T_", "  T_"), layout},
		"CRLF":                  {crlf(profile), crlf(layout)},
		"foreign lines between": {between(profile), between(layout)},
		"foreign line last":     {profile + "bye \xff", layout + "bye \xff"},
		"foreign line in entry": {strings.ReplaceAll(profile, "  #3", "noise\n  #3"), strings.ReplaceAll(layout, "  #1", "noise\n  #1")},
		"header with no frames": {"T_VIRTUAL_CALL: 1 calls on i:\n" + profile, "T_VIRTUAL_CALL: 1 calls on \"int\"\n\n" + layout},
		"no symbols": {
			"T_VIRTUAL_CALL: 1 calls on 5Plain:\n  <failed to determine symbols>\n\n" + profile,
			"T_VIRTUAL_CALL: 1 calls on \"Plain\"\n  <failed to determine symbols>\n\n" + layout,
		},
		"no object": {"T_VIRTUAL_CALL: 1 calls on St9exception:\n  #2  [0x40166e]\n", "T_VIRTUAL_CALL: 1 calls on \"std::exception\"\n  #0  ??:0\n      ??\n\n"},
	} {
		t.Run(name, func(t *testing.T) { assertEqual(t, btfilt(t, c.in).stdout, c.want) })
	}
}

func TestThriftRenumbersPastTen(t *testing.T) {
	t.Parallel()
	var in, want strings.Builder
	in.WriteString("T_VIRTUAL_CALL: 1 calls on i:\n")
	want.WriteString("T_VIRTUAL_CALL: 1 calls on \"int\"\n")
	frame := loadShopRun(t).frames[5].glibc
	place := thriftPlace(t, "shop.cc", "main")
	numbers := []string{"0 ", "1 ", "2 ", "3 ", "4 ", "5 ", "6 ", "7 ", "8 ", "9 ", "10", "11", "12", "13", "14"}
	for i := range 13 {
		in.WriteString("  #" + numbers[i+2] + " " + frame + "\n")
		want.WriteString("  #" + numbers[i] + " " + place + "\n")
	}
	assertEqual(t, btfilt(t, in.String(), "--no-functions").stdout, want.String()+"\n")
}

func TestThriftScriptFlags(t *testing.T) {
	t.Parallel()
	file := testenv.Write(t, filepath.Join(t.TempDir(), "profile.txt"), thriftProfile(t))
	var bare strings.Builder
	for line := range strings.Lines(thriftLayout(t)) {
		if !strings.HasPrefix(line, "      ") {
			bare.WriteString(line)
		}
	}
	mangled := strings.NewReplacer(
		`"shop::Handler"`, `"N4shop7HandlerE"`, `"shop::Wire<shop::Socket>"`, `"N4shop4WireINS_6SocketEEE"`, `"char const*"`, `"PKc"`,
		"cart::reject(int, void (*)(char const*))", "_ZN4cart6rejectEiPFvPKcE",
		"shop::Till::apply_discount(int)", "_ZN4shop4Till14apply_discountEi",
		"cart::(anonymous namespace)::validate(int, void (*)(char const*))", "_ZN4cart12_GLOBAL__N_18validateEiPFvPKcE",
	).Replace
	for flags, want := range map[string]string{
		"--no-functions FILE": bare.String(), "FILE --no-f": bare.String(), "--no-func -- FILE": bare.String(),
		"--no-demangle FILE": mangled(thriftLayout(t)), "--no-d FILE --no-f": mangled(bare.String()),
	} {
		args := strings.Fields(flags)
		for i := range args {
			args[i] = strings.Replace(args[i], "FILE", file, 1)
		}
		assertEqual(t, btfilt(t, "", args...).stdout, want)
	}
	for arg, status := range map[string]int{"--no": 2, "--no-": 2, "--h": 0, "missing.txt": 1} {
		assertEqual(t, outcome(t, command(t, arg), "").status, status)
	}
}

func TestThriftProfileInsideALog(t *testing.T) {
	t.Parallel()
	log := "starting\n" + thriftProfile(t)
	assertEqual(t, btfilt(t, log, "--format", "thrift").stdout, "starting\n"+thriftLayout(t))

	text := btfilt(t, log).stdout
	assertContains(t, text, "calls on PKc:\n    -> char const*\n", thriftPlace(t, "shop.cc", "apply_discount")+" (inlined)", thriftPlace(t, "shop.cc", "ring_up"))
	assertEqual(t, btfilt(t, text).stdout, text)
	assertEqual(t, btfilt(t, text, "--format", "thrift").stdout, "starting\n"+thriftLayout(t))
}

func TestThriftPausesChangeNothing(t *testing.T) {
	t.Parallel()
	p := startPiped(t, command(t, "-q"))
	layout := strings.SplitAfter(thriftLayout(t), "\n")
	for line := range strings.Lines(thriftProfile(t)) {
		n := 1
		if strings.HasPrefix(line, "  #") {
			n = 2
		}
		p.send(line)
		p.expect(strings.Join(layout[:n], ""))
		layout = layout[n:]
	}
	p.endQuietly()
}

func TestThriftCountsAndTypes(t *testing.T) {
	t.Parallel()
	got := traces(t, thriftProfile(t))[0]
	got.Frames = nil
	assertEqual(t, got, trace{LogLine: 1, Report: 1, Dialect: "thrift", Count: 7, Types: []string{"shop::Handler", "shop::Wire<shop::Socket>"}})
	assertEqual(t, foldedOf(t, thriftProfile(t)+thriftProfile(t)),
		"[libgone.so];main;shop::Till::ring_up;shop::Till::apply_discount;char const* 40\n"+
			"cart::(anonymous namespace)::validate;cart::reject;shop::Handler with a shop::Wire 14\n")
}
