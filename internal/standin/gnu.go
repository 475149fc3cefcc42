package standin

import (
	"fmt"
	"strconv"
	"strings"

	"btfilt/resolve"
)

const gnuHelp = `Usage: addr2line [options] [address...]
btfilt, standing in for GNU addr2line. It turns addresses into files and lines.
With no address, it reads them from standard input.

An address is hexadecimal, or a symbol with an optional +offset.

  -e, --exe=FILE         the object (default a.out)
  -a, --addresses        print each address first
  -f, --functions        print function names
  -C, --demangle[=STYLE] demangle them
  -i, --inlines          print the functions that a call was inlined into
  -p, --pretty-print     one line for each function
  -s, --basenames        leave folders out
  -j, --section=NAME     addresses count from the start of this section
  -b, --target=NAME      ignored, as are -r, -R and --[no-]recurse-limit
  @FILE                  take arguments from a file
  -h, --help             print this help
  -v, --version          print the version
`

// gnu is GNU addr2line 2.40.
type gnu struct {
	exe, section                                     string
	addresses, functions, inlines, pretty, baseNames bool

	// These come from the object.
	is32Bit                  bool
	sectionStart, sectionEnd resolve.ELFAddress
}

func configureGNU(args []string) (c *command, err error) {
	g := &gnu{exe: "a.out"}
	c = &command{protocol: g, style: resolve.Mangled, options: resolve.Options{Details: true}}
	styles := map[string]resolve.Style{"none": resolve.Mangled}
	for _, name := range [...]string{"", "auto", "gnu-v3", "rust", "java", "gnat", "dlang"} {
		styles[name] = resolve.Readable
	}
	parser := flagParser{flags: []flag{
		{"e", "exe", requiredValue, store(&g.exe)},
		{"j", "section", requiredValue, store(&g.section)},
		{"a", "addresses", noValue, setTo(&g.addresses, true)},
		{"f", "functions", noValue, setTo(&g.functions, true)},
		{"i", "inlines", noValue, setTo(&g.inlines, true)},
		{"p", "pretty-print", noValue, setTo(&g.pretty, true)},
		{"s", "basenames", noValue, setTo(&g.baseNames, true)},
		{"C", "demangle", optionalValue, oneOf(&c.style, styles)},
		{"b", "target", requiredValue, ignore},
		{"rR", "recurse-limit recursion-limit no-recurse-limit no-recursion-limit", noValue, ignore},
		{"hH", "help", noValue, setTo(&c.help, true)},
		{"vV", "version", noValue, setTo(&c.version, true)},
	}}
	c.requests, err = parser.parse(args)
	return c, err
}

func (g *gnu) start(s *session) error {
	object, err := s.resolver.Open(resolve.Target{Path: g.exe}, s.style)
	if err != nil {
		return err
	}
	g.is32Bit = object.Is32Bit()
	if g.section == "" {
		return nil
	}
	var found bool
	g.sectionStart, g.sectionEnd, found = object.Section(g.section)
	if !found {
		return fmt.Errorf("%s: it has no section %s", g.exe, g.section)
	}
	return nil
}

func (*gnu) frame() (before, between, after string) { return "", "", "" }

func (g *gnu) parse(line string) request {
	const blanks, hexDigits = " \t\r\v\f", "0123456789abcdefABCDEF"
	r := request{kind: code, module: g.exe, target: resolve.Target{Path: g.exe}}
	line = strings.TrimLeft(line, blanks)
	startsAsNumber := line != "" && strings.Contains(hexDigits, line[:1])
	switch {
	case !startsAsNumber && !strings.ContainsFunc(line, isLetter):
		r.kind = junk // perf ends each question with a comma
	case !startsAsNumber, isLetter(rune(line[0])) && strings.Contains(line, "+"):
		var offset string
		r.symbol, offset, _ = strings.Cut(line, "+")
		r.symbol, _ = firstWord(r.symbol)
		r.address = leadingNumber(strings.TrimLeft(offset, blanks), 0)
	default:
		r.address, r.shift = leadingNumber(line, 16), g.sectionStart
		if g.is32Bit {
			r.address &= 1<<32 - 1
		}
		if g.section != "" && r.address >= g.sectionEnd-g.sectionStart {
			r.kind = junk
		}
	}
	return r
}

func isLetter(r rune) bool { return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' }

// leadingNumber is C's strtoul: base 0 goes by the prefix, what follows the digits
// is ignored, and too large a number is the largest.
func leadingNumber(text string, base int) resolve.ELFAddress {
	digits := "0123456789"
	switch {
	case strings.HasPrefix(text, "0x"), strings.HasPrefix(text, "0X"):
		text, base = text[len("0x"):], 16
	case base == 0 && strings.HasPrefix(text, "0"):
		base, digits = 8, "01234567"
	case base == 0:
		base = 10
	}
	if base == 16 {
		digits += "abcdefABCDEF"
	}
	number, _ := strconv.ParseUint(text[:len(text)-len(strings.TrimLeft(text, digits))], base, 64)
	return resolve.ELFAddress(number)
}

func (g *gnu) print(out []byte, r *reply) []byte {
	var calls []call
	address := r.address
	if r.symbol != "" {
		address = 0
	}
	if len(r.places) > 0 {
		calls, address = callsOf(&r.places[0].Answer), r.places[0].address-r.shift
	}
	if g.addresses {
		out = g.appendAddress(out, address)
	}
	if len(calls) == 0 {
		return g.appendUnknown(out)
	}
	if !g.inlines {
		calls = calls[:1]
	}
	for i := range calls {
		if i > 0 && g.pretty {
			out = append(out, " (inlined by) "...)
		}
		out = g.appendCall(out, &calls[i], i == 0)
	}
	return out
}

// either returns what ends a part: on one line with -p, or else a newline.
func (g *gnu) either(ifPretty string) string {
	if g.pretty {
		return ifPretty
	}
	return "\n"
}

func (g *gnu) appendAddress(out []byte, address resolve.ELFAddress) []byte {
	width := 16
	if g.is32Bit {
		width = 8
	}
	return fmt.Appendf(out, "0x%0*x%s", width, uint64(address), g.either(": "))
}

func (g *gnu) appendUnknown(out []byte) []byte {
	if g.functions {
		out = append(append(out, "??"...), g.either(" ")...)
	}
	return append(out, "??:0\n"...)
}

func (g *gnu) appendCall(out []byte, c *call, isInnermost bool) []byte {
	if g.functions {
		out = append(appendKnown(out, c.function), g.either(" at ")...)
	}
	if g.baseNames {
		c.useBaseNames()
	}
	out = appendKnown(out, c.file)
	if c.line == 0 {
		return append(out, ":?\n"...)
	}
	out = appendNumber(out, ":", c.line)
	if isInnermost {
		out = c.appendDiscriminator(out)
	}
	return append(out, '\n')
}
