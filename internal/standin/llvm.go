package standin

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"btfilt/resolve"
)

const llvmHelp = `USAGE: llvm-symbolizer [options] [request...]
btfilt, standing in for llvm-symbolizer. It turns addresses into functions, files
and lines. With no request, it reads them from standard input.

A request is "[CODE|DATA] [FILE|BUILDID:ID] ADDRESS". An address is decimal unless
it starts with 0x, or is a symbol with an optional +offset.

  -e, --obj=FILE, --exe=FILE    the object, which requests then leave out
  --build-id=ID                 the same, by its build ID
  -a, --addresses               print each address first
  -f, --functions=KIND          linkage (default), short or none
  -C, --demangle, --no-demangle
  -i, --inlines, --no-inlines
  -p, --pretty-print            one line for each function
  -s, --basenames               leave folders out
  --relativenames               leave the compiler's folder out
  --output-style=STYLE          LLVM (default), GNU or JSON
  --verbose                     print more of each location
  --adjust-vma=OFFSET           take this off each address
  --relative-address            addresses count from the start of the image
  --default-arch=NAME           the slice of a fat file
  --debug-file-directory=DIR    also --fallback-debug-path, --gsym-file-directory
  --dwp=FILE, --dsym-hint=DIR   further debug files
  --debuginfod, --no-debuginfod
  @FILE                         take arguments from a file
  -h, --help                    print this help
  -v, --version                 print the version
`

// llvm is llvm-symbolizer 22.
type llvm struct {
	obj, buildID, machine               string
	adjustment                          resolve.ELFAddress
	isRelative                          bool
	addresses, inlines, pretty, verbose bool
	names                               nameKind
	paths                               pathKind
	style                               outputStyle

	// inArray is set if the replies are to arguments.
	inArray bool
	say     func(message string)
}

type (
	nameKind    uint8
	pathKind    uint8
	outputStyle uint8
)

const (
	linkageNames nameKind = iota
	shortNames
	noNames
)

const (
	wholePaths pathKind = iota
	relativePaths
	baseNames
)

const (
	llvmStyle outputStyle = iota
	gnuStyle
	jsonStyle
)

func configureLLVM(args []string) (c *command, err error) {
	l := &llvm{inlines: true}
	c = &command{protocol: l, style: resolve.LLVM, options: resolve.Options{Details: true}}
	parser := flagParser{flags: append(l.outputFlags(c), l.inputFlags(c)...), asLLVM: true}
	c.requests, err = parser.parse(args)
	l.inArray = len(c.requests) > 0
	if err == nil && l.obj != "" && l.buildID != "" {
		err = errors.New("--obj and --build-id cannot both be given")
	}
	return c, err
}

func (l *llvm) outputFlags(c *command) []flag {
	return []flag{
		{"a", "addresses print-address", noValue, setTo(&l.addresses, true)},
		{"f", "functions", optionalValue, oneOf(&l.names, map[string]nameKind{"": linkageNames, "linkage": linkageNames, "short": shortNames, "none": noNames})},
		{"C", "demangle", optionalValue, oneOf(&c.style, map[string]resolve.Style{"": resolve.LLVM, "true": resolve.LLVM, "false": resolve.Mangled})},
		{"", "no-demangle", noValue, setTo(&c.style, resolve.Mangled)},
		{"i", "inlines inlining", optionalValue, oneOf(&l.inlines, map[string]bool{"": true, "true": true, "false": false})},
		{"", "no-inlines", noValue, setTo(&l.inlines, false)},
		{"p", "pretty-print", noValue, setTo(&l.pretty, true)},
		{"s", "basenames", noValue, setTo(&l.paths, baseNames)},
		{"", "relativenames", noValue, setTo(&l.paths, relativePaths)},
		{"", "output-style", requiredValue, oneOf(&l.style, map[string]outputStyle{"LLVM": llvmStyle, "GNU": gnuStyle, "JSON": jsonStyle})},
		{"", "verbose", noValue, setTo(&l.verbose, true)},
		{"", "color use-symbol-table", optionalValue, ignore},
		{"h", "help", noValue, setTo(&c.help, true)},
		{"v", "version", noValue, setTo(&c.version, true)},
		{"", "filter-markup", noValue, refuse("btfilt reads markup when it runs as itself")},
		{"", "print-source-context-lines", requiredValue, refuse("run as itself, btfilt has --context")},
		{"", "skip-line-zero", noValue, refuse("btfilt does not guess a line")},
	}
}

func refuse(why string) func(string) error {
	return func(string) error { return errors.New("it is not supported; " + why) }
}

func (l *llvm) inputFlags(c *command) []flag {
	// The tool passes over a hint that leads nowhere.
	addIfThere := func(list *[]string) func(string) error {
		return func(path string) error {
			if _, err := os.Stat(path); err == nil {
				*list = append(*list, path)
			}
			return nil
		}
	}
	offline := func(name string) string {
		if name == "DEBUGINFOD_URLS" {
			return ""
		}
		return os.Getenv(name)
	}
	return []flag{
		{"e", "obj exe", requiredValue, store(&l.obj)},
		{"", "build-id", requiredValue, store(&l.buildID)},
		{"", "default-arch", requiredValue, store(&l.machine)},
		{"", "adjust-vma", requiredValue, l.setAdjustment},
		{"", "relative-address", noValue, setTo(&l.isRelative, true)},
		{"", "debug-file-directory fallback-debug-path gsym-file-directory dsym-hint", requiredValue, addIfThere(&c.options.DebugDirs)},
		{"", "dwp", requiredValue, addIfThere(&c.options.Objects)},
		{"", "debuginfod", noValue, setTo(&c.options.Getenv, nil)},
		{"", "no-debuginfod", noValue, setTo(&c.options.Getenv, offline)},
		{"", "cache-size", requiredValue, ignore},
		{"", "dia disable-gsym untag-addresses no-untag-addresses use-native-pdb-reader", noValue, ignore},
	}
}

func (l *llvm) setAdjustment(value string) error {
	number, err := strconv.ParseUint(value, 0, 64)
	if err != nil {
		return fmt.Errorf("%q is no number", value)
	}
	l.adjustment = resolve.ELFAddress(number)
	return nil
}

func (l *llvm) start(s *session) error {
	l.say = s.sayOnce
	if l.obj == "" {
		return nil
	}
	_, err := s.resolver.Open(l.targetAt(l.obj), s.style)
	if err != nil && l.style == jsonStyle {
		l.inArray = false
		_, _ = s.out.Write(l.print(nil, &reply{request: request{kind: code, module: l.obj}, err: err})) // an error sticks until Flush
	}
	return err
}

// targetAt takes the name of a machine off "shop:x86_64".
func (l *llvm) targetAt(module string) resolve.Target {
	if at := strings.LastIndexByte(module, ':'); at >= 0 {
		machine := module[at+1:]
		for _, family := range [...]string{"x86_64", "i386", "i686", "arm", "aarch64", "riscv", "ppc", "powerpc", "loongarch", "hexagon"} {
			if strings.HasPrefix(machine, family) && !strings.ContainsAny(machine, `/\.`) {
				return resolve.Target{Path: module[:at], Machine: machine}
			}
		}
	}
	return resolve.Target{Path: module, Machine: l.machine}
}

func (l *llvm) parse(line string) request {
	r := request{kind: code, shift: -l.adjustment, isRelative: l.isRelative}
	rest := strings.TrimRight(line, "\r")
	for asked, word := range [...]string{code: "CODE ", data: "DATA ", frame: "FRAME "} {
		if word != "" && strings.HasPrefix(rest, word) {
			r.kind, rest = kind(asked), rest[len(word):]
			break
		}
	}
	rest = l.parseModule(&r, strings.TrimLeft(rest, " "))
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	number, isNumber := parseNumber(word)
	switch {
	case r.module != "" && isNumber:
		r.address = number
	case r.module != "" && word != "" && (word[0] < '0' || word[0] > '9'):
		r.symbol = word
		at := strings.LastIndexByte(word, '+')
		if offset, hasOffset := parseNumber(word[at+1:]); at > 0 && hasOffset {
			r.symbol, r.address = word[:at], offset
		}
	default:
		r.kind = junk
		if strings.TrimSpace(line) != "" {
			l.say(fmt.Sprintf("'%s': want an object and a number or a symbol", line[:min(len(line), 200)]))
		}
	}
	return r
}

// parseModule returns what follows the object.
func (l *llvm) parseModule(r *request, text string) (rest string) {
	r.module, rest = l.obj, text
	id := l.buildID
	if l.obj == "" && l.buildID == "" {
		after, isID := strings.CutPrefix(text, "BUILDID:")
		r.module, rest = firstWord(strings.TrimLeft(strings.TrimPrefix(after, "FILE:"), " "))
		if isID {
			id = r.module
		}
	}
	r.target = l.targetAt(r.module)
	if id != "" {
		r.module, r.target = strings.ToUpper(id), resolve.Target{BuildID: strings.ToLower(id)}
	}
	return rest
}

func parseNumber(word string) (resolve.ELFAddress, bool) {
	number, err := strconv.ParseUint(word, 0, 64)
	return resolve.ELFAddress(number), err == nil && !strings.Contains(word, "_")
}

// callsOf returns the calls to print for a place, of which there is at least one.
func (l *llvm) callsOf(at *place, withInlines bool) []call {
	calls := callsOf(&at.Answer)
	if len(calls) == 0 {
		return make([]call, 1)
	}
	if !withInlines {
		// The tool takes the name from the symbol table, and so that of the outermost function.
		if outermost := calls[len(calls)-1]; l.style != gnuStyle && l.names == linkageNames {
			calls[0].function, calls[0].Start, calls[0].HasStart = outermost.function, outermost.Start, outermost.HasStart
		}
		calls = calls[:1]
	}
	for i := range calls {
		l.respell(&calls[i])
	}
	return calls
}

func (l *llvm) respell(c *call) {
	switch {
	case l.names == noNames:
		c.function = ""
	case l.names == shortNames && c.Name != "":
		c.function = c.Name
	}
	switch {
	case l.paths == baseNames:
		c.useBaseNames()
	case l.paths == relativePaths && c.Folder != "":
		c.file, c.DeclPath = strings.TrimPrefix(c.file, c.Folder+"/"), strings.TrimPrefix(c.DeclPath, c.Folder+"/")
	}
}

// callsFor returns all the calls of a reply. For a symbol there can be none.
func (l *llvm) callsFor(r *reply) (calls []call) {
	for i := range r.places {
		calls = append(calls, l.callsOf(&r.places[i], l.inlines && r.symbol == "")...)
	}
	if calls == nil && r.symbol == "" {
		return make([]call, 1)
	}
	return calls
}
