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
	speaker []byte // what each prefix says, outermost first
	pid     int
}

// includes reports whether o says all that outer does.
func (o origin) includes(outer origin) bool { return bytes.HasPrefix(o.speaker, outer.speaker) }

// A body is a line without its prefixes and trailing blanks.
type body struct {
	origin
	text  []byte
	start int // in the line
}

func (g *grammar) body(line []byte) body {
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	if len(line) == 0 || line[0] == ' ' {
		return body{text: line}
	}
	return g.withoutPrefixes(line)
}

func (g *grammar) withoutPrefixes(line []byte) body {
	const maxPrefixes = 8
	b := body{text: line}
	for range maxPrefixes {
		var m match
		if !m.find(g.prefix, b.text) {
			break
		}
		if m.has(fSpeaker) {
			b.speaker, b.pid = slices.Concat(b.speaker, m.bytes(fSpeaker), []byte{0}), m.int(fPID)
		}
		b.text, b.start = b.text[m.whole.End:], b.start+int(m.whole.End)
	}
	return b
}
