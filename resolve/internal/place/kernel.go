package place

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/source"
)

// This file places frames such as "cart_poll+0x1a/0x40 [cart]". An address beside
// one is not used: it is moved at each boot, and often hashed or hidden.

// kernelFacts are what has been worked out about a kernel or a module.
type kernelFacts struct {
	release     string
	releaseRead bool
	// chains holds the places of the addresses that namesakes were compared at.
	chains map[source.Address][]source.Location
}

// isKernels goes by the size in "do_exit+0x1a/0x90", which only the kernel prints.
func isKernels(logged *parse.Frame) bool { return logged.SymbolSize != 0 }

// placeInKernel places the frames of vmlinux or of one module, or fails each.
func (p *Placer) placeInKernel(group []*frame) {
	chosen := p.chooseKernelFile(group[0].name, group)
	for _, f := range group {
		p.noteRepeatedFault(f)
		if chosen.target == nil {
			f.fail(chosen.problem, chosen.cause)
			continue
		}
		p.placeInKernelFile(f, chosen.target)
	}
}

// noteRepeatedFault is for all but x86, whose stacks start with the faulting instruction again:
//
//	pc : cart_poll+0x1a/0x40
//	Call trace:
//	 cart_poll+0x1a/0x40
func (p *Placer) noteRepeatedFault(f *frame) {
	first, logged := p.frames[0].logged, f.logged
	isSame := logged.Symbol == first.Symbol && logged.SymbolOffset == first.SymbolOffset && logged.Object == first.Object
	if first.Interrupted && isSame && !logged.Doubtful {
		f.position, f.Interrupted = parse.Exact, true
	}
}

func (p *Placer) placeInKernelFile(f *frame, t *target) {
	logged := f.logged
	f.target = t
	var sites []source.Address
	for _, function := range t.functionsOfSize(logged) {
		sites = append(sites, address.InFunction(function.Start, logged.SymbolOffset))
	}
	if f.position == parse.ReturnAddress && slices.ContainsFunc(sites, t.followsCall) {
		sites = slices.DeleteFunc(sites, func(a source.Address) bool { return !t.followsCall(a) })
	}
	if len(sites) == 0 {
		f.fail(NoDebugInfo, &Cause{Detail: fmt.Sprintf("it has no symbol %s of size %#x", logged.Symbol, logged.SymbolSize)})
		return
	}
	if f.position == parse.ReturnAddress && !t.followsCall(sites[0]) {
		if logged.Doubtful && (t.Code.Readable() || logged.SymbolOffset == logged.SymbolSize) {
			// "? idle+0x70/0x70" is a pointer to the function after idle, and no call.
			f.fail(OutsideCode, nil)
			return
		}
		if p.wasRunning(f) {
			f.position = parse.Exact
		}
	}
	if !t.agreeAt(sites, address.StepFor(f.position)) {
		f.fail(NoDebugInfo, &Cause{
			Detail: fmt.Sprintf("%d functions are called %s and have size %#x", len(sites), logged.Symbol, logged.SymbolSize),
			Advice: "the log does not tell them apart",
		})
		return
	}
	f.Address, f.placed = sites[0], true
}

func (t *target) followsCall(a source.Address) bool {
	return t.Code.FollowsCall(t.Code.WithoutThumbBit(a))
}

// wasRunning reports whether a frame that follows no call is the instruction
// that an interrupt stopped. Most stacks do not mark it.
func (p *Placer) wasRunning(f *frame) bool {
	code := &f.target.Code
	switch {
	case f.logged.SymbolOffset == 0: // a step back would leave the function
		return true
	case !code.Readable():
		return false
	case code.Alignment() > 1:
		return true
	}
	// On x86 the kernel writes calls over other code as it starts, so it takes more.
	return f.index > 0 && isInterruptEntry(p.frames[f.index-1].logged.Symbol)
}

// isInterruptEntry recognises the x86 code that an interrupt or a trap starts in.
func isInterruptEntry(name string) bool {
	return strings.HasPrefix(name, "asm_") || strings.HasSuffix(name, "_interrupt") || name == "ret_from_intr" || name == "page_fault"
}

// namesakes allows for the dot that big-endian PowerPC puts before the name of a function's code.
func (t *target) namesakes(logged *parse.Frame) []source.Range {
	functions := t.Symbols().Named(logged.Symbol)
	if len(functions) == 0 {
		return t.Symbols().Named(strings.TrimPrefix(logged.Symbol, "."))
	}
	return functions
}

// functionsOfSize returns the functions of the logged name that the logged size suits best.
func (t *target) functionsOfSize(logged *parse.Frame) (functions []source.Range) {
	best := symtab.PossibleSpan
	for _, function := range t.namesakes(logged) {
		span := t.Symbols().SpanOf(function, address.InFunction(function.Start, logged.SymbolSize), t.CodeSections)
		if span > best {
			best, functions = span, nil
		}
		if span == best {
			functions = append(functions, function)
		}
	}
	return functions
}

// agreeAt reports whether it makes no difference which site is meant, as when a
// header's static function was compiled into several files.
func (t *target) agreeAt(sites []source.Address, step address.Step) bool {
	for _, other := range sites[1:] {
		if !slices.EqualFunc(t.chainAt(step.Back(sites[0])), t.chainAt(step.Back(other)), isSameLine) {
			return false
		}
	}
	return true
}

func isSameLine(a, b source.Location) bool {
	return a.Function == b.Function && a.Line == b.Line && path.Clean(a.File) == path.Clean(b.File)
}

func (t *target) chainAt(a source.Address) []source.Location {
	chain, known := t.kernel.chains[a]
	if known {
		return chain
	}
	queries := []source.Query{{Address: a}}
	_ = t.Answer(queries) // any damage is told of when the frame is looked up
	if t.kernel.chains == nil {
		t.kernel.chains = map[source.Address][]source.Location{}
	}
	t.kernel.chains[a] = queries[0].Chain
	return queries[0].Chain
}
