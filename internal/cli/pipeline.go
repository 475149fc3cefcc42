package cli

import (
	"fmt"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
)

// A pipeline resolves and writes one log.
type pipeline struct {
	*filter
	name   string // in messages
	path   string // in the output
	silent bool   // it is a file, and the output does not echo it

	// The log's first lines can decide its format, so until then they wait here.
	opening     []*parse.Batch
	openingText []byte // theirs, joined, since a pause can part a line
	log         *resolve.Log
	writer      format.Writer
}

// consume takes what a [feeder] delivers.
func (p *pipeline) consume(parsed <-chan delivery) error {
	defer p.close()
	for d := range parsed {
		var err error
		if d.paused {
			err = p.pause()
		} else {
			err = p.add(d.batch)
		}
		if err != nil {
			return err
		}
	}
	return p.end()
}

func (p *pipeline) close() {
	if p.log != nil {
		p.log.Close()
	}
}

// end writes all that is still held.
func (p *pipeline) end() error {
	if p.log == nil {
		if err := p.begin(p.config.format); err != nil {
			return err
		}
	}
	p.log.End()
	return p.drain()
}

// pause writes what is pending, and says what has gone unresolved so far.
func (p *pipeline) pause() error {
	if p.log == nil {
		return nil
	}
	p.log.Pause()
	err := p.drain()
	p.resolver.Complain()
	return err
}

func (p *pipeline) add(batch *parse.Batch) error {
	const maxOpening = 64 << 10
	for _, notice := range batch.Notices {
		p.console.notice(fmt.Sprintf("%s: %s", p.name, notice))
	}
	if p.log != nil {
		if err := p.log.Add(batch); err != nil {
			return err
		}
		return p.drain()
	}
	p.opening = append(p.opening, batch)
	if p.config.formatGiven {
		return p.begin(p.config.format)
	}
	p.openingText = append(p.openingText, batch.Text...)
	suiting, sure := format.Suiting(&parse.Batch{Text: p.openingText, Traces: batch.Traces})
	if sure || batch.Start > maxOpening {
		return p.begin(suiting)
	}
	return nil
}

// begin settles the log's format.
func (p *pipeline) begin(f format.Format) error {
	writer, err := p.output.writer(f)
	if err != nil {
		return err
	}
	p.writer = writer
	p.writer.Begin(p.path)
	p.failOn.begin()
	p.log = p.resolver.NewLog(p.config.style(f))
	for _, batch := range p.opening {
		if err := p.log.Add(batch); err != nil {
			return err
		}
	}
	p.opening = nil
	p.openingText = nil
	return p.drain()
}

// showProgress follows the work on objects. Reading is worth showing only if
// nothing else appears meanwhile, and the wait is not for a writer.
func (p *pipeline) showProgress() {
	if p.silent {
		p.console.busy("reading " + p.name)
	} else {
		p.console.idle()
	}
}

// drain writes every batch that is ready.
func (p *pipeline) drain() error {
	defer p.showProgress()
	for {
		batch, err := p.log.Next()
		if batch == nil {
			return err
		}
		p.failOn.add(batch)
		if err := p.writer.Write(batch); err != nil {
			return err
		}
	}
}
