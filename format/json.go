package format

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode"

	"btfilt/format/internal/sources"
	"btfilt/format/internal/triage"
	"btfilt/parse"
	"btfilt/resolve"
)

type jsonTrace struct {
	Log       string              `json:"log,omitempty"`
	LogLine   int                 `json:"log_line"`
	Report    int                 `json:"report"`
	Dialect   string              `json:"dialect"`
	Title     string              `json:"title,omitempty"`
	Crash     string              `json:"crash,omitempty"`
	Signature string              `json:"signature,omitempty"`
	Test      string              `json:"test,omitempty"`
	Expected  bool                `json:"expected,omitempty"`
	Excerpt   bool                `json:"excerpt,omitempty"`
	Bystander bool                `json:"bystander,omitempty"`
	PID       int                 `json:"pid,omitempty"`
	Count     uint64              `json:"count,omitempty"`
	Event     string              `json:"event,omitempty"`
	Period    uint64              `json:"period,omitempty"`
	Weights   map[string]uint64   `json:"weights,omitempty"`
	Labels    map[string][]string `json:"labels,omitempty"`
	Types     []string            `json:"types,omitempty"`
	Frames    []jsonFrame         `json:"frames"`
}

type jsonFrame struct {
	Address    string         `json:"address,omitempty"`
	Object     string         `json:"object,omitempty"`
	ELFAddress string         `json:"elf_address,omitempty"`
	BuildID    string         `json:"build_id,omitempty"`
	Locations  []jsonLocation `json:"locations"`
	Logged     []jsonLocation `json:"logged,omitempty"`
	Problem    string         `json:"problem,omitempty"`
	Inferred   bool           `json:"inferred,omitempty"`
}

type jsonLocation struct {
	Function     string `json:"function,omitempty"`
	File         string `json:"file,omitempty"`
	Line         int    `json:"line,omitempty"`
	Column       int    `json:"column,omitempty"`
	SymbolOffset string `json:"symbol_offset,omitempty"`
	Inlined      bool   `json:"inlined,omitempty"`
}

type jsonWriter struct {
	out      *bufio.Writer
	encoder  *json.Encoder
	tree     *sources.Tree
	signer   *triage.Signer
	labeller *triage.Labeller
	queue    triage.Queue
	log      string
}

// JSON returns the format that writes one line for each trace. A trace in a test waits for the test's end.
func JSON(w io.Writer, options Options) Writer {
	j := &jsonWriter{out: bufio.NewWriterSize(w, 64<<10), tree: options.sources(), signer: triage.NewSigner(options.SignatureIgnore)}
	j.encoder = newJSONEncoder(j.out)
	j.labeller = triage.NewLabeller(j.signer)
	return j
}

func newJSONEncoder(out *bufio.Writer) *json.Encoder {
	encoder := json.NewEncoder(controlEscaper{out})
	encoder.SetEscapeHTML(false)
	return encoder
}

func (j *jsonWriter) Begin(log string) {
	j.queue.End(j.encode)
	j.log = log
	j.labeller = triage.NewLabeller(j.signer)
}

func (j *jsonWriter) Write(batch *resolve.Batch) error {
	j.queue.Add(batch, j.encode)
	return j.out.Flush()
}

func (j *jsonWriter) Close() error {
	j.queue.End(j.encode)
	return j.out.Flush()
}

func (j *jsonWriter) encode(t triage.Settled) {
	_ = j.encoder.Encode(j.trace(t)) // only writing can fail, and out keeps that error for Flush
}

func hexadecimal[N ~uint32 | ~uint64](n N, known bool) string {
	if !known {
		return ""
	}
	return "0x" + strconv.FormatUint(uint64(n), 16)
}

func (j *jsonWriter) trace(t triage.Settled) jsonTrace {
	logged := t.Logged
	label := j.labeller.Label(t)
	out := jsonTrace{
		Log: j.log, LogLine: logged.Line, Report: logged.Report, Dialect: logged.Dialect, Title: logged.Title, Crash: logged.Crash,
		Signature: label.Signature, Test: label.Test, Expected: t.Expected(),
		Excerpt: logged.Excerpt, Bystander: logged.Bystander, PID: logged.PID,
		Types: t.Types, Frames: make([]jsonFrame, len(t.Frames)),
	}
	if logged.Profile != nil {
		out.Count, out.Event, out.Period = logged.Profile.Count, logged.Profile.Event, logged.Profile.Period
		out.Weights = weightsAsJSON(logged.Profile.Weights)
		out.Labels = labelsAsJSON(logged.Profile.Labels)
	}
	for i := range t.Frames {
		out.Frames[i] = frameAsJSON(&t.Frames[i], j.tree)
	}
	return out
}

func weightsAsJSON(weights []parse.Weight) map[string]uint64 {
	if len(weights) == 0 {
		return nil
	}
	byName := map[string]uint64{}
	for _, w := range weights {
		byName[w.Name] = w.Value
	}
	return byName
}

// labelsAsJSON has lists, since pprof allows a key several values.
func labelsAsJSON(labels []parse.Label) map[string][]string {
	if len(labels) == 0 {
		return nil
	}
	byKey := map[string][]string{}
	for _, label := range labels {
		byKey[label.Key] = append(byKey[label.Key], label.Value)
	}
	return byKey
}

func frameAsJSON(f *resolve.Frame, tree *sources.Tree) jsonFrame {
	out := jsonFrame{
		Address: hexadecimal(f.Logged.Address, f.Logged.HasAddress), Object: f.Object, ELFAddress: hexadecimal(f.ELFAddress, f.HasELFAddress),
		BuildID: f.BuildID, Problem: f.Problem.String(), Inferred: f.Inferred,
	}
	for at := range f.Calls() {
		out.Locations = append(out.Locations,
			jsonLocation{at.Function, tree.Rewrite(at.File), at.Line, at.Column, hexadecimal(at.SymbolOffset, at.HasSymbolOffset), at.Inlined})
	}
	if len(f.Locations) == 0 {
		out.Logged = out.Locations
		out.Locations = []jsonLocation{}
	}
	return out
}

// A controlEscaper escapes the control characters that JSON allows raw. Each
// write must be whole lines of JSON.
type controlEscaper struct{ out *bufio.Writer }

func (e controlEscaper) Write(line []byte) (int, error) {
	text := string(line)
	n := plainPrefix(text)
	_, err := e.out.WriteString(text[:n])
	for _, r := range text[n:] {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			_, err = fmt.Fprintf(e.out, `\u%04x`, r)
		} else {
			_, err = e.out.WriteRune(r)
		}
	}
	return len(line), err
}
