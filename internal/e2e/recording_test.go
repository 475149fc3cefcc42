package e2e

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A shopRun is the sample program's committed crash, taken apart so that tests
// can print it as a profiler would.
type shopRun struct {
	frames     []shopFrame // return addresses, innermost first
	shop, cart shopObject
}

// A shopObject has its code in the second page, of the file and of memory alike.
type shopObject struct {
	path string
	base uint64
}

type shopFrame struct {
	shopObject
	offset uint64
	// glibc is the frame as backtrace_symbols prints it.
	glibc string
}

func (f shopFrame) address() uint64 { return f.base + f.offset }

func loadShopRun(t testing.TB) (run shopRun) {
	t.Helper()
	library, err := elf.Open(filepath.Join(sampleBin(), "libcart.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	symbols, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range regexp.MustCompile(`\./(\S+)(\((\w*)\+(\w+)\) \[(\w+)\])`).FindAllStringSubmatch(sampleLog(t, "crash.log"), -1) {
		offset, _ := strconv.ParseUint(m[4], 0, 64)
		address, _ := strconv.ParseUint(m[5], 0, 64)
		object := &run.shop
		if m[3] != "" {
			object = &run.cart
			offset += symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == m[3] })].Value
		}
		*object = shopObject{filepath.ToSlash(filepath.Join(sampleBin(), m[1])), address - offset}
		run.frames = append(run.frames, shopFrame{*object, offset, object.path + m[2]})
	}
	return run
}

// addresses prints each frame's address with a format, and joins them.
func (r shopRun) addresses(format string) string {
	var all strings.Builder
	for _, f := range r.frames {
		fmt.Fprintf(&all, format, f.address())
	}
	return all.String()
}

// memoryMap is the run's code as /proc/PID/maps lists it.
func (r shopRun) memoryMap() (text string) {
	for _, o := range []shopObject{r.shop, r.cart} {
		text += fmt.Sprintf("%x-%x r-xp 00001000 00:00 10011889    %s\n", o.base+0x1000, o.base+0x2000, o.path)
	}
	return text
}

// shopFolded is the run's stack in the folded format, with --short.
const shopFolded = "main;shop::Till::ring_up;shop::Till::apply_discount;cart::checkout;cart::(anonymous namespace)::validate;cart::reject;fatal"

// foldedOf runs btfilt with --format folded --short.
func foldedOf(t testing.TB, log string, args ...string) string {
	t.Helper()
	return btfilt(t, log, append([]string{"--format", "folded", "--short"}, args...)...).stdout
}
