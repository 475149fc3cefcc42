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
	"btfilt/resolve"
)

type jsonTrace struct {
	Log       string      `json:"log,omitempty"`
	LogLine   int         `json:"log_line"`
	Report    int         `json:"report"`
	Dialect   string      `json:"dialect"`
	Title     string      `json:"title,omitempty"`
	Crash     string      `json:"crash,omitempty"`
	Signature string      `json:"signature,omitempty"`
	Excerpt   bool        `json:"excerpt,omitempty"`
	Bystander bool        `json:"bystander,omitempty"`
	PID       int         `json:"pid,omitempty"`
	Count     uint64      `json:"count,omitempty"`
	Types     []string    `json:"types,omitempty"`
	Frames    []jsonFrame `json:"frames"`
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
	out     *bufio.Writer
	encoder *json.Encoder
	tree    *sources.Tree
	signer  *triage.Signer
	log     string
}

// JSON returns the format that writes one line for each trace.
func JSON(w io.Writer, options Options) Writer {
	j := &jsonWriter{out: bufio.NewWriterSize(w, 64<<10), tree: options.sources(), signer: triage.NewSigner(options.SignatureIgnore)}
	j.encoder = json.NewEncoder(controlEscaper{j.out})
	j.encoder.SetEscapeHTML(false)
	return j
}

func (j *jsonWriter) Begin(log string) {
	j.log = log
	j.signer.Begin()
}

func (*jsonWriter) Close() error { return nil }

func (j *jsonWriter) Write(batch *resolve.Batch) error {
	for i := range batch.Traces {
		if err := j.encoder.Encode(j.trace(&batch.Traces[i])); err != nil {
			return err
		}
	}
	return j.out.Flush()
}

func hexadecimal[N ~uint32 | ~uint64](n N, known bool) string {
	if !known {
		return ""
	}
	return "0x" + strconv.FormatUint(uint64(n), 16)
}

func (j *jsonWriter) trace(t *resolve.Trace) jsonTrace {
	logged := t.Logged
	out := jsonTrace{
		Log: j.log, LogLine: logged.Line, Report: logged.Report, Dialect: logged.Dialect, Title: logged.Title, Crash: logged.Crash,
		Signature: j.signer.OfReport(t), Excerpt: logged.Excerpt, Bystander: logged.Bystander, PID: logged.PID,
		Types: t.Types, Frames: make([]jsonFrame, len(t.Frames)),
	}
	if logged.Profile != nil {
		out.Count = logged.Profile.Count
	}
	for i := range t.Frames {
		f := &t.Frames[i]
		out.Frames[i] = jsonFrame{
			Address: hexadecimal(f.Logged.Address, f.Logged.HasAddress), Object: f.Object, ELFAddress: hexadecimal(f.ELFAddress, f.HasELFAddress),
			BuildID: f.BuildID, Locations: j.locations(f), Problem: f.Problem.String(), Inferred: f.Inferred,
		}
		if len(f.Locations) == 0 {
			out.Frames[i].Logged = out.Frames[i].Locations
			out.Frames[i].Locations = []jsonLocation{}
		}
	}
	return out
}

func (j *jsonWriter) locations(f *resolve.Frame) (out []jsonLocation) {
	for at := range f.Calls() {
		out = append(out, jsonLocation{at.Function, j.tree.Rewrite(at.File), at.Line, at.Column, hexadecimal(at.SymbolOffset, at.HasSymbolOffset), at.Inlined})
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
