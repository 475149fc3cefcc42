package dialect

import (
	"bytes"

	"btfilt/parse/internal/pattern"
)

// This file finds the frames that are not quite as their producer printed them.

// recogniseQuoted looks in the values of logfmt, as in: msg="#1 0x4011 in f ()" pod=a
func (r *Reader) recogniseQuoted(m *match, candidates pattern.Set) bool {
	text := m.line.Text
	if !m.line.Quoted {
		return false
	}
	for at := 0; ; {
		before, rest, quoted := bytes.Cut(text[at:], []byte(`="`))
		value, _, closed := bytes.Cut(rest, []byte(`"`))
		if !quoted || !closed {
			return false
		}
		at += len(before) + len(`="`)
		if mayHoldAddress(value) && r.recogniseFrame(m, candidates, value) {
			m.shift += at
			return true
		}
		at += len(value) + len(`"`)
	}
}

// recogniseAltered allows for tabs in place of blanks, and for text after the frame.
func (r *Reader) recogniseAltered(m *match, candidates pattern.Set) bool {
	text := m.line.Text
	if !mayHoldAddress(text) {
		return false
	}
	if bytes.IndexByte(text, '\t') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\t"), []byte(" "))
		if r.recogniseFrame(m, candidates, text) {
			return true
		}
	}
	const maxCuts = 12
	for range maxCuts {
		text = bytes.TrimRight(text[:max(0, bytes.LastIndexAny(text, ` ,;"'`))], " ")
		if !mayHoldAddress(text) {
			return false
		}
		if endsAsFrame(text) && r.recogniseFrame(m, candidates, text) {
			if m.hasAny(fIndex, fELF, fBase) || m.has(fAddress) && m.has(fSymbolOffset) {
				return true
			}
			// Text after one number is usual: "[0x7f41e4ab1000] thread started".
			m.forget()
		}
	}
	return false
}

func mayHoldAddress(text []byte) bool {
	return bytes.Contains(text, []byte("0x")) || bytes.Contains(text, []byte("000"))
}

// endsAsFrame keeps the first columns of a table from being taken for a frame.
func endsAsFrame(text []byte) bool {
	last := text[len(text)-1]
	return last == ')' || last == ']' || bytes.IndexByte(text, '#') >= 0
}

// recogniseFrame tries only the rules that have a hint, and read a number.
func (r *Reader) recogniseFrame(m *match, candidates pattern.Set, text []byte) bool {
	for i := range candidates.All() {
		rule := &r.grammar.rules[i]
		if rule.hint != "" && rule.readsNumber && r.try(m, rule, text) {
			return true
		}
	}
	return false
}
