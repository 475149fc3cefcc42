package unlisted

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse/internal/model"
)

func spell(clue model.Clue) string {
	f := clue.Frame
	var words []string
	add := func(present bool, format string, value ...any) {
		if present {
			words = append(words, fmt.Sprintf(format, value...))
		}
	}
	add(f.HasAddress, "@%x", f.Address)
	add(f.Kind == model.ELFAddress, "+%x", f.Offset)
	add(f.Object != "", "in %s", f.Object)
	add(f.Symbol != "", "%s", f.Symbol)
	add(f.HasSymbolOffset, "+%d", f.SymbolOffset)
	for _, at := range f.Locations {
		add(true, "at %s:%d", at.File, at.Line)
	}
	return strings.Join(words, " ")
}

// firstReading takes each line for a frame, or a single line for a list.
func firstReading(text string) (spelled []string, stack Stack) {
	var r Reader
	var rows []Row
	for line := range strings.SplitSeq(text, "\n") {
		if row := r.Read([]byte(line)); row.Count > 0 {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, stack
	}
	stack = r.StackOf(rows, len(rows) == 1)
	for i := 0; len(stack.Readings) > 0 && i < len(stack.Readings[0]); i++ {
		spelled = append(spelled, spell(stack.Readings[0][i]))
	}
	return spelled, stack
}

func TestPartsOfARow(t *testing.T) {
	for row, want := range map[string]string{
		"0x4011ba":                                              "@4011ba",
		"0x4011bap":                                             "@4011ba",
		"00007F41E4AB114A":                                      "@7f41e4ab114a",
		"94355206250906":                                        "@55d0c88d219a",
		"/srv/libstdc++.so.6+0x114a":                            "+114a in /srv/libstdc++.so.6",
		"libcart.so + 114a":                                     "+114a in libcart.so",
		"libcart.so:114a":                                       "@114a in libcart.so",
		"0x7f41e4ab114a libcart.so 0x114a":                      "@7f41e4ab114a +114a in libcart.so",
		"0x114a <0x7f41e4ab114a>":                               "@7f41e4ab114a +114a",
		"0x7f41e4ab0000+0x114a":                                 "@7f41e4ab114a +114a",
		"add+0x1a/0x40 0x4011ba":                                "@4011ba add +26",
		"0x4011ba <cart::add(int)+26>":                          "@4011ba cart::add(int) +26",
		"0x4011ba memcpy@@GLIBC_2.14+0x1a":                      "@4011ba memcpy +26",
		"./shop(add+0x1a) <0x4011ba>":                           "@4011ba in ./shop add +26",
		"0x4011ba in add (cart=0x7f41e4ab1230, n=3)":            "@4011ba add",
		"0x4011ba std::map<int, long>::at(int const&) const":    "@4011ba std::map<int, long>::at(int const&) const",
		"0x4011ba (anonymous namespace)::Till::operator()(int)": "@4011ba (anonymous namespace)::Till::operator()(int)",
		"0x4011ba add at src/cart.cc:17":                        "@4011ba add at src/cart.cc:17",
		"sp=0x7f41e3ffe9c8 pc=0x4011ba tid=812345":              "@4011ba",
		"0x7ffd1c0de440 0x4011ba":                               "@4011ba",
		"2026-03-04 05:06:07.123456 1772600767 0x4011ba":        "@4011ba",
		`{"module":"shop","func":"add","offset":4538}`:          "+11ba in shop add",
	} {
		got, _ := firstReading(row + "\n0x5022c3")
		if len(got) != 2 || got[0] != want {
			t.Errorf("%q is read as %q, want %q", row, got, want)
		}
	}
}

func TestLists(t *testing.T) {
	for list, want := range map[string]string{
		"trail=(0x4011ba,0x401281,0x4012c3) retries=2":   "@4011ba; @401281; @4012c3",
		"a.so+0x11ba -> b.so+0x1281 -> main+0x1a":        "+11ba in a.so; +1281 in b.so; main +26",
		"0x7f00000011ba in a.so, 0x7f0000101281 in b.so": "@7f00000011ba in a.so; @7f0000101281 in b.so",
		"0x4011ba:0x3ffb1f48 0x401281:0x3ffb1f68":        "@4011ba; @401281",
	} {
		got, _ := firstReading(list)
		if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" {
			t.Errorf("%q (-want +got):\n%s", list, diff)
		}
	}
}

func TestWhatHoldsNoFrames(t *testing.T) {
	for _, text := range []string{
		"    11b5:\te8 96 fe ff ff       \tcall   1050 <backtrace@plt>\n    11c7:\te8 84 fe ff ff       \tcall   1050 <backtrace@plt>",
		"0x7ffd1c0de440:\t0x000055d0c1a0121a\t0x000055d0c1a012bb",
		"  0x000005c0 6d706c61 696e0066 6174616c 005f5343",
		"rax 0x4011ba rbx 0x401281 rcx 0x4012c3",
		"freed 0x55d0c1a012a0 0x55d0c1a012d0 0x55d0c1a01330",
		"commit 7ac376b5081faa84c0ffee0123456789abcdef01 of 9f3c2b1a7ac376b5",
		"550e8400-e29b-41d4-a716-446655440000 at 10.0.0.7 on 2026-03-04",
		"00400000-00401000 and 00401000-00402000",
		"0x4011ba\n0x4011ba\n0x4011ba",
	} {
		if got, _ := firstReading(text); got != nil {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestShapeOfARun(t *testing.T) {
	for text, want := range map[string]Stack{
		"#0 0x4011ba\n#1 0x401281":                                 {Regular: true, Numbered: true},
		"2: 0x4011ba\n1: 0x401281":                                 {Regular: true, Numbered: true, Descending: true},
		"by 0x4011ba add\nby 0x401281 ring\nby 0x4012c3 main":      {Regular: true},
		"Fault address: 0x4011ba\nBase: 0x401281\nLimit: 0x4012c3": {},
	} {
		_, got := firstReading(text)
		got.Readings = nil
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add("#1 0x7f41e4ab114a cart::add<int>(int) const+0x1a in /srv/libcart.so\n#2 4011ba main at a.c:3")
	f.Add("a.so@11ba <- 0x400000+0x1281, pc=0x4011ba:0x3ffb1f48 operator<<(")
	f.Fuzz(func(t *testing.T, text string) {
		_, stack := firstReading(text)
		for _, clues := range stack.Readings {
			for _, clue := range clues {
				if f := clue.Frame; !strings.Contains(text, f.Object) || !strings.Contains(text, f.Symbol) {
					t.Errorf("%+v has a name that is not in %q", f, text)
				}
			}
		}
	})
}

// The search eight bytes at a time must not depend on where in a word a number starts.
func FuzzNextBareAddress(f *testing.F) {
	f.Add("caller 3 is 55d0c1a0121a")
	f.Add("00\xc6\xc6\xc6\xc6\xc6\xc67ac3")
	f.Add("request 9f3c2b1a7ac376b5 00000000004011ba.")
	word := regexp.MustCompile(`[\w$.-]+`)
	address := regexp.MustCompile(`^[0-9a-fA-F]{8,16}(?:\.|$)`)
	f.Fuzz(func(t *testing.T, text string) {
		want := false
		for _, found := range word.FindAllString(text, -1) {
			_, ok := bareAddress([]byte(strings.TrimSuffix(address.FindString(found), ".")))
			want = want || ok
		}
		for indent := range 8 {
			if got := NextBareAddress([]byte(strings.Repeat(" ", indent)+text), 0) >= 0; got != want {
				t.Errorf("after %d blanks, an address in %q: %v, want %v", indent, text, got, want)
			}
		}
	})
}
