// Package names turns the linker's names for C++ and Rust functions and types
// into readable ones. It keeps no state, so it is safe for concurrent use.
package names

import (
	"strings"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"

	"btfilt/resolve/internal/itanium"
)

// Style is a way to spell a name.
type Style int

const (
	// Mangled leaves the name as it is.
	Mangled Style = iota
	// Readable is the full signature, with abbreviations such as std::ostream.
	Readable
	// Verbose spells those abbreviations out, as c++filt does.
	Verbose
	// Short is the qualified name alone: no return type, parameters, template
	// arguments, ABI tags, clone suffix or symbol version. It is the same for
	// a mangled name and for its demangled text.
	Short
	// LLVM is the full signature, as LLVM's tools spell it.
	LLVM
)

const (
	// maxMangled bounds the input, since deep nesting takes quadratic time.
	maxMangled = 16 << 10
	// maxLength bounds the output, which back references can make exponential.
	maxLength      = 1 << maxLengthPower
	maxLengthPower = 16
	ellipsis       = "..."
)

// Function spells a symbol's name in the given style. A name that cannot be
// demangled stays as it is. In every style but Mangled, a result of 64 KiB or
// more is cut and ends in "...".
func Function(name string, style Style) string {
	if style == Mangled {
		return name
	}
	symbol, version := splitVersion(name)
	text, ok := decode(symbol, style)
	if !ok && isMicrosofts(symbol) {
		return cut(symbol)
	}
	if !ok {
		text = symbol
	}
	if style == Short {
		text = shorten(respellMicrosofts(WithoutClone(cut(text))))
		if version != pltSuffix {
			version = ""
		}
	}
	return cut(text + version)
}

// Type spells the result of typeid(T).name() in the given style. Use it only
// where a type is expected: "i" is int, but also a valid function name.
func Type(typeid string, style Style) string {
	if style == Mangled {
		return typeid
	}
	// GCC puts a star before types that are local to a file.
	symbol := "_ZTS" + strings.TrimPrefix(typeid, "*")
	text, ok := decode(symbol, style)
	if ok && style == Short {
		// A short form ignores trailing text, so it cannot validate a name.
		_, ok = decode(symbol, Readable)
	}
	if !ok {
		return cut(typeid)
	}
	return strings.TrimPrefix(cut(text), "typeinfo name for ")
}

// IsMangled reports whether name begins as C++ and Rust symbols do. It does
// not check the rest.
func IsMangled(name string) bool {
	name = trimDarwinPrefix(name)
	if len(name) < 3 {
		return false
	}
	switch name[:2] {
	case "_Z":
		return isDigit(name[2]) || isLower(name[2]) || strings.IndexByte("DGLNSTUWZ", name[2]) >= 0
	case "_R":
		// Every path leads to a crate, and so to a length.
		return strings.IndexByte("CIMNXY", name[2]) >= 0 && strings.ContainsAny(name, "0123456789")
	}
	return isMicrosofts(name) || strings.HasPrefix(name, "___Z") // a clang block
}

// decode demangles a symbol that has no version.
func decode(symbol string, style Style) (string, bool) {
	if isMicrosofts(symbol) {
		return decodeMicrosofts(symbol, style)
	}
	if !strings.HasPrefix(symbol, "_") || len(symbol) > maxMangled {
		return "", false
	}
	defer ignorePanic()
	symbol = trimDarwinPrefix(symbol)
	if strings.HasPrefix(symbol, "_R") {
		return decodeRustByLibrary(symbol, style)
	}
	if text, ok := decodeLegacyRust(symbol, style); ok {
		return text, true
	}
	text, ok := decodeCXX(symbol, style)
	if style == LLVM { // which puts no blank before an operator's template arguments
		text = strings.ReplaceAll(strings.ReplaceAll(text, "operator<< <", "operator<<<"), "operator< <", "operator<<")
	}
	return text, ok
}

func decodeCXX(symbol string, style Style) (text string, ok bool) {
	switch style {
	case Readable:
		text, ok = itanium.Demangle(symbol, itanium.GNU)
	case LLVM:
		text, ok = itanium.Demangle(symbol, itanium.LLVM)
	default:
	}
	if ok {
		return text, true
	}
	return decodeCXXByLibrary(symbol, style)
}

func (s Style) options() []demangle.Option {
	limit := demangle.MaxLength(maxLengthPower)
	switch s {
	case Verbose:
		return []demangle.Option{limit, demangle.Verbose}
	case LLVM:
		return []demangle.Option{limit, demangle.LLVMStyle}
	case Short:
		return []demangle.Option{limit, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.NoABITags}
	default:
		return []demangle.Option{limit}
	}
}

// trimDarwinPrefix drops the extra underscore of Mach-O symbols.
func trimDarwinPrefix(name string) string {
	if strings.HasPrefix(name, "__Z") || strings.HasPrefix(name, "__R") {
		return name[1:]
	}
	return name
}

// cut bounds text at maxLength, between characters.
func cut(text string) string {
	if len(text) < maxLength {
		return text
	}
	end := maxLength - len(ellipsis)
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return text[:end] + ellipsis
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// isWordByte reports whether c can be part of an identifier.
func isWordByte(c byte) bool {
	return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}

// consistsOf reports whether s is not empty and has only bytes from set.
func consistsOf(s, set string) bool { return s != "" && strings.Trim(s, set) == "" }
