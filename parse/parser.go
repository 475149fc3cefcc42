package parse

import (
	"bytes"
	"fmt"
	"slices"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unwrap"
)

const (
	// maxOpen is how much text an unfinished trace can hold back.
	maxOpen = 64 << 20
	// maxLine is the longest raw line that is searched for frames.
	maxLine = 8 << 20
)

// Options adjust a [Parser].
type Options struct {
	// BareAddresses makes lines that hold only hexadecimal numbers count as frames.
	BareAddresses bool
}

// A Parser cuts one log into batches. What it finds does not depend on how the
// input is divided among calls to Feed.
type Parser struct {
	text     []byte // not yet handed out in a batch
	start    int64  // offset of text in the log
	scanned  int    // text[:scanned] is whole lines that were read
	searched int    // text[scanned:searched] has no line terminator
	written  int    // text[:written] was handed out early, as part of an unfinished line
	overlong bool   // the current line is being passed through

	lineBreak unwrap.Break // the log's latest
	reader    unwrap.Reader
	scout     scout
	finder    *finder
}

// NewParser returns a parser for one log.
func NewParser(options Options) *Parser {
	f := newFinder(options)
	// A field of a JSON record that holds one number is no bare address.
	return &Parser{finder: f, scout: scout{hints: &f.hints}, reader: unwrap.Reader{Deliver: f.read, Interesting: logGrammar().hasHint, Classify: f.classify, Ours: isOurs}}
}

// Feed reads more of the log, and returns as much of it as no unfinished trace
// is part of, or nil. It keeps no reference to input.
func (p *Parser) Feed(input []byte) *Batch {
	p.text = append(p.text, input...)
	p.scan()
	if p.scanned > maxOpen {
		return p.cut(p.scanned, len(p.finder.drafts))
	}
	offset, finished := p.finder.lastGap(p.start + int64(p.scanned))
	return p.cut(int(offset-p.start), finished)
}

// Flush returns what has been read so far, or nil, for when input has paused.
// A trace that goes on afterwards is reported in two parts.
func (p *Parser) Flush() *Batch {
	p.finder.closeTable()
	batch := p.cut(p.scanned, len(p.finder.drafts))
	if p.showable() {
		if batch == nil {
			batch = &Batch{Start: p.start + int64(p.written)}
		}
		batch.Text = append(slices.Clip(batch.Text), p.text[p.written:]...)
		p.written = len(p.text)
	}
	return batch
}

// showable reports whether an unfinished line, such as a prompt, can go out:
// it does not look like the start of a frame, or of several lines.
func (p *Parser) showable() bool {
	rest := p.text[p.scanned:]
	return len(p.text) > max(p.scanned, p.written) && !p.finder.hasHint(rest) && bytes.IndexByte(rest, '\\') < 0 &&
		!bytes.Contains(rest, []byte("0x")) && !bytes.Contains(rest, []byte("#0")) && !bytes.HasSuffix(rest, []byte("\r"))
}

// Close ends the log and returns its last batch, or nil.
func (p *Parser) Close() *Batch {
	if rest := p.text[p.scanned:]; len(rest) > 0 && !p.overlong {
		if bytes.IndexByte(rest, '\r') >= 0 && p.finder.line == 0 {
			p.lineBreak = unwrap.CR
		}
		var hinted pattern.Set
		p.finder.hints.Find(rest, 0, &hinted)
		p.readLine(bytes.TrimRight(rest, "\r"), &hinted, true)
	}
	p.scanned = len(p.text)
	return p.Flush()
}

func (p *Parser) scan() {
	// Looking ahead across lines is much quicker than looking into each.
	if n := bytes.LastIndexByte(p.text[p.searched:], '\n'); n >= 0 {
		p.scout.start(p.text[:p.searched+n+1], p.scanned)
	}
	nextEscape := [len(unwrap.Escapes)]int{-1, -1}
	for {
		n := bytes.IndexByte(p.text[p.searched:], '\n')
		end := p.searched + n
		if n < 0 {
			end = len(p.text)
		}
		if end-p.scanned > maxLine && !p.overlong {
			p.overlong = true
			p.finder.notice(fmt.Sprintf("line %d is longer than %d MiB, and was not searched for frames", p.finder.line+1, maxLine>>20))
		}
		if n < 0 {
			if p.searched = end; p.overlong {
				p.scanned = end
			}
			return
		}

		raw := p.text[p.scanned:end]
		for p.lineBreak = unwrap.LF; len(raw) > 0 && raw[len(raw)-1] == '\r'; p.lineBreak = unwrap.CRLF {
			raw = raw[:len(raw)-1]
		}
		if p.overlong {
			raw, p.overlong = nil, false
		}
		for i, at := range nextEscape {
			if at < p.scanned {
				nextEscape[i] = p.nextByte(unwrap.Escapes[i])
			}
		}
		p.readLine(raw, p.scout.rulesFor(end), min(nextEscape[0], nextEscape[1]) < end)
		p.scanned, p.searched = end+1, end+1
	}
}

// nextByte returns where b next is in the unread text, or the text's length.
func (p *Parser) nextByte(b byte) int {
	if n := bytes.IndexByte(p.text[p.scanned:], b); n >= 0 {
		return p.scanned + n
	}
	return len(p.text)
}

func (p *Parser) readLine(raw []byte, hinted *pattern.Set, escaped bool) {
	if p.finder.beginLine(raw, p.start+int64(p.scanned), hinted, escaped) {
		p.reader.Read(raw, p.lineBreak)
	}
}

// cut hands out the first length bytes, which hold the first count traces.
func (p *Parser) cut(length, count int) *Batch {
	from := min(p.written, length)
	batch := p.finder.take(count)
	batch.Text, batch.Start = p.text[from:length:length], p.start+int64(from)
	if from > 0 {
		batch.confineSites()
	}
	if length > 0 {
		// The batch keeps the old buffer.
		p.text = bytes.Clone(p.text[length:])
	}
	p.start += int64(length)
	p.scanned, p.searched, p.written = p.scanned-length, max(0, p.searched-length), p.written-from
	if len(batch.Text)+len(batch.Traces)+len(batch.Maps)+len(batch.Events)+len(batch.Notices) == 0 {
		return nil
	}
	return &batch
}

// confineSites is for a batch whose first line began in the one before.
func (b *Batch) confineSites() {
	confine := func(s *Site) {
		if gone := int32(b.Start - s.Line); s.Line < b.Start {
			s.Line, s.Start, s.End, s.Length = b.Start, max(0, s.Start-gone), max(0, s.End-gone), max(0, s.Length-gone)
		}
	}
	for _, t := range b.Traces {
		if t.Profile != nil {
			confine(&t.Profile.Heading)
		}
		for i := range t.Frames {
			confine(&t.Frames[i].Site)
		}
	}
}
