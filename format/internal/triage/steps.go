package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve"
)

// A role says whose code a step is.
type role uint8

const (
	// users is the program's, or any library's that is not listed as another's.
	users role = iota
	// testBody is the user's too, but leads to a bug more often than it has one.
	testBody
	// stray is an address with no name and no object.
	stray
	// platform is a well-known library such as GLib.
	platform
	// cRuntime lies in the C or C++ library, the loader or a sanitizer.
	cRuntime
	// testLibrary lies in a test framework that calls nothing of the user's but tests.
	testLibrary
	// machinery is known by its name or source to work for its caller.
	machinery
)

func isUsers(s Step) bool           { return s.role == users || s.role == testBody }
func isUsersNative(s Step) bool     { return isUsers(s) && s.inObject }
func isBody(s Step) bool            { return s.role == testBody }
func isPlatformOrStray(s Step) bool { return s.role == platform || s.role == stray }
func isBlamable(s Step) bool        { return isUsers(s) || isPlatformOrStray(s) }

// steps returns the stack from where the program failed, without signal
// handlers, start-up code and the runner of a test.
func (s *Signer) steps(t *resolve.Trace) []Step {
	language := parse.TraitsOf(t.Logged).Language
	steps := s.fromFailure(t.Frames, language)
	if language == parse.Kernel {
		steps = fromKernelFailure(steps)
	} else {
		steps = afterUnseenHandler(t, steps)
	}
	if end := slices.IndexFunc(steps, func(s Step) bool { return IsStartUp(s.short) }); end > 0 {
		steps = steps[:end]
	}
	if end := slices.IndexFunc(steps, func(s Step) bool { return isMain(s.short) }); end >= 0 {
		steps = steps[:end+1]
	}
	markBody(steps)
	steps = beforeRunner(steps)
	if isDeliberate(t.Logged) {
		markReporters(steps)
	}
	return steps
}

// fromFailure starts at the outermost signal or call that gives up.
func (s *Signer) fromFailure(frames []resolve.Frame, language parse.Language) (steps []Step) {
	for i := range frames {
		f := &frames[i]
		if f.Interrupted && (f.Logged.Address != 0 || !f.Logged.HasAddress) {
			steps = steps[:0]
		}
		if f.Trampoline {
			steps = steps[:0]
			continue
		}
		chain := slices.Collect(f.Calls())
		if f.Logged.Doubtful || len(chain) == 0 && f.Problem == resolve.OutsideCode && f.Object == "" {
			continue
		}
		if len(chain) == 0 {
			chain = make([]resolve.Call, 1)
		}
		for _, at := range chain {
			step := s.step(language, f, at)
			if isFailing(step.short) || isExceptionDispatch(step.short) || step.short == "panic" && language == parse.Go {
				steps = steps[:0]
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func (s *Signer) step(language parse.Language, f *resolve.Frame, at resolve.Call) Step {
	is := s.identify(site{at.Function, at.File, f.Object, language})
	step := Step{Call: at, short: is.short, inObject: f.Object != "", label: is.label, role: is.role}
	step.Machinery = f.System || is.generated || is.role != users && is.role != stray
	// A library's template arguments would bury the user's frames, and Rust logs its names with hashes.
	if step.Machinery || language == parse.Rust && len(f.Locations) == 0 {
		step.Function = step.short
	}
	if step.short == "" {
		address := addressIn(f)
		step.Address = address
		if step.inObject {
			step.Address = logpath.Base(f.Object) + address
		}
		step.label += address
	}
	return step
}

// addressIn spells what ASLR keeps of a frame's address, to follow its object's name.
func addressIn(f *resolve.Frame) string {
	switch {
	case f.Object == "":
		return fmt.Sprintf("0x...%03x", cmp.Or(uint64(f.Logged.Address), uint64(f.Logged.Offset))%4096)
	case f.HasELFAddress || f.Logged.Offset != 0:
		return fmt.Sprintf("+%#x", cmp.Or(uint64(f.ELFAddress), uint64(f.Logged.Offset)))
	}
	return fmt.Sprintf("+0x...%03x", f.Logged.Address%4096)
}

// A site is all that says whose a function is. Any part can be unknown.
type site struct {
	function, file, object string
	language               parse.Language
}

// An identity is what a site comes to. With no function, the label is the object's.
type identity struct {
	short, label string
	role         role
	generated    bool // it stands for the user's function, but has none of their source
}

// IsUsers reports whether a function is the program's own, and not one that works for it.
func (s *Signer) IsUsers(function, file, object string) bool {
	return s.identify(site{function: function, file: file, object: object}).role == users
}

func (s *Signer) identify(at site) identity {
	const maxRemembered = 50_000
	is, known := s.known[at]
	if known {
		return is
	}
	// Not every producer spells out an anonymous namespace.
	is.short = strings.ReplaceAll(resolve.Short.Spell(at.function), "(anonymous namespace)::", "")
	is.label = labelOf(is.short, at)
	is.generated = cgoCallee(is.short) != ""
	is.role = s.roleOf(cmp.Or(cgoCallee(is.short), is.short), at)
	if len(s.known) == maxRemembered {
		clear(s.known)
	}
	s.known[at] = is
	return is
}

func labelOf(name string, at site) string {
	switch {
	case name == "":
		return unversioned(at.object)
	case isMain(name):
		return "main"
	case at.language == parse.Kernel:
		return kernelLabel(name)
	case at.language == parse.Python && strings.HasPrefix(name, "<"): // every file has a <module>
		return logpath.Base(at.file) + ":" + name
	}
	return cmp.Or(cgoCallee(name), name)
}

func (s *Signer) roleOf(name string, at site) role {
	rust := at.language == parse.Rust || strings.HasSuffix(at.file, ".rs")
	isIgnored := func(re *regexp.Regexp) bool { return name != "" && re.FindString(name) == name }
	library := roleOfObject(at.object)
	switch {
	case library == cRuntime || library == testLibrary:
		return library
	case isMachinery(name, at.file, rust), at.language == parse.Kernel && isKernelMachinery(name), slices.ContainsFunc(s.ignore, isIgnored):
		return machinery
	case isPlatformFunction(name, at.file):
		return platform
	case name == "" && at.object == "":
		return stray
	}
	return library
}
