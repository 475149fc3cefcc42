package formats

import "bytes"

// unreadKind names a file that can be taken for an object, but that no format reads.
// For any other it returns "".
func unreadKind(data []byte) string {
	for _, kind := range [...]struct{ magic, name string }{
		{"\xca\xfe\xba\xbe", "a Java class"}, // a fat file was taken apart before
		{"dyld_v1", "dyld's shared cache"},
		{"BC\xc0\xde", "LLVM bitcode"},
		{"\xde\xc0\x17\x0b", "LLVM bitcode"},
		{"--- !tapi-tbd", "a text stub of a library"},
	} {
		if bytes.HasPrefix(data, []byte(kind.magic)) {
			return kind.name
		}
	}
	return ""
}
