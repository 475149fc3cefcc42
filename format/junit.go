package format

import (
	"encoding/xml"
	"fmt"
	"io"
	"iter"

	"btfilt/format/internal/triage"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Skipped int        `xml:"skipped,attr"`
	Cases   junitCases `xml:"testcase"`
}

// junitCases are made as they are written, since there may be very many.
type junitCases iter.Seq[junitCase]

// MarshalXML implements [xml.Marshaler].
func (cases junitCases) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	for one := range cases {
		if err := encoder.EncodeElement(one, start); err != nil {
			return err
		}
	}
	return nil
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     int    `xml:"time,attr"`
}

// Buildkite needs a case's class and name, and GitLab drops one that repeats another's.
type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Time    int           `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// GitLab shows only an outcome's text, so that repeats the message.
type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitWriter struct {
	grouper[sketch]
	w io.Writer
}

// JUnit returns the format that writes a test case for each group of crashes. It
// has failed, or was skipped if the baseline has the group.
func JUnit(w io.Writer, options Options) Writer {
	return &junitWriter{newGrouper(options, newSketcher(options).sketch), w}
}

func (j *junitWriter) Close() error {
	groups := j.newFirst()
	suite := junitSuite{junitTotals: junitTotals{Name: "btfilt", Tests: len(groups) + 1}}
	for _, group := range groups {
		if j.isKnown(group) {
			suite.Skipped++
		} else {
			suite.Failures++
		}
	}
	// This case is always there, since Jenkins refuses a report in which nothing passed or failed.
	reading := junitCase{Class: "btfilt.inputs", Name: "every input was read", Output: j.headline(groups)}
	if j.unread() > 0 {
		reading.Error = &junitOutcome{Message: j.unreadNotice(), Type: "unread", Text: j.unreadNotice()}
		suite.Errors++
	}
	suite.Cases = func(yield func(junitCase) bool) {
		for _, group := range groups {
			if !yield(j.caseOf(group)) {
				return
			}
		}
		yield(reading)
	}
	return writeXML(j.w, junitReport{junitTotals: suite.junitTotals, Suite: suite})
}

func (j *junitWriter) caseOf(group *triage.Group[sketch]) junitCase {
	one := junitCase{Class: "btfilt." + wordsOnly(group.Crash), Name: caseName(group), File: Printable(group.Sample.at.file)}
	text := describe(group, group.Sample.stack)
	if j.isKnown(group) {
		one.Skipped = &junitOutcome{Message: "known: " + Printable(group.Title), Text: text}
	} else {
		one.Failure = &junitOutcome{Message: newMark(group) + Printable(group.Title), Type: Printable(group.Crash), Text: text}
	}
	return one
}

func writeXML(w io.Writer, report junitReport) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// caseName is the same from run to run, since CI systems follow a case by it.
func caseName(group *triage.Group[sketch]) string {
	const maxName = 200
	name := shorten(Printable(group.Signature), maxName)
	if name != group.Signature {
		name += " " + digest(group.Signature)
	}
	if group.Ordinal > 1 {
		name += fmt.Sprintf(" (place %d)", group.Ordinal)
	}
	return name
}
