package breakpad

import (
	"fmt"
	"strings"
	"testing"

	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

const (
	header = "MODULE Linux x86_64 33221100554477668899AABBCCDDEEFF0 libcart.so\n"
	sample = header + `INFO CODE_ID 00112233445566778899AABBCCDDEEFF01234567
FILE 7 /my src/cart.h
FILE 0 /my src/cart.cc
INLINE_ORIGIN 0 note(int*, int)
FUNC m 1130 20 0 validate(int*, int)
INLINE 0 16 0 0 1134 4 1140 8
INLINE_ORIGIN 12 half(int)
INLINE 1 12 7 12 1144 4
1130 4 15 0
1134 4 11 7
1138 8 0 0
1140 4 12 7
1144 4 3 7
1148 8 17 0
PUBLIC 1000 0 _init
PUBLIC 1020 0 <.plt ELF section in libcart.so>
FUNC 1110 4 0 poke
1110 4 7 0
PUBLIC m 1160 0 _fini
STACK CFI INIT 1110 4 .cfa: $rsp 8 +
`
)

func open(text string) (image.Image, error) { return Open(&mapped.File{Data: []byte(text)}, nil) }

// ask returns what the lines and then the symbols say of an address.
func ask(contents image.Image, a source.Address) (string, error) {
	queries := []source.Query{{Address: a}}
	var err error
	if contents.Lines() != nil {
		err = contents.Lines().Answer(queries)
	}
	_ = symtab.New(contents.SymbolTables(), true).Answer(queries) // it never fails
	var said []string
	for _, at := range queries[0].Chain {
		said = append(said, strings.TrimSuffix(fmt.Sprintf("%s %s:%d", at.Function, at.File, at.Line), " :0"))
	}
	return strings.Join(said, " < "), err
}

func TestAnswers(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		contents, err := open(strings.ReplaceAll(sample, "\n", ending))
		if err != nil {
			t.Fatal(err)
		}
		for a, want := range map[source.Address]string{
			0x0fff: "",
			0x101f: "_init",
			0x1020: "",
			0x1113: "poke /my src/cart.cc:7",
			0x1114: "",
			0x1134: "note(int*, int) /my src/cart.h:11 < validate(int*, int) /my src/cart.cc:16",
			0x1138: "validate(int*, int)",
			0x1147: "half(int) /my src/cart.h:3 < note(int*, int) /my src/cart.h:12 < validate(int*, int) /my src/cart.cc:16",
			0x1148: "validate(int*, int) /my src/cart.cc:17",
			0x1160: "_fini",
			0x3d88: "",
		} {
			if got, err := ask(contents, a); got != want || err != nil {
				t.Errorf("%#x: got %q and %v, want %q", a, got, err, want)
			}
		}
	}
}

func TestDamageCostsOneFunctionItsLines(t *testing.T) {
	for record, want := range map[string]string{
		"1134 4 eleven 7":         "malformed",
		"INLINE 0 16 0 1134 4":    "malformed",
		"INLINE 255 1 0 0 1134 4": "limit of 256",
	} {
		contents, _ := open(strings.Replace(sample, "1134 4 11 7", record, 1))
		got, err := ask(contents, 0x1130)
		if got != "validate(int*, int)" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q and %v", record, got, err)
		}
		if got, err := ask(contents, 0x1110); got != "poke /my src/cart.cc:7" || err != nil {
			t.Errorf("%s: another function got %q and %v", record, got, err)
		}
	}
}

func TestIDs(t *testing.T) {
	const guid = "00112233445566778899aabbccddeeff"
	for _, c := range []struct{ text, own, others string }{
		{sample, guid + "01234567 33221100554477668899aabbccddeeff0", guid + "76543210 0011223344556677"},
		{header, guid + "01234567 " + guid, "ff" + guid[2:]},
		{"MODULE Linux arm64 332211005544776600000000000000000 libcart.so\n", "0011223344556677", guid},
		{"MODULE mac arm64 " + guid + "0 shop\n", guid + " " + guid + "0", guid + "1"},
		{"MODULE windows x86 " + guid + "1A cart.pdb\r\nINFO CODE_ID 6553F1004000 cart.dll\r\n", guid + "1a 6553f100 6553f1004000", guid + "1b 6553f1005000"},
	} {
		contents, err := open(c.text)
		if err != nil {
			t.Fatal(err)
		}
		for ids, want := range map[string]bool{c.own: true, c.others: false} {
			for id := range strings.FieldsSeq(ids) {
				if contents.HasID(id) != want {
					t.Errorf("%.60q: HasID(%s) is not %v", c.text, id, want)
				}
			}
		}
	}
	if _, err := open("MODULE cart;\n"); err == nil {
		t.Error("opened a file with no ID")
	}
}

func FuzzSymbolFile(f *testing.F) {
	f.Add(sample, uint64(0x1147))
	f.Fuzz(func(t *testing.T, text string, a uint64) {
		contents, err := open(text)
		if err != nil {
			return
		}
		said, _ := ask(contents, contents.Describe().Segments[0].Start+source.Address(a))
		if strings.Contains(said, "\n") {
			t.Errorf("a name runs past its line: %q", said)
		}
	})
}
