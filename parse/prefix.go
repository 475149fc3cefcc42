package parse

import (
	"bytes"
	"slices"
)

// prefixes are what collectors put before each line. Frames are found behind any
// prefix; knowing one also separates processes, cleans titles, and lets the
// weakest patterns be anchored. Several can stand in a row.
func prefixes() []string {
	const (
		clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
		date  = `\d{4}-\d\d-\d\d[T ]` + clock + `(?:Z|[-+]\d\d:?\d\d)?`
		level = ` +(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)(?: +\[[A-Za-z][\w.-]*\])?`
		tag   = `(?<speaker>\S+ [^\s\[]+\[{pid}\]):`
		end   = `(?: |$)`
	)
	return []string{
		`\x{feff}`, // a byte-order mark
		date + `(?: ` + tag + `| std(?:out|err) [FP]|` + level + `)?` + end,              // GitHub Actions, journald, Kubernetes
		`[A-Z][a-z]{2} [ \d]\d ` + clock + ` (?:` + tag + `|(?<speaker>\S+ \S+):)` + end, // syslog
		`\d\d-\d\d ` + clock + ` +(?<speaker>\d+) +\d+ [VDIWEF] [^:]*:` + end,            // logcat
		`[VDIWEF]/[^(]*\( *(?<speaker>\d+)\):` + end,                                     // logcat -v brief
		`\[(?: *\d+\.\d+|` + date + `|` + clock + `|(?<speaker>pod/\S+))\]` + end,        // dmesg, Jenkins, kubectl
		`\[(?<speaker>rank\d+|[a-z][\w.-]*:\d{5,7})\]:?` + end,                           // torchrun, Open MPI
		`(?<speaker>[A-Za-z][\w.-]*) +\|` + end,                                          // compose
		`(?<speaker>#\d+) \d+\.\d+` + end,                                                // docker build
		`(?<speaker>\w[^\t]*)\t[^\t]+\t` + date + end,                                    // gh run view --log
		`(?<speaker>[\w/-][\w./-]*\.log):`,                                               // grep
		`>+` + end,                                                                       // mail
	}
}

// An origin is the process or container that printed a line, if a prefix says.
type origin struct {
	speaker []byte // what each prefix says, outermost first, with zero bytes between
	pid     int
}

// within reports whether o is outer, or a process inside it.
func (o origin) within(outer origin) bool {
	inner, ok := bytes.CutPrefix(o.speaker, outer.speaker)
	return ok && (len(outer.speaker) == 0 || len(inner) == 0 || inner[0] == 0)
}

// A body is a line without its prefixes and trailing blanks.
type body struct {
	origin
	text  []byte
	start int // in the line
}

// hangs reports whether the line is indented as journalctl does the later lines
// of a message, in place of their prefix.
func (b *body) hangs() bool {
	const shortestPrefix = 24
	return len(b.text) > shortestPrefix && b.text[shortestPrefix-1] == ' ' && indentOf(b.text) >= shortestPrefix
}

func (f *finder) body(line []byte) body {
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	if len(line) == 0 || line[0] == ' ' {
		return body{text: line}
	}
	b := f.withoutPrefixes(body{text: line})
	if len(f.running) > 0 {
		return f.withoutTestNumber(b)
	}
	return b
}

// nested returns the speaker of a prefix that stands behind those of outer.
func nested(outer, inner []byte) []byte {
	if len(outer) == 0 {
		return inner
	}
	return slices.Concat(outer, []byte{0}, inner)
}

func (g *grammar) withoutPrefixes(b body) body {
	const maxPrefixes = 8
	for range maxPrefixes {
		var m match
		if !m.find(g.prefix, b.text) {
			break
		}
		if speaker := m.bytes(fSpeaker); len(speaker) > 0 {
			b.origin = origin{nested(b.speaker, speaker), m.int(fPID)}
		}
		b.text, b.start = b.text[m.whole.End:], b.start+int(m.whole.End)
	}
	return b
}
