package formats

import (
	"strings"
	"testing"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

func TestNamesWhatItDoesNotRead(t *testing.T) {
	for want, data := range map[string]string{
		"a Java class":               "\xca\xfe\xba\xbe\x00\x00\x00\x41\x00\x1d",
		"dyld's shared cache":        "dyld_v1  arm64e\x00",
		"LLVM bitcode":               "\xde\xc0\x17\x0b\x00\x00\x00\x00",
		"a static or import library": "!<arch>\n",
	} {
		if _, err := Open(container.Bytes("file", []byte(data)), image.Room{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
