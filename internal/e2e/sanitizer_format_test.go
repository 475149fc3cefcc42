package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// sanitizerReport makes a program fail, and returns what its sanitizer prints.
func sanitizerReport(t testing.TB, dir, options, program, how string) string {
	testenv.Need(t, "llvm-symbolizer-22")
	symbolizer, _ := exec.LookPath("llvm-symbolizer-22")
	cmd := exec.CommandContext(t.Context(), program, how)
	cmd.Dir = dir
	cmd.Env = os.Environ()
	for _, name := range []string{"ASAN", "TSAN", "UBSAN"} {
		cmd.Env = append(cmd.Env, name+"_OPTIONS=print_stacktrace=1:external_symbolizer_path="+symbolizer+":"+options)
	}
	return outcome(t, cmd, "").stderr
}

func TestSanitizerFormatMatchesTheSanitizers(t *testing.T) {
	t.Parallel()
	// Addresses differ between runs, and the C library's paths between symbolizers.
	ownLines := func(report string) []string {
		report = regexp.MustCompile(` 0x\w+ in `).ReplaceAllString(report, " ADDRESS in ")
		return regexp.MustCompile(`(?m)^(?: +#|SUMMARY: \w+: SEGV).*(?:shop|cart)\.cc.*`).FindAllString(report, -1)
	}
	for _, sanitizer := range []string{"address", "thread", "undefined"} {
		t.Run(sanitizer, func(t *testing.T) {
			dir := t.TempDir()
			testenv.Run(t, dir, "clang++-22", "-g", "-O1", "-fsanitize="+sanitizer, testenv.Path("shop/shop.cc"), testenv.Path("shop/cart.cc"), "-o", "shop")
			want := ownLines(sanitizerReport(t, dir, "symbolize=1", "./shop", "raw"))
			if len(want) <= len(faultStack(t)) {
				t.Fatalf("the sanitizer named only %q", want)
			}
			raw := sanitizerReport(t, dir, "symbolize=0", "./shop", "raw")
			assertEqual(t, ownLines(btfilt(t, raw, "--format", "sanitizer", "-d", dir).stdout), want)
		})
	}
}

func TestSanitizerFormatNamesInterceptorsAlike(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	top := regexp.MustCompile(`#0 0x\w+ in (\S+)`)
	testenv.Run(t, dir, "clang++-22", "-g", "-fsanitize=address", testenv.Path("triage/bugs.cc"), "-o", "bugs")
	got := btfilt(t, sanitizerReport(t, dir, "symbolize=0", "./bugs", "twice"), "--format", "sanitizer").stdout
	assertEqual(t, top.FindStringSubmatch(got)[1], top.FindStringSubmatch(sanitizerReport(t, dir, "symbolize=1", "./bugs", "twice"))[1])
}

func TestSanitizerFormatRewritesInPlace(t *testing.T) {
	t.Parallel()
	f := loadShopRun(t).frames[4]
	module := fmt.Sprintf("(%s+%#x)", f.path, f.offset-1)
	log := "==7==ERROR: AddressSanitizer: SEGV\n" +
		"    #0 0x55f0518e12ba  " + module + "\n" +
		"    #1 0x7f0000001234  (/nowhere/libx.so+0x1234)\n" +
		"SUMMARY: AddressSanitizer: SEGV " + module + " \n" + f.glibc + "\n"
	inner, outer := thriftPlace(t, "shop.cc", "apply_discount"), thriftPlace(t, "shop.cc", "ring_up")
	want := "==7==ERROR: AddressSanitizer: SEGV\n" +
		"    #0 0x55f0518e12ba in shop::Till::apply_discount(int) " + inner + "\n" +
		"    #1 0x55f0518e12ba in shop::Till::ring_up(int) " + outer + "\n" +
		"    #2 0x7f0000001234  (/nowhere/libx.so+0x1234)\n" +
		"SUMMARY: AddressSanitizer: SEGV " + inner + " in shop::Till::apply_discount(int)\n" + f.glibc + "\n"

	column := regexp.MustCompile(`(\.cc:\d+):\d+`)
	for _, wrap := range []func(string) string{
		func(text string) string { return text },
		strings.NewReplacer("\n", "\r\n").Replace,
		func(text string) string { return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(text, "web | $1") },
	} {
		got := btfilt(t, wrap(log), "--format", "sanitizer").stdout
		assertEqual(t, column.ReplaceAllString(got, "$1"), wrap(want))
		assertEqual(t, btfilt(t, got, "--format", "sanitizer").stdout, got)
	}
}
