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

// A config is the command line.
type config struct {
	resolveOptions resolve.Options
	formatOptions  format.Options
	inputs         []input
	baselines      []string

	format            format.Format
	formatGiven       bool // otherwise each log's opening can call for another
	color             string
	short, noDemangle bool
	failOn            conditions
	verbosity         verbosity
	help, version     bool
}

// conditions are those of --fail-on.
type conditions struct{ crash, newCrash, unresolved bool }

func parseFlags(args []string) (*config, error) {
	c := &config{format: format.Default(), color: "auto", verbosity: normal}
	flags := c.flagSet()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case c.formatOptions.Context < 0:
		return nil, errors.New("--context cannot be negative")
	case slices.Contains(slices.Concat(c.resolveOptions.Objects, c.resolveOptions.DebugDirs, c.resolveOptions.Maps), ""):
		return nil, errors.New("-e, -d and --map cannot be empty")
	case slices.Contains(c.baselines, ""):
		return nil, errors.New("--baseline cannot be empty")
	case c.failOn.newCrash && len(c.baselines) == 0:
		return nil, errors.New("--fail-on new needs a --baseline")
	case flags.Changed("pid") && c.resolveOptions.PID <= 0:
		return nil, errors.New("--pid must be positive")
	}
	c.inputs = inputsFor(flags.Args(), len(c.resolveOptions.Objects)+len(c.resolveOptions.Maps) > 0)
	return c, nil
}

// flagSet leaves describing the flags to [usage].
func (c *config) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("btfilt", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(expandThriftAbbreviation)
	flags.StringArrayVarP(&c.resolveOptions.Objects, "exe", "e", nil, "")
	flags.StringArrayVarP(&c.resolveOptions.DebugDirs, "debug-dir", "d", nil, "")
	flags.StringArrayVar(&c.resolveOptions.Maps, "map", nil, "")
	flags.Func("as", "", func(string) error { return errors.New("it must be the first argument") }) // where toolFor takes it
	flags.IntVar(&c.resolveOptions.PID, "pid", 0, "")
	flags.Func("format", "", c.setFormat)
	flags.StringVar(&c.formatOptions.Weight, "weight", "", "")
	flags.BoolVar(&c.short, "short", false, "")
	flags.BoolVar(&c.noDemangle, "no-demangle", false, "")
	flags.BoolVar(&c.formatOptions.NoFunctions, "no-functions", false, "")
	flags.IntVar(&c.formatOptions.Context, "context", 0, "")
	flags.Func("source-prefix", "", c.addSourcePrefix)
	flags.Func("signature-ignore", "", c.addSignatureIgnore)
	flags.Func("color", "", c.setColor)
	flags.StringArrayVar(&c.baselines, "baseline", nil, "")
	flags.Func("fail-on", "", c.addFailOn)
	flags.BoolFuncP("quiet", "q", "", c.setVerbosity(quiet))
	flags.BoolFuncP("verbose", "v", "", c.setVerbosity(verbose))
	flags.BoolVar(&c.version, "version", false, "")
	flags.BoolVarP(&c.help, "help", "h", false, "")
	return flags
}

func formatNames() []string {
	names := []string{"auto"}
	for _, f := range format.All() {
		names = append(names, f.Name)
	}
	return names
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

func (c *config) setFormat(name string) error {
	c.format, c.formatGiven = format.Named(name)
	if !c.formatGiven {
		c.format = format.Default()
	}
	return checkOneOf(name, formatNames()...)
}

func (c *config) setColor(when string) error {
	c.color = when
	return checkOneOf(when, "auto", "always", "never")
}

func checkOneOf(value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("want one of %s", strings.Join(allowed, ", "))
	}
	return nil
}

// setVerbosity lets the last of -q and -v win.
func (c *config) setVerbosity(level verbosity) func(string) error {
	return func(value string) error {
		if value != "true" {
			return errors.New("it takes no value")
		}
		c.verbosity = level
		return nil
	}
}

func (c *config) addSourcePrefix(value string) error {
	old, replacement, ok := strings.Cut(value, "=")
	if !ok || old == "" {
		return errors.New("want OLD=NEW")
	}
	c.formatOptions.SourcePrefixes = append(c.formatOptions.SourcePrefixes, format.Prefix{Old: old, New: replacement})
	return nil
}

func (c *config) addSignatureIgnore(value string) error {
	re, err := regexp.Compile(value)
	c.formatOptions.SignatureIgnore = append(c.formatOptions.SignatureIgnore, re)
	return err
}

func (c *config) addFailOn(list string) error {
	for condition := range strings.SplitSeq(list, ",") {
		switch condition {
		case "crash":
			c.failOn.crash = true
		case "new":
			c.failOn.newCrash = true
		case "unresolved":
			c.failOn.unresolved = true
		default:
			return errors.New("want crash, unresolved or new, or several with commas")
		}
	}
	return nil
}

// style returns how a format spells names.
func (c *config) style(f format.Format) resolve.Style {
	switch {
	case c.noDemangle:
		return resolve.Mangled
	case c.short:
		return resolve.Short
	}
	return f.Style
}
