package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"btfilt/format"
	"btfilt/resolve"
)

const usage = `Usage: btfilt [flags] [FILE...]
       btfilt -e OBJECT ADDRESS...

Adds the function, file and line to every native stack frame in a log.
With no FILE, or with -, it reads standard input.

Finding files:
  -e, --exe FILE               a program, library or debug file to use
  -d, --debug-dir DIR          a build-ID store, sysroot or build tree to search
      --map FILE               a perf map, symbol list or saved memory map
      --pid PID                take maps and files from a running process

Output:
      --format NAME            auto (default), text, thrift, sanitizer, json,
                               folded, summary or github
      --short                  names without parameters and template arguments
      --no-demangle            names as the linker spells them
      --no-functions           only files and lines
      --context N              N source lines around each location
      --source-prefix OLD=NEW  rewrite the start of source paths
      --signature-ignore REGEX functions to leave out of crash signatures
      --color WHEN             auto (default), always or never
      --fail-on LIST           exit 3 on a crash, on an unresolved frame, or on
                               either: crash,unresolved
  -q, --quiet                  do not say why frames went unresolved
  -v, --verbose                also list each place that was searched
      --version                print the version
  -h, --help                   print this help

-e, -d, --map, --source-prefix and --signature-ignore can be repeated.

Examples:
  ./shop 2>&1 | btfilt                    watch a program crash
  btfilt -d build crash.log               a log from another machine
  btfilt -e shop 0x121a                   one address, like addr2line
  btfilt --format summary logs/*.log      how many different crashes?
  btfilt profile.txt                      Thrift's virtual call profile
  perf script --show-mmap-events --show-task-events | btfilt --format folded

Environment: DEBUGINFOD_URLS, BTFILT_CACHE (a folder, or off), NO_COLOR.
Exit status: 0 filtered, 1 a file failed, 2 wrong usage, 3 --fail-on.
`

// A config is the command line.
type config struct {
	resolve resolve.Options
	format  format.Options
	inputs  []input

	formatName, color             string
	short, noDemangle             bool
	failOnCrash, failOnUnresolved bool
	verbosity                     verbosity
	help, version                 bool
}

func parseFlags(args []string) (*config, error) {
	c := &config{formatName: "auto", color: "auto", verbosity: normal}
	flags := c.flagSet()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case c.format.Context < 0:
		return nil, errors.New("--context cannot be negative")
	case slices.Contains(slices.Concat(c.resolve.Objects, c.resolve.DebugDirs, c.resolve.Maps), ""):
		return nil, errors.New("-e, -d and --map cannot be empty")
	case flags.Changed("pid") && c.resolve.PID <= 0:
		return nil, errors.New("--pid must be positive")
	}
	c.inputs = inputsFor(flags.Args(), len(c.resolve.Objects) > 0)
	return c, nil
}

// flagSet leaves describing the flags to [usage].
func (c *config) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("btfilt", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(expandThriftAbbreviation)
	flags.StringArrayVarP(&c.resolve.Objects, "exe", "e", nil, "")
	flags.StringArrayVarP(&c.resolve.DebugDirs, "debug-dir", "d", nil, "")
	flags.StringArrayVar(&c.resolve.Maps, "map", nil, "")
	flags.IntVar(&c.resolve.PID, "pid", 0, "")
	flags.Func("format", "", oneOf(&c.formatName, formatNames()...))
	flags.BoolVar(&c.short, "short", false, "")
	flags.BoolVar(&c.noDemangle, "no-demangle", false, "")
	flags.BoolVar(&c.format.NoFunctions, "no-functions", false, "")
	flags.IntVar(&c.format.Context, "context", 0, "")
	flags.Func("source-prefix", "", c.addSourcePrefix)
	flags.Func("signature-ignore", "", c.addSignatureIgnore)
	flags.Func("color", "", oneOf(&c.color, "auto", "always", "never"))
	flags.Func("fail-on", "", c.addFailOn)
	flags.BoolFuncP("quiet", "q", "", c.setVerbosity(quiet))
	flags.BoolFuncP("verbose", "v", "", c.setVerbosity(verbose))
	flags.BoolVar(&c.version, "version", false, "")
	flags.BoolVarP(&c.help, "help", "h", false, "")
	return flags
}

func formatNames() []string {
	return []string{"auto", "text", "thrift", "sanitizer", "json", "folded", "summary", "github"}
}

// expandThriftAbbreviation accepts the shortened flags that Thrift's script does.
func expandThriftAbbreviation(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	const ambiguous = "no-"
	for _, full := range [...]string{"no-functions", "no-demangle", "help"} {
		if strings.HasPrefix(full, name) && !strings.HasPrefix(ambiguous, name) {
			return pflag.NormalizedName(full)
		}
	}
	return pflag.NormalizedName(name)
}

func oneOf(choice *string, allowed ...string) func(string) error {
	return func(value string) error {
		if *choice = value; !slices.Contains(allowed, value) {
			return fmt.Errorf("want one of %s", strings.Join(allowed, ", "))
		}
		return nil
	}
}

// setVerbosity lets the last of -q and -v win.
func (c *config) setVerbosity(level verbosity) func(string) error {
	return func(value string) error {
		if c.verbosity = level; value != "true" {
			return errors.New("it takes no value")
		}
		return nil
	}
}

func (c *config) addSourcePrefix(value string) error {
	old, replacement, ok := strings.Cut(value, "=")
	if !ok || old == "" {
		return errors.New("want OLD=NEW")
	}
	c.format.SourcePrefixes = append(c.format.SourcePrefixes, format.Prefix{Old: old, New: replacement})
	return nil
}

func (c *config) addSignatureIgnore(value string) error {
	re, err := regexp.Compile(value)
	c.format.SignatureIgnore = append(c.format.SignatureIgnore, re)
	return err
}

func (c *config) addFailOn(list string) error {
	for condition := range strings.SplitSeq(list, ",") {
		switch condition {
		case "crash":
			c.failOnCrash = true
		case "unresolved":
			c.failOnUnresolved = true
		default:
			return errors.New("want crash, unresolved or both, with a comma")
		}
	}
	return nil
}

// style returns how a format spells names.
func (c *config) style(formatName string) resolve.Style {
	switch {
	case c.noDemangle:
		return resolve.Mangled
	case c.short:
		return resolve.Short
	case formatName == "thrift":
		return resolve.Verbose
	}
	return resolve.Readable
}
