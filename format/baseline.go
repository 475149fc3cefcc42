package format

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"btfilt/format/internal/triage"
	"btfilt/parse"
	"btfilt/resolve"
)

const (
	maxBaselineLine = 16 << 20
	maxBaselineSize = 1 << 30 // once decoded
)

// A Baseline is the crashes that are known: the output of earlier runs of [Groups].
type Baseline struct{ known *triage.Known }

// NewBaseline returns one that knows no crash. It takes the SignatureIgnore of
// the [Options] that it will be used in.
func NewBaseline(signatureIgnore []*regexp.Regexp) *Baseline {
	return &Baseline{triage.NewKnown(triage.NewSigner(signatureIgnore))}
}

// Load adds the groups of a file. Each is signed afresh from what it stores, so a
// file outlives changes to the rules of signatures.
func (b *Baseline) Load(file io.Reader) error {
	text, err := parse.Decode(file)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: text, N: maxBaselineSize + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxBaselineLine)
	number := 1
	for ; lines.Scan() && lines.Err() == nil && limited.N > 0; number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if err := b.add(line); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case limited.N == 0:
		return fmt.Errorf("it holds over %d MiB", maxBaselineSize>>20)
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over %d MiB long", number, maxBaselineLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the compressed data is cut short")
	default:
		return err
	}
}

// add words its errors to follow "line N".
func (b *Baseline) add(line []byte) error {
	const foreign = "is not a group that --format groups wrote"
	var entry groupEntry[[]storedFrame]
	err := json.Unmarshal(line, &entry) // it goes on past a member of the wrong type
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case bytes.HasPrefix(line, []byte("<<<<<<<")):
		return errors.New("starts a merge conflict; keep the lines of both sides")
	case isSyntax && line[0] == '{' && syntax.Offset == int64(len(line)):
		return errors.New("is cut short")
	case entry.Version > groupsVersion:
		return fmt.Errorf("is of version %d, and this btfilt reads version %d; use a later btfilt", entry.Version, groupsVersion)
	case isMistyped && entry.Version == groupsVersion:
		return fmt.Errorf("%s: %q has the wrong type", foreign, mistyped.Field)
	case err != nil || entry.Version != groupsVersion:
		return errors.New(foreign)
	case entry.Signature == "" || entry.Crash == "" || entry.Frames == nil:
		return errors.New(foreign + `: it needs "signature", "crash" and "frames"`)
	}
	trace, err := restore(&entry)
	if err != nil {
		return fmt.Errorf("%s: %w", foreign, err)
	}
	b.known.Add(entry.Signature, trace, entry.Tests)
	for _, title := range entry.OtherTitles {
		retitled := *trace.Logged
		retitled.Title, retitled.Frames = title, nil
		b.known.Add(entry.Signature, &resolve.Trace{Logged: &retitled}, nil)
	}
	return nil
}

// restore undoes [store].
func restore(entry *groupEntry[[]storedFrame]) (*resolve.Trace, error) {
	stored := entry.Frames[:min(len(entry.Frames), triage.MaxFrames)]
	logged := &parse.Trace{Dialect: entry.Dialect, Crash: entry.Crash, Excerpt: entry.Excerpt, Frames: make([]parse.Frame, len(stored))}
	if !entry.Untitled {
		logged.Title = entry.Title
	}
	if entry.Origin != nil {
		logged.Origin = entry.Origin.restore()
	}
	t := &resolve.Trace{Logged: logged, Frames: make([]resolve.Frame, len(stored))}
	for i := range stored {
		t.Frames[i].Logged = &logged.Frames[i]
		if err := stored[i].restoreTo(&t.Frames[i]); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (s *storedFrame) restoreTo(f *resolve.Frame) error {
	address, badAddress := parseHexadecimal(s.Address)
	offset, badOffset := parseHexadecimal(s.Offset)
	linked, badLinked := parseHexadecimal(s.ELFAddress)
	*f.Logged = parse.Frame{
		Address: parse.Address(address), HasAddress: s.Address != "", Offset: parse.Offset(offset),
		Locations: s.restoreAll(s.Logged), Doubtful: s.Doubtful,
	}
	*f = resolve.Frame{
		Logged: f.Logged, Object: s.Object, BuildID: s.BuildID, Locations: s.restoreAll(s.Locations),
		ELFAddress: resolve.ELFAddress(linked), HasELFAddress: s.ELFAddress != "", Problem: problemNamed(s.Problem),
		Interrupted: s.Interrupted, Trampoline: s.Trampoline, System: resolve.IsSystem(s.Object),
	}
	return cmp.Or(badAddress, badOffset, badLinked)
}

func (s *storedFrame) restoreAll(chain []jsonLocation) (all []parse.Location) {
	for i := range chain {
		at := chain[i].restore()
		if i < len(s.OriginalFiles) {
			at.File = s.OriginalFiles[i]
		}
		all = append(all, at)
	}
	return all
}

func (l *jsonLocation) restore() parse.Location {
	return parse.Location{Function: l.Function, File: l.File, Line: l.Line, Column: l.Column}
}

// parseHexadecimal undoes [hexadecimal].
func parseHexadecimal(text string) (uint64, error) {
	if text == "" {
		return 0, nil
	}
	digits, prefixed := strings.CutPrefix(text, "0x")
	n, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || !prefixed {
		return 0, fmt.Errorf("%.40q is no address", text)
	}
	return n, nil
}

// problemNamed takes a later release's problem for none.
func problemNamed(name string) resolve.Problem {
	for problem := range resolve.OutOfMemory + 1 {
		if problem.String() == name {
			return problem
		}
	}
	return resolve.NoProblem
}
