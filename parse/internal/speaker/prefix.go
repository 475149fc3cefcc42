package speaker

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"btfilt/parse/internal/pattern"
)

// prefixes are what collectors put before each line. Frames are found behind any
// prefix; knowing one also separates processes, cleans titles, and lets the
// weakest patterns be anchored. Several can stand in a row.
func prefixes() []string {
	const (
		clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
		date  = `\d{4}-\d\d-\d\d[T ]` + clock + `(?:Z|[-+]\d\d:?\d\d)?`
		level = ` +(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)(?: +\[[A-Za-z][\w.-]*\])?`
		tag   = `(?<speaker>\S+ [^\s\[]+\[(?<pid>\d{1,9})\]):`
		end   = `(?: |$)`
		// printk's time, in seconds or as dmesg spells it, and its caller. A report can go
		// from one processor ("[  C1]") to another, so only a task is a speaker.
		uptime = `\[(?: *\+?\d+\.\d+(?: < *\d+\.\d+>)?|[A-Z][a-z]{2}(?: [A-Z][a-z]{2} [ \d]\d ` + clock + ` \d{4}| ?\d\d? \d\d:\d\d))\]`
		caller = `\[ *(?:(?<speaker>T\d+)|C\d+)\]`
		kernel = `(?<speaker>\S+ kernel):`
	)
	return []string{
		`\x{feff}`, // a byte-order mark
		date + `(?: ` + tag + `| ` + kernel + `| std(?:out|err) [FP]|` + level + `)?` + end,          // GitHub Actions, journald, Kubernetes
		`[A-Z][a-z]{2} [ \d]\d ` + clock + ` (?:` + tag + `|(?<speaker>\S+ \S+):)` + end,             // syslog
		`\d\d-\d\d ` + clock + ` +(?<speaker>\d+) +\d+ [VDIWEF] [^:]*:` + end,                        // logcat
		`[VDIWEF]/[^(]*\( *(?<speaker>\d+)\):` + end,                                                 // logcat -v brief
		`\[(?:` + date + `|` + clock + `|(?<speaker>pod/\S+))\]` + end,                               // Jenkins, kubectl
		`(?:<\d{1,3}>)?(?:` + uptime + `(?: ?` + caller + `| ` + kernel + `)?|` + caller + `)` + end, // dmesg, a console
		`<[0-7]>|kern  :[a-z]+ *: |\d{1,3},\d+,\d+,[-c+](?:,caller=\w+)?;|kernel:` + end,             // dmesg -r and -x, /dev/kmsg
		`\[(?<speaker>rank\d+|[a-z][\w.-]*:\d{5,7})\]:?` + end,                                       // torchrun, Open MPI
		`(?<speaker>pid=(?<pid>\d{1,9})|\[pid +(?<pid>\d{1,9})\])` + end,                             // logfmt, strace -f
		`(?<speaker>[A-Za-z][\w.-]+) +\|` + end,                                                      // compose
		`(?<speaker>#\d+) \d+\.\d+` + end,                                                            // docker build
		`(?<speaker>\w[^\t]*)\t[^\t]+\t` + date + end,                                                // gh run view --log
		`(?<speaker>[\w/-][\w./-]*\.log):`,                                                           // grep
		`>+` + end,                                                                                   // mail
	}
}

// The groups of [prefixes].
const (
	speakerGroup = iota
	pidGroup
	groupCount
)

var anyPrefix = sync.OnceValue(func() *pattern.Pattern {
	return pattern.MustCompile("^(?:"+strings.Join(prefixes(), "|")+")", func(name string) int {
		if name == "pid" {
			return pidGroup
		}
		return speakerGroup
	})
})

// An Origin is the process or container that printed a line, if a prefix says.
type Origin struct {
	// Speaker is what each prefix says, outermost first, with zero bytes between.
	Speaker []byte
	PID     int
}

// Within reports whether o is outer, or a process inside it.
func (o Origin) Within(outer Origin) bool {
	inner, ok := bytes.CutPrefix(o.Speaker, outer.Speaker)
	return ok && (len(outer.Speaker) == 0 || len(inner) == 0 || inner[0] == 0)
}

// Nested returns the speaker of a prefix that stands behind those of outer.
func Nested(outer, inner []byte) []byte {
	if len(outer) == 0 {
		return inner
	}
	return slices.Concat(outer, []byte{0}, inner)
}

// A Body is a line without its prefixes and trailing blanks.
type Body struct {
	Origin
	Text []byte
	// Start is where Text is in the line.
	Start int
}

// Hangs reports whether the line is indented as journalctl does the later lines
// of a message, in place of their prefix.
func (b *Body) Hangs() bool {
	const shortestPrefix = 24
	return len(b.Text) > shortestPrefix && b.Text[shortestPrefix-1] == ' ' && Indent(b.Text) >= shortestPrefix
}

// Indent returns the number of blanks and tabs that a line starts with.
func Indent(line []byte) (n int) {
	for n < len(line) && (line[n] == ' ' || line[n] == '\t') {
		n++
	}
	return n
}

// Body takes a line's prefixes off.
func (t *Transcript) Body(line []byte) Body {
	b := bodyOutsideTests(line)
	if len(t.running) > 0 {
		return t.withoutTestNumber(b)
	}
	return b
}

func bodyOutsideTests(line []byte) Body {
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	if len(line) == 0 || line[0] == ' ' {
		return Body{Text: line}
	}
	return withoutPrefixes(Body{Text: line})
}

func withoutPrefixes(b Body) Body {
	const maxPrefixes = 8
	for range maxPrefixes {
		var groups [groupCount]pattern.Span
		prefix, found := anyPrefix().Match(b.Text, groups[:])
		if !found {
			break
		}
		if name := groups[speakerGroup]; !name.Empty() {
			b.Origin = Origin{Speaker: Nested(b.Speaker, name.In(b.Text))}
		}
		if pid := groups[pidGroup]; !pid.Empty() {
			b.PID, _ = strconv.Atoi(string(pid.In(b.Text))) // its shape was checked
		}
		b.Text = b.Text[prefix.End:]
		b.Start += int(prefix.End)
	}
	return b
}

// BeginsAlike reports whether a line starts with a text, but for its digits.
func BeginsAlike(line, start []byte) bool {
	return len(line) >= len(start) && slices.EqualFunc(line[:len(start)], start, func(a, b byte) bool {
		return a == b || a-'0' < 10 && b-'0' < 10
	})
}
