package names

import "strings"

const (
	pltSuffix = "@plt"
	digits    = "0123456789"
)

// splitVersion separates a symbol from a final @plt, @VERSION or @@VERSION.
func splitVersion(name string) (symbol, version string) {
	at := strings.IndexByte(name, '@')
	if at <= 0 || isMicrosofts(name) {
		return name, ""
	}
	symbol, version = name[:at], name[at:]
	// Names from JIT compilers have at signs of their own, as in "f@app.js".
	label := strings.TrimLeft(version, "@")
	if IsMangled(symbol) || version == pltSuffix || strings.HasPrefix(version, "@@") || label != "" && isUpper(label[0]) {
		return symbol, version
	}
	return name, ""
}

// WithoutClone returns the name of the function that a compiler split, copied
// or wrapped to make this one: f for f.constprop.0.cold or "f [clone .cold]".
//
// "main.cold" is taken to be a piece of C's main, not a Go function named cold.
func WithoutClone(name string) string {
	if before, _, ok := strings.Cut(name, " [clone ."); ok {
		return before
	}
	if before, ok := strings.CutSuffix(name, ".abi0"); ok && before != "" {
		return before
	}
	base := name
	for {
		shorter, ok := cutCloneSuffix(base)
		if !ok {
			break
		}
		base = shorter
	}
	// No C name has a dot or a slash, so this is Go's, as in main.Oven.cold.
	if !IsMangled(base) && !strings.Contains(base, "::") && strings.ContainsAny(base, "./") {
		return name
	}
	return base
}

// cutCloneSuffix removes one final .WORD or .WORD.NUMBER that marks a clone.
func cutCloneSuffix(name string) (string, bool) {
	base, word := cutLastDot(name)
	numbered := consistsOf(word, digits)
	if numbered {
		base, word = cutLastDot(base)
	}
	switch word {
	case "cold", "localalias":
		return base, true
	case "constprop", "isra", "part", "lto_priv", "clone", "llvm", "__part", "__uniq", "specialized":
		return base, numbered
	}
	return name, false
}

func cutLastDot(name string) (before, after string) {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot], name[dot+1:]
	}
	return name, ""
}
