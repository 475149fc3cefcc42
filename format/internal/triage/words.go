package triage

import (
	"slices"
	"strings"
	"unicode"
)

const digits = "0123456789"

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func withSlashes(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// A vocabulary is words, with a blank on both sides of each.
type vocabulary string

func (v vocabulary) has(word string) bool {
	return word != "" && strings.Contains(string(v), " "+word+" ")
}

// wordsOf splits a name such as "OnSIGSEGVSignal_2" into words in lower case.
func wordsOf(name string) (words []string) {
	isUpper := func(b byte) bool { return b-'A' < 26 }
	isLower := func(b byte) bool { return b-'a' < 26 }
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			if isUpper(part[i]) && (!isUpper(part[i-1]) || i+1 < len(part) && isLower(part[i+1])) {
				words = append(words, strings.ToLower(part[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(part[start:]))
	}
	return words
}

// unqualified returns a function's name without its class, namespace or package.
func unqualified(name string) string { return name[strings.LastIndexAny(name, ":.")+1:] }
