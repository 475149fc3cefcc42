package triage

import (
	"slices"
	"strings"

	"btfilt/resolve"
)

// afterUnseenHandler drops a signal's handler where only names show it. That is
// so in a log from another machine, whose trampoline cannot be seen:
//
//	shop(_Z13crash_handleri+0x2d)[0x4ae7fd]
//	/lib/libc.so.6(+0x354c0)[0x7f5df8df24c0]
func afterUnseenHandler(t *resolve.Trace, steps []Step) []Step {
	const maxHandlerSteps = 12
	isMarked := func(f resolve.Frame) bool { return f.Trampoline || f.Interrupted }
	mayBeHandled := isSignal(t.Logged.Crash) || isDeliberate(t.Logged)
	if !mayBeHandled || slices.ContainsFunc(t.Frames, isMarked) {
		return steps
	}
	for i := 1; i < min(len(steps)-1, maxHandlerSteps); i++ {
		if steps[i-1].short == "main" || IsStartUp(steps[i].short) || IsStartUp(steps[i+1].short) {
			break
		}
		if isUnseenTrampoline(steps[:i], steps[i]) && slices.ContainsFunc(steps[i+1:], isBlamable) {
			return steps[i+1:]
		}
	}
	// An unwinder that follows frame pointers shows no trampoline at all.
	for i := 1; i < min(len(steps), maxHandlerSteps); i++ {
		if isHandlerName(steps[i].short) && printsStack(steps[:i]) && slices.ContainsFunc(steps[i+1:], isBlamable) {
			return steps[i+1:]
		}
	}
	return steps
}

func isUnseenTrampoline(above []Step, s Step) bool {
	switch s.short {
	case "__restore_rt", "_sigtramp", "__kernel_rt_sigreturn", "__kernel_sigreturn":
		return true
	}
	handler := above[len(above)-1]
	if isHandlerName(handler.short) {
		return s.role == cRuntime || s.role == stray
	}
	// Any function may be the handler, if all that it does is print the stack.
	return s.role == cRuntime && s.short == "" && handler.role == users &&
		(handler.short == "handler" || printsStack(above) || printsStack(above[:len(above)-1]))
}

// printsStack reports whether steps do nothing but take a stack and report it.
func printsStack(steps []Step) bool {
	doesMore := func(s Step) bool { return isUsers(s) && s.short != "" && shapeOf(s.short) != reports }
	takesStack := func(s Step) bool { return namesStack(wordsOf(s.short)) }
	return slices.ContainsFunc(steps, takesStack) && !slices.ContainsFunc(steps, doesMore)
}

// isHandlerName recognises one such as crash_handler, on_segv, sighandler or sig_fault.
func isHandlerName(name string) bool {
	const (
		signals vocabulary = " sig signal signals sigsegv sigabrt sigbus sigill sigfpe segv segfault "
		causes  vocabulary = signals + " crash fault fatal abort "
		verbs   vocabulary = " on catch caught action fault crash fatal "
	)
	words := wordsOf(unqualified(name))
	isCauseHandler := func(word string) bool {
		cause, _, handles := strings.Cut(word, "handle")
		return handles && (causes.has(cause) || slices.ContainsFunc(wordsOf(name), causes.has))
	}
	return slices.ContainsFunc(words, isCauseHandler) || slices.ContainsFunc(words, signals.has) && slices.ContainsFunc(words, verbs.has)
}
