package parse

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/speaker"
)

// Flush returns what has been read so far, or nil, for when input has paused.
// A trace that goes on afterwards is reported in two parts.
func (p *Parser) Flush() *Batch {
	if p.scanner.Assembler.MayBeAnnotated() && bytes.Contains(p.text[p.scanned:], []byte("    "+Mark)) {
		return nil // or the frame above would be answered again
	}
	p.scanner.Assembler.CloseMap()
	batch := p.cutAll()
	p.unflushed = false
	if p.showable() {
		if batch == nil {
			batch = &Batch{Start: p.start + int64(p.written)}
		}
		batch.Text = append(slices.Clip(batch.Text), p.text[p.written:]...)
		p.written = len(p.text)
	}
	return batch
}

// MidReport reports whether the input has stopped inside a line that may go on
// with a report. The writer has more to say then, so [Parser.Flush] had better wait.
func (p *Parser) MidReport() bool {
	if p.scanner.Holds() {
		return true // a tag or a line in parts goes on in the next raw line
	}
	return len(p.text) > p.scanned && (p.unflushed || p.scanner.Assembler.Traces() > 0) && !p.atPrompt()
}

// showable reports whether an unfinished line, such as a prompt, can go out:
// it does not look like the start of a frame, or of several lines.
func (p *Parser) showable() bool {
	rest := p.text[p.scanned:]
	return len(p.text) > max(p.scanned, p.written) && !p.scanner.HasHint(rest) && !p.scanner.InXML() &&
		!mayNeedChanges(rest) && !endsInsideColor(rest)
}

func endsInsideColor(line []byte) bool {
	at := bytes.LastIndexByte(line, '\x1b')
	return at >= 0 && len(bytes.TrimLeft(line[at+1:], "[;0123456789")) == 0
}

// mayNeedChanges is for the start of a line: an address, a frame's number, markup, JSON,
// an escape, or a string of logfmt that lines may be folded into.
func mayNeedChanges(line []byte) bool {
	for i, b := range line {
		if b == '#' && (i+1 == len(line) || isDigit(line[i+1])) {
			return true
		}
	}
	return bytes.ContainsAny(line, `\{<`) || bytes.Contains(line, []byte("0x")) || bytes.HasSuffix(line, []byte("\r")) ||
		bytes.Contains(line, []byte(`="`)) || bytes.HasPrefix(bytes.TrimLeft(line, " \t["), []byte(`"`))
}

// atPrompt recognises "Password: ", "(gdb) " and "Working...". A prefix such as
// "shop[812]: " ends alike, but the line above has it too.
func (p *Parser) atPrompt() bool {
	rest := p.text[p.scanned:]
	words, hasBlank := bytes.CutSuffix(rest, []byte(" "))
	endsAsPrompt := hasBlank && endsInAny(words, ":?>$#%)].") || endsInAny(words, ":?") || bytes.HasSuffix(words, []byte("..."))
	isIndented := rest[0] == ' ' || rest[0] == '\t'
	return endsAsPrompt && !isIndented && p.showable() && !speaker.BeginsAlike(p.lineAbove(), rest)
}

func endsInAny(text []byte, last string) bool {
	return len(text) > 0 && bytes.ContainsAny(text[len(text)-1:], last)
}

// lineAbove returns the last whole line, or the end of it if it is long.
func (p *Parser) lineAbove() []byte {
	const longest = 4 << 10
	if p.scanned == 0 {
		return p.above
	}
	lines := p.text[max(0, p.scanned-longest) : p.scanned-1]
	return lines[bytes.LastIndexByte(lines, '\n')+1:]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
