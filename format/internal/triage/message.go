package triage

import (
	"bytes"
	"strings"
	"unicode"

	"btfilt/internal/logpath"
	"btfilt/parse"
)

// This file is about crashes with no stack, whose titles must tell them apart.

const microsoftsAssertion = "Assertion failed: "

// gistOf returns what is the same in a title each time that its bug strikes, and the file that it names.
func gistOf(t *parse.Trace) string {
	gist := t.Title
	switch {
	case strings.HasPrefix(gist, microsoftsAssertion) && t.Origin.File != "": // as glibc words it
		gist = "Assertion `" + gist[len(microsoftsAssertion):] + "' failed"
	case strings.HasPrefix(gist, "Assertion "): // it quotes source text, while other titles hold values
		gist = asGlibcAssertion(gist)
	case t.Crash == "exception":
		gist = exceptionGist(gist)
	case t.Crash == "panic" || t.Crash == "fatal-error":
		gist = withoutNumbers(panicGist(gist))
	case t.Crash == "assertion":
		gist = withoutNumbers(withoutOperands(gist))
	default:
		gist = withoutNumbers(gist)
	}
	if t.Origin.File == "" {
		return gist
	}
	return gist + " < " + logpath.Base(t.Origin.File)
}

// exceptionGist keeps the type, and the start of the message. It reads libstdc++'s and libc++'s titles:
//
//	terminate called after throwing an instance of 'std::out_of_range': no such item apple
//	terminating due to uncaught exception of type std::out_of_range: no such item apple
func exceptionGist(title string) string {
	_, thrown, found := strings.Cut(title, " an instance of '")
	if !found {
		_, thrown, found = strings.Cut(title, " of type ")
	}
	if !found {
		return withoutNumbers(withoutQuoted(title, `"'`))
	}
	kind, message, _ := strings.Cut(thrown, ": ")
	kind = strings.TrimSuffix(kind, "'")
	if opening := openingOf(message); opening != "" {
		return kind + ": " + opening
	}
	return kind
}

// openingOf returns the first words of a message. The last is too often a value: "unknown apple".
func openingOf(message string) string {
	const maxWords = 2
	isPlain := func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '-' }
	words := strings.Fields(message)
	var kept []string
	for i, word := range words[:min(len(words), maxWords)] {
		word, _, hasColon := strings.Cut(word, ":")
		word = strings.TrimRight(word, ",.!")
		isLast := i > 0 && i == len(words)-1
		isDrive := hasColon && len(word) == 1
		if isLast || isDrive || word == "" || strings.TrimFunc(word, isPlain) != "" {
			break
		}
		kept = append(kept, word)
		if hasColon {
			break
		}
	}
	return strings.Join(kept, " ")
}

func panicGist(title string) string {
	title, _, _ = strings.Cut(title, " [recovered")
	if before, _, found := strings.Cut(title, "value: "); found {
		title = before + "value"
	}
	// Rust's own messages put source text in backquotes: called `Option::unwrap()` on a `None` value
	if hasAnyPrefix(title, "called `", "assertion `") {
		return withoutQuoted(title, `"'`)
	}
	return withoutQuoted(title, "\"'`")
}

// withoutOperands cuts a failed comparison's title after its source text:
//
//	Check failed: name == wanted (apple vs. pear)
//	assertion failed (name == wanted): ("apple" == "pear")
func withoutOperands(title string) string {
	if source, _, found := strings.Cut(title, "): ("); found {
		return source + ")"
	}
	compared, _, found := strings.Cut(title, " vs. ")
	if start := strings.LastIndex(compared, " ("); found && start > 0 {
		return compared[:start]
	}
	return title
}

// withoutQuoted empties each string in one of the quotation marks. One that a title's end cuts short counts too.
func withoutQuoted(text, marks string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		mark := text[i]
		out = append(out, mark)
		if strings.IndexByte(marks, mark) < 0 || mark == '\'' && i > 0 && isWordByte(text[i-1]) { // can't
			continue
		}
		for i++; i < len(text) && text[i] != mark; i++ {
			if text[i] == '\\' {
				i++
			}
		}
		out = append(out, mark)
	}
	return string(out)
}

// withoutNumbers replaces each word that starts with a digit.
func withoutNumbers(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i]-'0' >= 10 || i > 0 && isWordByte(text[i-1]) {
			out = append(out, text[i])
			continue
		}
		out = append(bytes.TrimSuffix(out, []byte("-")), 'N')
		for i+1 < len(text) && isWordByte(text[i+1]) {
			i++
		}
	}
	return string(out)
}

func isWordByte(b byte) bool { return b == '_' || b-'0' < 10 || b|0x20-'a' < 26 }
