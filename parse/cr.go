package parse

import (
	"bytes"

	"btfilt/parse/internal/scan"
	"btfilt/parse/internal/unwrap"
)

// A crRole is what CR does in a log.
type crRole uint8

const (
	// crUndecided lasts until the first LF, the log's end, or the longest line.
	crUndecided crRole = iota
	crEndsLines
	// crInLines is for a log with LF, where a progress bar that redraws itself counts as one line.
	crInLines
)

// scanCRLines reads the whole lines of a log that has had no LF, once it is sure that CR ends them.
func (p *Parser) scanCRLines(atEnd bool) {
	if p.cr == crInLines {
		return
	}
	end := len(p.text)
	if n := bytes.IndexByte(p.text[p.searched:], '\n'); n >= 0 {
		end = p.searched + n
	}
	if atEnd || end-p.scanned > p.maxLine {
		p.cr = crEndsLines
	}
	if p.cr == crEndsLines {
		p.readCRLines(p.text[p.scanned:end])
	}
	if end < len(p.text) || end-p.scanned > p.maxLine {
		p.cr = crInLines
	}
}

// readCRLines leaves the last line of the unread text, whose CR may be that of a CRLF.
func (p *Parser) readCRLines(unread []byte) {
	if bytes.IndexByte(unread, '\r') >= 0 {
		p.lineBreak = unwrap.CR
	}
	unread = bytes.TrimRight(unread, "\r")
	for {
		line, rest, found := bytes.Cut(unread, []byte("\r"))
		if !found || len(line) > p.maxLine {
			break
		}
		p.scanner.Read(&scan.RawLine{
			Text:    line,
			Offset:  p.start + int64(p.scanned),
			Break:   unwrap.CR,
			Hinted:  p.scanner.HintsIn(line),
			Escaped: bytes.ContainsAny(line, unwrap.Escapes),
			Quoted:  bytes.IndexByte(line, '"') >= 0,
		})
		p.scanned += len(line) + 1
		unread = rest
	}
	p.searched = max(p.searched, p.scanned)
}
