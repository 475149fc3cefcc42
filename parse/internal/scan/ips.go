package scan

import (
	"bytes"
	"strings"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/ips"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// An ipsReport is one that is being read. Its lines go to no rule, and are held
// back until it ends. To the lines around it, it is as long as one.
type ipsReport struct {
	ips.Reader
	first  dialect.Line // without its text
	quoted uint8        // the number of JSON strings that its lines lie within
	// prefix starts each of them, and is none that package speaker knows.
	prefix []byte
}

func (s *Scanner) mayClaim() bool { return s.ips != nil || s.rawHints.Has(s.grammar.IPSRule) }

// claim reports whether a line is part of an .ips report, and so is not to be taken apart.
func (s *Scanner) claim(l *unwrap.Line) bool {
	if s.ips != nil && l.Quoted != s.ips.quoted || s.ips == nil && !ips.Starts(l.Text) {
		return false
	}
	source := s.unwrapper.Source
	line := dialect.Line{Printed: l, Offset: source.Offset, Number: source.Number}
	s.takeOffPrefixes(&line)
	s.attribute(&line)
	if s.ips != nil && !s.ips.goesOnIn(&line) {
		s.endIPS()
	}
	if s.ips == nil && !s.startIPS(&line) {
		return false
	}
	skipped := len(s.ips.prefix)
	s.ips.Read(line.Text[skipped:], func(start, end int) ips.Place { return placeOfMember(&line, skipped+start, skipped+end) })
	if s.ips.Done() {
		s.endIPS()
	}
	return true
}

// startIPS reports whether a report starts in a line.
func (s *Scanner) startIPS(line *dialect.Line) bool {
	start := max(0, bytes.IndexAny(line.Text, `{"`))
	if unwrap.IsJSON(line.Text) {
		start = 0
	}
	if !ips.Starts(line.Text[start:]) || !unwrap.IsJSON(line.Text[start:]) {
		return false
	}
	s.Assembler.EndAnnotations()
	origin := speaker.Origin{Speaker: bytes.Clone(line.Speaker), PID: line.PID}
	s.ips = &ipsReport{
		first:  dialect.Line{Body: speaker.Body{Origin: origin}, Offset: line.Offset, Number: line.Number},
		quoted: line.Printed.Quoted,
		prefix: bytes.Clone(bytes.TrimRight(line.Text[:start], " \t")),
	}
	return true
}

func (r *ipsReport) goesOnIn(line *dialect.Line) bool {
	if !bytes.Equal(line.Speaker, r.first.Speaker) || !speaker.BeginsAlike(line.Text, r.prefix) {
		return false
	}
	text := line.Text[len(r.prefix):]
	return len(text) == 0 || unwrap.IsJSON(text) && !ips.IsHeader(text)
}

// placeOfMember returns that of a part of a line, after which a member can be added.
func placeOfMember(line *dialect.Line, start, end int) ips.Place {
	l := line.Printed
	place := ips.Place{Number: line.Number, Offset: line.Offset, Site: model.Site{Line: line.Offset, Break: unwrap.Nowhere}}
	from, to := l.Origin(line.Start+start), l.After(line.Start+end)
	if from >= 0 && l.Break != unwrap.Nowhere {
		length := int32(to - from)
		place.Site = model.Site{Line: line.Offset + int64(from), End: length, Length: length, Quoted: l.Quoted, Break: unwrap.Member, Markup: l.Markup}
	}
	return place
}

// endIPS gives the assembler what has been read of the report, if one is open.
func (s *Scanner) endIPS() {
	report := s.ips
	if report == nil {
		return
	}
	s.ips = nil
	s.rules.DescribeIPS(&report.Report, func(e dialect.Event, f *ips.Frame) {
		line := report.first
		if f != nil {
			line.Number, line.Offset = f.Where.Number, f.Where.Offset
		}
		s.Assembler.Take(&line, []dialect.Event{e})
		for i := 0; f != nil && i < len(f.Added) && s.Assembler.MayBeAnnotated(); i++ {
			s.Assembler.Annotate([]byte(strings.TrimPrefix(f.Added[i], model.Mark)))
		}
		s.Assembler.EndAnnotations()
	})
	s.transcript.Add(nil, &report.first.Body)
}
