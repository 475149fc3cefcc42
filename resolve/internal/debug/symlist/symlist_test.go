package symlist

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustParse(t testing.TB, text string) *List {
	t.Helper()
	l, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// answers maps addresses to their names, joined by " < ", or to "" for none.
type answers map[Address]string

func (want answers) check(t *testing.T, l *List) {
	t.Helper()
	got := answers{}
	for a := range want {
		e, _ := l.Lookup(a)
		got[a] = strings.Join(e.Names, " < ")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func TestParse(t *testing.T) {
	tests := []struct {
		name, text string
		linkTime   bool
		skipped    int
		want       answers
	}{
		{name: "empty", want: answers{0: "", 1: ""}},
		{name: "blank", text: "\n \n", want: answers{0: ""}},
		{
			name:    "Node, with a newline in a name and a cut line",
			text:    "7fe6a8007300 5c JS:^añadir al carro /app.js:2:23\n18c4000 300 RegExp:a\nb+\n7fe6a8007400 0 empty\n7fe6a80075",
			skipped: 2,
			want: answers{0x7fe6a80072ff: "", 0x7fe6a800735b: "JS:^añadir al carro /app.js:2:23", 0x7fe6a800735c: "",
				0x18c4000: "RegExp:a", 0x7fe6a8007400: ""},
		},
		{
			name: "Python, whose size is also a type letter",
			text: "7fe4cf21d000 b py::f:<frozen os>\n7fe4cf21d00b b py::g:x.py\n",
			want: answers{0x7fe4cf21d00a: "py::f:<frozen os>", 0x7fe4cf21d00b: "py::g:x.py", 0x7fe4cf21d016: ""},
		},
		{
			name:    "Python, with a stray line that fits nm",
			text:    "7fe4cf21d000 b py::f\n12 x y\n7fe4cf21d00b b py::g\n",
			skipped: 1,
			want:    answers{0x7fe4cf21d00b: "py::g"},
		},
		{
			name: "Java, with a class of one letter",
			text: "0x00007fce68ec7620 0x0000000000000378 T Shop.price(int, T)\n",
			want: answers{0x7fce68ec7997: "T Shop.price(int, T)", 0x7fce68ec7998: ""},
		},
		{
			name: ".NET",
			text: "00007F4A1C0E0000 B stub<1> Alloc\n00007F4A1C0E0080 1A4 void [shop] Till::Ring()[Tier1]\n",
			want: answers{0x7f4a1c0e000a: "stub<1> Alloc", 0x7f4a1c0e0223: "void [shop] Till::Ring()[Tier1]"},
		},
		{
			name: "perf map near zero",
			text: "0 10 one\n10 10 two\n20 10 three\n",
			want: answers{0xf: "one", 0x1f: "two", 0x2f: "three", 0x30: ""},
		},
		{
			name:    "numbers that overflow",
			text:    "1000 10 ok\nffffffffffffff00 200 wraps\n10000000000000000 1 long\n",
			skipped: 2,
			want:    answers{0x1000: "ok", 0: "", 0xffffffffffffff01: ""},
		},
		{
			name:    "start/end",
			text:    "0x1010 0x1020 second\n0x1000 0x1010 rule:apply discount\n0x3010 0x3000 backwards\n0x2000 0x2000 point\n",
			skipped: 1,
			want: answers{0xfff: "", 0x100f: "rule:apply discount", 0x1010: "second", 0x1020: "second", 0x1021: "",
				0x2000: "point", 0x2001: "", 0x3010: ""},
		},
		{
			name: "nm",
			text: "0000000000004000 D __data_start\n0000000000001100 T main\n                 U puts\n" +
				"0000000000004000 W data_start\n0000000000001000 t f(int) [clone .cold]\n0000000000001080 W g[abi:cxx11]()\n" +
				"0000000000009000 r table\n0000000000004010 b count\n00000000000",
			linkTime: true,
			skipped:  1,
			want: answers{0xfff: "", 0x107f: "f(int) [clone .cold]", 0x1080: "g[abi:cxx11]()", 0x3fff: "main",
				0x4000: "", 0x4010: "", 0x9000: ""},
		},
		{
			name: "nm -S -l",
			text: "004011e6 0000002a T spin\t/src/a.c:3\n004011f0 t label\n00401220 00000010 T next\n" +
				"00402000 00000008 B count\n",
			linkTime: true,
			want:     answers{0x4011f0: "spin", 0x401210: "label", 0x40122f: "next", 0x401230: "", 0x402000: ""},
		},
		{
			name: "kallsyms",
			text: strings.Repeat("0000000000000000 A percpu\n", 3*enoughEvidence) +
				"ffffffff81000000 T _stext\nffffffff81000000 T startup_64\nffffffff81100000 T _einittext\n" +
				"ffffffffc0000000 t cart_init\t[cart]\nffffffffc0008000 t cart_exit  [cart]\n",
			linkTime: true,
			want: answers{0xffffffff810fffff: "startup_64", 0xffffffff90000000: "", 0xffffffffc0007fff: "cart_init",
				0xffffffffc0008fff: "cart_exit", 0xffffffffc0009000: ""},
		},
		{
			name: "pprof",
			text: "--- symbol\nbinary=./shop\n0x000055b9d1cd2190 main<0000000000001188>\n" +
				"0x000055b9d1cd2165 load()<0000000000001149>--reserve(unsigned long)\n0x0000000000000010 0x0000000000000010\n" +
				"0x00005\n---\n--- profile\n\x00\x03\n0x20 binary\n\xff",
			skipped: 1,
			want: answers{0x55b9d1cd2190: "main", 0x55b9d1cd2191: "", 0x55b9d1cd2165: "reserve(unsigned long) < load()",
				0x10: "", 0x20: ""},
		},
	}
	for _, test := range tests {
		for ending, text := range map[string]string{
			"LF":           test.text,
			"BOM and CRLF": byteOrderMark + strings.ReplaceAll(test.text, "\n", "\r\n"),
		} {
			t.Run(test.name+"/"+ending, func(t *testing.T) {
				l := mustParse(t, text)
				test.want.check(t, l)
				if l.Skipped() != test.skipped || l.Runtime() == test.linkTime {
					t.Errorf("Skipped, Runtime = %d, %t; want %d, %t", l.Skipped(), l.Runtime(), test.skipped, !test.linkTime)
				}
			})
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\nadd a line\nof prose\nto some\nmore prose\n":        `line 3 is "of prose"`,
		"\x7fELF\x02" + strings.Repeat("x", 1000):              `line 1 is "\x7fELF\x02` + strings.Repeat("x", 55) + `"...`,
		"5563aaf10000-5563aaf11000 r-xp 00001000 00:00 1 /a\n": `line 1 is "5563aaf10000-`,
		"0000000000000000 T _text\n0000000000000000 t init\n":  "every address is zero",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q) = %v; want an error with %s", text, err, want)
		}
	}
}

func TestPprofNames(t *testing.T) {
	for chain, want := range map[string][]string{
		"a--b--c":                              {"c", "b", "a"},
		"It::operator--":                       {"It::operator--"},
		"f()--It::operator--(int)--g()":        {"g()", "It::operator--(int)", "f()"},
		"operator----g":                        {"g", "operator--"},
		"operator---g":                         {"g", "operator-"},
		"run_operator--g":                      {"g", "run_operator"},
		"It::operator--<0000000000001149>--g":  {"g", "It::operator--"},
		"f<08048400>--fixed<12345678>--g<-1>":  {"g<-1>", "fixed<12345678>", "f"},
		"f--(anonymous namespace)::operator->": {"(anonymous namespace)::operator->", "f"},
	} {
		if diff := cmp.Diff(want, pprofNames(chain)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", chain, diff)
		}
	}
}

func TestGrowingPerfMap(t *testing.T) {
	l := ParsePerfMap("10 100 size above start\njunk\n2000 1")
	answers{0x10f: "size above start", 0x2000: ""}.check(t, l)
	l.Append("2000 10 cut sh")
	answers{0x200f: "cut sh"}.check(t, l)
	l.Append("2000 10 cut short\n")
	answers{0x200f: "cut short"}.check(t, l)
	if l.Skipped() != 1 || !l.Runtime() {
		t.Errorf("Skipped, Runtime = %d, %t; want 1, true", l.Skipped(), l.Runtime())
	}
}

// TestOverlaps compares lists with an array in which each line is painted over
// the ones before it.
func TestOverlaps(t *testing.T) {
	const base, width = 0x10000, 400
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var painted, ends [2 * width]Entry
		var perf, bounds strings.Builder
		check := func(what string, l *List, want [2 * width]Entry) {
			t.Helper()
			for i, w := range want {
				got, ok := l.Lookup(base + Address(i))
				if ok != (w.Names != nil) || ok && (got.Start != w.Start || got.Names[0] != w.Names[0]) {
					t.Fatalf("seed %d, %s: %#x is %v; want %v, in\n%s", seed, what, base+i, got, w, &perf)
				}
			}
		}

		grown := ParsePerfMap("")
		longest := 1 + random.IntN(width/(1+random.IntN(20)))
		for n := range 1 + random.IntN(150) {
			start, size := random.IntN(width), 1+random.IntN(longest)
			entry := Entry{Names: []string{fmt.Sprint("f", n)}, Start: base + Address(start)}
			for i := range size {
				painted[start+i] = entry
			}
			ends[start+size] = entry
			line := fmt.Sprintf("%x %x f%d\n", base+start, size, n)
			perf.WriteString(line)
			fmt.Fprintf(&bounds, "%#x %#x f%d\n", base+start, base+start+size, n)
			grown.Append(line)
			if n%10 == 0 {
				check("growing", grown, painted)
			}
		}
		check("perf map", mustParse(t, perf.String()), painted)
		for i := range painted {
			if painted[i].Names == nil {
				painted[i] = ends[i]
			}
		}
		check("start/end", mustParse(t, bounds.String()), painted)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1000 20 a\n1008 8 b c\n", uint64(0x1010))
	f.Add("0x1000 0x1020 a\r\n0x1020 0x1020 b", uint64(0x1020))
	f.Add("00001000 T a\t[m]\n00001010 00000008 W b\n         U c\n", uint64(0x1004))
	f.Add("--- symbol\n0x10 a<0000000000000001>--operator----b\n---\n", uint64(0x10))
	f.Fuzz(func(t *testing.T, text string, address uint64) {
		grown := ParsePerfMap(text)
		grown.Append(text)
		lists := []*List{grown}
		if l, err := Parse(text); err == nil {
			lists = append(lists, l)
		}
		for _, l := range lists {
			e, ok := l.Lookup(Address(address))
			if ok != (len(e.Names) > 0) || e.Start > Address(address) {
				t.Errorf("Lookup(%#x) = %v, %t", address, e, ok)
			}
			for _, name := range e.Names {
				if name == "" || strings.Contains(name, "\n") || !strings.Contains(text, name) {
					t.Errorf("name %q is not part of a line", name)
				}
			}
		}
	})
}

// shuffled returns n lines, in no order, from a format that takes a start, a
// size and an end.
func shuffled(format string, n int) string {
	var text strings.Builder
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		start := 0x7f0000000000 + 0x100*uint64(i)
		fmt.Fprintf(&text, format, start, 0xc0, start+0xc0)
	}
	return text.String()
}

const perfFormat = "%[1]x %[2]x JS:*handler /srv/app/routes.js:%[3]d\n"

func BenchmarkParseMillion(b *testing.B) {
	for name, format := range map[string]string{
		"perf":     perfFormat,
		"startEnd": "%#[1]x %#[3]x rule:apply discount\n",
		"nm":       "%016[1]x T _ZN4shop4Till7ring_upEi\n",
	} {
		b.Run(name, func(b *testing.B) {
			text := shuffled(format, 1_000_000)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				mustParse(b, text)
			}
		})
	}
}

func BenchmarkAppendToMillion(b *testing.B) {
	l, more := ParsePerfMap(shuffled(perfFormat, 1_000_000)), shuffled(perfFormat, 10)
	for b.Loop() {
		l.Append(more)
	}
}
