package parse

// prefixes are what collectors put before each line. Frames are found behind any
// prefix; knowing one also separates processes, cleans titles, and lets the
// weakest patterns be anchored. Several can stand in a row.
func prefixes() []string {
	const (
		clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
		date  = `\d{4}-\d\d-\d\d[T ]` + clock + `(?:Z|[-+]\d\d:?\d\d)?`
		tag   = `(?<speaker>\S+ [^\s\[]+\[{pid}\]):`
		end   = `(?: |$)`
	)
	return []string{
		`\x{feff}`, // a byte-order mark
		date + `(?: ` + tag + `| std(?:out|err) [FP])?` + end,                            // GitHub Actions, journald, Kubernetes
		`[A-Z][a-z]{2} [ \d]\d ` + clock + ` (?:` + tag + `|(?<speaker>\S+ \S+):)` + end, // syslog
		`\d\d-\d\d ` + clock + ` +(?<speaker>\d+) +\d+ [VDIWEF] [^:]*:` + end,            // logcat
		`\[(?: *\d+\.\d+|` + date + `|` + clock + `|(?<speaker>pod/\S+))\]` + end,        // dmesg, Jenkins, kubectl
		`(?<speaker>[A-Za-z][\w.-]*) +\|` + end,                                          // compose
		`>+` + end,                                                                       // mail
	}
}

// A body is a line without its prefixes and trailing blanks.
type body struct {
	text    []byte
	start   int    // in the line
	speaker []byte // the process or container, if a prefix says
	pid     int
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
	var m match
	for i, stripped := 0, 0; i < len(g.prefixes) && stripped < maxPrefixes; i++ {
		if !m.find(g.prefixes[i], b.text) {
			continue
		}
		if m.has(fSpeaker) {
			b.speaker, b.pid = m.bytes(fSpeaker), m.int(fPID)
		}
		b.text, b.start = b.text[m.whole.End:], b.start+int(m.whole.End)
		m, i, stripped = match{}, -1, stripped+1
	}
	return b
}
