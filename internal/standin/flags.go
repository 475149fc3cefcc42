package standin

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A flag is one option of a tool. Both tools allow spellings that pflag does not.
type flag struct {
	// letters can each follow one dash, alone or in a bundle.
	letters string
	// names are separated by blanks.
	names string
	takes arity
	// set is given "" if there is no value.
	set func(value string) error
}

type arity uint8

const (
	noValue arity = iota
	// optionalValue must be joined to a long name by "=".
	optionalValue
	requiredValue
)

func setTo[T any](target *T, value T) func(string) error {
	return func(string) error {
		*target = value
		return nil
	}
}

func store(target *string) func(string) error {
	return func(value string) error {
		*target = value
		return nil
	}
}

func ignore(string) error { return nil }

// oneOf stores what a value stands for.
func oneOf[T any](target *T, meanings map[string]T) func(string) error {
	return func(value string) error {
		meaning, known := meanings[value]
		if !known {
			return fmt.Errorf("%q is no value that it takes", value)
		}
		*target = meaning
		return nil
	}
}

// A flagParser reads flags wherever they stand among the arguments.
type flagParser struct {
	flags []flag
	// asLLVM lets a long name follow one dash, and "=" follow a letter. Otherwise, as
	// with GNU, a long name can be cut short.
	asLLVM bool
	rest   []string
}

func (p *flagParser) parse(args []string) (others []string, err error) {
	for p.rest = args; len(p.rest) > 0 && err == nil; {
		arg := p.next()
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case arg == "--":
			return append(others, p.rest...), nil
		case len(arg) < 2 || arg[0] != '-':
			others = append(others, arg)
		case arg[1] == '-', p.asLLVM && p.named(name) != nil:
			err = p.long(arg, name)
		default:
			err = p.bundle(arg[1:])
		}
	}
	return others, err
}

func (p *flagParser) next() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

// named returns nil for a name that no flag has, or several.
func (p *flagParser) named(name string) (found *flag) {
	begun := 0
	for i := range p.flags {
		names := strings.Fields(p.flags[i].names)
		if slices.Contains(names, name) {
			return &p.flags[i]
		}
		if slices.ContainsFunc(names, func(whole string) bool { return strings.HasPrefix(whole, name) }) {
			found = &p.flags[i]
			begun++
		}
	}
	if p.asLLVM || begun != 1 {
		return nil
	}
	return found
}

func (p *flagParser) long(arg, name string) error {
	spelled, value, isJoined := strings.Cut(arg, "=")
	f := p.named(name)
	switch {
	case f == nil:
		return fmt.Errorf("unknown flag %s", spelled)
	case isJoined && f.takes == noValue:
		return fmt.Errorf("%s takes no value", spelled)
	}
	return p.apply(f, spelled, value, isJoined)
}

func (p *flagParser) bundle(letters string) error {
	for i, letter := range letters {
		at := slices.IndexFunc(p.flags, func(f flag) bool { return strings.ContainsRune(f.letters, letter) })
		if at < 0 {
			return fmt.Errorf("unknown flag -%c", letter)
		}
		f, spelled, after := &p.flags[at], "-"+string(letter), letters[i+1:]
		if value, isJoined := strings.CutPrefix(after, "="); isJoined && p.asLLVM && f.takes != noValue {
			return p.apply(f, spelled, value, true)
		}
		if f.takes == requiredValue {
			return p.apply(f, spelled, after, after != "")
		}
		if err := p.apply(f, spelled, "", false); err != nil {
			return err
		}
	}
	return nil
}

func (p *flagParser) apply(f *flag, spelled, value string, isJoined bool) error {
	if f.takes == requiredValue && !isJoined {
		if len(p.rest) == 0 {
			return fmt.Errorf("%s needs a value", spelled)
		}
		value = p.next()
	}
	if err := f.set(value); err != nil {
		return fmt.Errorf("%s: %w", spelled, err)
	}
	return nil
}

// withResponseFiles puts the words of a file in the place of "@file". Both tools
// leave that as it is if they cannot read the file.
func withResponseFiles(args []string) (all []string) {
	const maxSize = 64 << 20
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		if info, err := os.Stat(path); !isFile || err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
			all = append(all, arg)
			continue
		}
		text, _ := os.ReadFile(path) // an empty one is no error either
		for rest := strings.TrimSpace(string(text)); rest != ""; rest = strings.TrimSpace(rest) {
			var word string
			word, rest = firstWord(rest)
			all = append(all, word)
		}
	}
	return all
}

// firstWord takes the quotes off a word that has them.
func firstWord(text string) (word, rest string) {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		word, rest, _ = strings.Cut(text[1:], text[:1])
		return word, rest
	}
	if end := strings.IndexAny(text, " \t\r\n"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}
