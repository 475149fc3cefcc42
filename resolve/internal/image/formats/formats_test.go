package formats

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestCheckGoesByTheStartOfAFile(t *testing.T) {
	program := testenv.Read(t, testenv.Path("bin/shop"))
	text := strings.Repeat("Sign in to continue. ", 1000)
	for name, c := range map[string]struct {
		head    string
		refused bool
	}{
		"a program":                {program[:4096], false},
		"a compressed program":     {gzipped(program)[:1024], false},
		"too little to decompress": {gzipped(text)[:12], false},
		"a cabinet":                {"MSCF\x00\x00\x00\x00", false},
		"text":                     {text, true},
		"compressed text":          {gzipped(text), true},
	} {
		if err := Check([]byte(c.head)); (err != nil) != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
