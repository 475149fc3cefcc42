package parse

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/scan"
	"btfilt/parse/internal/unwrap"
)

// Options adjust a [Parser].
type Options struct {
	// BareAddresses makes lines that hold only hexadecimal numbers count as frames,
	// and any line with an address a row of a [Candidate]. Without it, such a line
	// must name an object or follow a heading.
	BareAddresses bool
	// Memory is how many bytes the whole program may use, or zero for any amount.
	// With little, long traces are reported in shorter parts.
	Memory uint64
}

// share returns a part of the memory, between two sizes.
func (o Options) share(part, least, most uint64) uint64 {
	return min(max(least, cmp.Or(o.Memory, math.MaxUint64)/part), most)
}

// limits bound what a parser holds.
type limits struct {
	// An unfinished trace can hold back so much text, in so many lines.
	maxOpen, maxOpenLines int
	// maxLine is the longest raw line that is searched for frames.
	maxLine int
}

func limitsFor(o Options) limits {
	// A line that is a frame takes about a third of this on its way out.
	const perLine = 8 << 10
	return limits{
		maxOpen:      int(o.share(32, 1<<20, 64<<20)),
		maxOpenLines: int(o.share(perLine, 1000, math.MaxInt32)),
		maxLine:      int(o.share(32<<20, 1, 8) << 20),
	}
}

// A Parser cuts one log into batches. What it finds does not depend on how the
// input is divided among calls to Feed.
type Parser struct {
	limits
	linesAtCut int // how many had been read when text was last handed out

	text     []byte // not yet handed out in a batch
	start    int64  // offset of text in the log
	scanned  int    // text[:scanned] is whole lines that were read
	searched int    // text[scanned:searched] has no line terminator
	written  int    // text[:written] was handed out early, as part of an unfinished line
	overlong bool   // the current line is being passed through

	above     []byte // the last line that was handed out
	unflushed bool   // a trace was handed out since the last Flush
	cr        crRole

	lineBreak unwrap.Break // the log's latest
	scanner   *scan.Scanner
}

// NewParser returns a parser for one log.
func NewParser(options Options) *Parser {
	if options.BareAddresses {
		return &Parser{limits: limitsFor(options), scanner: scan.New(dialect.WithBareAddresses())}
	}
	return &Parser{limits: limitsFor(options), scanner: scan.New(dialect.ForLogs())}
}

// Feed reads more of the log, and returns as much of it as no unfinished trace
// is part of, or nil. It keeps no reference to input.
func (p *Parser) Feed(input []byte) *Batch {
	heldLines := p.scanner.Lines() - p.linesAtCut
	p.text = append(p.text, input...)
	p.scanCRLines(false)
	p.scanLines()
	if p.scanned > p.maxOpen || heldLines > p.maxOpenLines {
		return p.cutAll()
	}
	if p.scanner.Holds() {
		return nil
	}
	offset, finished := p.scanner.Assembler.LastGap(p.start + int64(p.scanned))
	return p.cut(int(offset-p.start), finished)
}

// Close ends the log and returns its last batch, or nil.
func (p *Parser) Close() *Batch {
	p.scanCRLines(true)
	if rest := p.text[p.scanned:]; len(rest) > 0 && !p.overlong {
		p.scanner.Read(&scan.RawLine{
			Text:    bytes.TrimRight(rest, "\r"),
			Offset:  p.start + int64(p.scanned),
			Break:   p.lineBreak,
			Hinted:  p.scanner.HintsIn(rest),
			Escaped: true,
		})
		p.scanner.Assembler.EndInsideLine()
	}
	p.scanned = len(p.text)
	p.scanner.Close(p.start + int64(p.scanned))
	p.scanner.Assembler.End()
	return p.Flush()
}

// Err reports, after Close, a profile that the log holds only the start of. Its
// entries are in the batches all the same. The error is worded to follow a file's name.
func (p *Parser) Err() error { return p.scanner.Assembler.Err() }

// scanLines reads the lines that have become whole.
func (p *Parser) scanLines() {
	// Looking ahead across lines is much quicker than looking into each.
	if n := bytes.LastIndexByte(p.text[p.searched:], '\n'); n >= 0 {
		p.scanner.LookAhead(p.text[:p.searched+n+1], p.scanned)
	}
	nextEscape := [len(unwrap.Escapes)]int{-1, -1}
	nextQuote := -1
	var line scan.RawLine
	for {
		n := bytes.IndexByte(p.text[p.searched:], '\n')
		if n < 0 {
			break
		}
		end := p.searched + n
		for i, at := range nextEscape {
			if at < p.scanned {
				nextEscape[i] = p.nextByte(unwrap.Escapes[i])
			}
		}
		firstEscape := min(nextEscape[0], nextEscape[1])
		if p.scanner.IsIdle() && p.passLines(end, firstEscape) {
			continue
		}
		line.Text = p.lineUpTo(end)
		line.Offset = p.start + int64(p.scanned)
		line.Break = p.lineBreak
		line.Hinted = p.scanner.HintsAt(end)
		line.Escaped = firstEscape < end
		if nextQuote < p.scanned {
			nextQuote = p.nextByte('"')
		}
		line.Quoted = nextQuote < end
		p.scanner.Read(&line)
		p.scanned, p.searched = end+1, end+1
	}
	p.searched = len(p.text)
	if p.overlong || p.searched-p.scanned > p.maxLine {
		p.markOverlong()
		p.scanned = p.searched
	}
}

// passLines passes over all the lines before the next hint or escape at once, and
// reports whether there were any. The first of them would end at an offset.
func (p *Parser) passLines(firstEnd, firstEscape int) bool {
	limit := min(p.scanner.UnhintedUpTo(p.scanned), firstEscape, p.scanned+p.maxLine)
	if limit <= firstEnd || p.overlong {
		return false
	}
	end := firstEnd + bytes.LastIndexByte(p.text[firstEnd:limit], '\n')
	p.scanner.Pass(p.text[p.scanned : end+1])
	p.lineUpTo(end) // for its line break
	p.scanned, p.searched = end+1, end+1
	return true
}

// lineUpTo returns the text of the line whose newline is at end, and notes how it was ended.
func (p *Parser) lineUpTo(end int) []byte {
	raw := p.text[p.scanned:end]
	p.lineBreak = unwrap.LF
	for len(raw) > 0 && raw[len(raw)-1] == '\r' {
		raw = raw[:len(raw)-1]
		p.lineBreak = unwrap.CRLF
	}
	if p.overlong || end-p.scanned > p.maxLine {
		p.markOverlong()
		p.overlong = false
		return nil
	}
	return raw
}

func (p *Parser) markOverlong() {
	if !p.overlong {
		p.scanner.Assembler.Notice(fmt.Sprintf("line %d is longer than %d MiB, and was not searched for frames", p.scanner.Lines()+1, p.maxLine>>20))
	}
	p.overlong = true
}

// nextByte returns where b next is in the unread text, or the text's length.
func (p *Parser) nextByte(b byte) int {
	if n := bytes.IndexByte(p.text[p.scanned:], b); n >= 0 {
		return p.scanned + n
	}
	return len(p.text)
}

// cutAll hands out all whole lines, whether or not their traces are finished.
func (p *Parser) cutAll() *Batch {
	p.scanner.Release()
	return p.cut(p.scanned, p.scanner.Assembler.Traces())
}

// cut hands out the first length bytes, which hold the first count traces.
func (p *Parser) cut(length, count int) *Batch {
	from := min(p.written, length)
	found := p.scanner.Batch(count)
	batch := exportBatch(&found)
	batch.Text = p.text[from:length:length]
	batch.Start = p.start + int64(from)
	if from > 0 {
		confineSites(&batch)
	}
	p.unflushed = p.unflushed || count > 0
	if length > 0 {
		p.above = bytes.Clone(p.lineAbove())
		p.linesAtCut = p.scanner.Lines()
		// The batch keeps the old buffer.
		p.text = bytes.Clone(p.text[length:])
	}
	p.start += int64(length)
	p.scanned -= length
	p.searched = max(0, p.searched-length)
	p.written -= from
	if len(batch.Text)+len(batch.Traces)+len(batch.Candidates)+len(batch.Maps)+len(batch.Events)+len(batch.Tests)+len(batch.Notices) == 0 {
		return nil
	}
	return &batch
}

// confineSites is for a batch whose first line began in the one before.
func confineSites(b *Batch) {
	for _, t := range b.Traces {
		if t.Profile != nil {
			confine(&t.Profile.Heading, b.Start)
		}
		for i := range t.Frames {
			confine(&t.Frames[i].Site, b.Start)
		}
	}
	for _, c := range b.Candidates {
		for _, clues := range c.Readings {
			for i := range clues {
				confine(&clues[i].Frame.Site, b.Start)
			}
		}
	}
}

func confine(s *Site, start int64) {
	if s.Line >= start {
		return
	}
	gone := int32(start - s.Line)
	s.Line = start
	s.Start = max(0, s.Start-gone)
	s.End = max(0, s.End-gone)
	s.Length = max(0, s.Length-gone)
}
