package triage

import (
	"slices"
	"strings"

	"btfilt/parse"
)

// This file knows the functions that report a failure which their caller found.

// isFatalReporter recognises those of well-known projects that never return.
func isFatalReporter(name string) bool {
	switch name {
	case "V8_Fatal", "V8_Dcheck", "node::Abort", "node::Assert", "node::OnFatalError", "smb_panic", "qt_assert", "qt_assert_x", "qFatal",
		"QMessageLogger::fatal", "__assert", "__assert2", "__android_log_assert", "art::Runtime::Abort", "ExceptionalCondition":
		return true
	}
	return hasAnyPrefix(name, "g_assertion_message", "log_assert_failed", "_Py_FatalError", "Py_FatalError")
}

// isReporter recognises the other logging, checking and unwinding of well-known projects.
func isReporter(name string) bool {
	switch name {
	case "g_log", "g_logv", "g_abort", "g_error", "g_return_if_fail_warning", "g_warn_message", "qt_message_fatal", "qt_message_output", "qAbort",
		"qTerminate", "log_stack_trace", "smb_panic_s3", "smb_panic_log", "_Py_DumpStack", "async_safe_fatal", "__fortify_fatal":
		return true
	}
	glib := hasAnyPrefix(name, "g_log_", "_g_log_", "g_on_error_")
	chromium := hasAnyPrefix(name, "base::debug::", "base::ImmediateCrash", "logging::LogMessage", "logging::Check", "logging::DCheck",
		"logging::NotReached", "logging::ErrnoLogMessage", "logging::RawCheck", "rtc::webrtc_checks_impl::", "webrtc::webrtc_checks_impl::")
	v8 := hasAnyPrefix(name, "v8::base::OS::Abort", "v8::base::debug::", "v8::base::DefaultDcheckHandler", "v8::Utils::ReportApiFailure",
		"v8::Utils::ApiCheck", "v8::api_internal::ToLocalEmpty", "v8::api_internal::FromJustIsNothing", "node::NodePlatform::GetStackTracePrinter")
	glog := hasAnyPrefix(name, "google::LogMessage", "google::ErrnoLogMessage", "google::logging_fail", "google::DumpStackTrace",
		"google::FailureSignalHandler", "google::glog_internal_namespace_::", "google::RawLog__", "google::protobuf::internal::Log")
	android := hasAnyPrefix(name, "__android_log_", "android::base::LogMessage", "android::base::DefaultAborter", "android::base::SetAborter")
	golang := hasAnyPrefix(name, "go.uber.org/zap", "github.com/sirupsen/logrus.", "github.com/rs/zerolog", "k8s.io/klog", "github.com/golang/glog.")
	return glib || chromium || v8 || glog || android || golang || hasAnyPrefix(name, "QMessageLogger::", "folly::symbolizer::", "boost::stacktrace::")
}

// isDeliberate reports whether the program chose to stop, or to print its stack.
// In any other crash, a function that reports may itself be at fault.
func isDeliberate(t *parse.Trace) bool {
	switch t.Crash {
	case "SIGABRT", "SIGTRAP", "TRAP", "SIGILL", "assertion", "exception", "fatal-error", "backtrace", "deadly-signal", "exit":
		return true
	case "panic":
		return !strings.HasPrefix(t.Title, "panic: runtime error: ")
	}
	return false
}

// markReporters makes machinery of a team's own helpers at the top of a stack,
// and of the nameless code that any reporter calls, if that leaves a caller.
func markReporters(steps []Step) {
	end := 0
	for i, s := range steps {
		if s.role == testBody {
			break
		}
		if s.role != users || s.short == "" {
			if isReporter(s.short) && slices.ContainsFunc(steps[i+1:], isUsers) {
				end = i + 1
			}
			continue
		}
		shape := shapeOf(s.short)
		isHelper := shape == reports || shape == mayReport && i > 0 && givesUp(steps[i-1].short)
		if !isHelper || !slices.ContainsFunc(steps[i+1:], isUsers) {
			break
		}
		end = i + 1
	}
	for i := range steps[:end] {
		steps[i].role = machinery
		steps[i].Machinery = true
	}
}

// givesUp recognises a call that ends a program with no condition of its own.
func givesUp(name string) bool {
	return name == "panic" || hasAnySuffix(name, "abort", "__cxa_throw", "::panic_fmt") && isFailing(name)
}

// A shape is what a function's name suggests.
type shape uint8

const (
	works shape = iota
	// mayReport is for a name such as shop_abort, which is built like txn_abort.
	mayReport
	reports
)

// The words of which reporters' names are made.
const (
	// fatalWords mean a reporter after any one word: a project's prefix.
	fatalWords vocabulary = " assert assertion panic fatal die croak unreachable notreached backtrace stacktrace traceback "
	// failureWords are also used of things other than the program.
	failureWords vocabulary = " abort fail failed failure error err bug bail terminate throw log must violation violated "
	// actionWords say what is checked, or done about it.
	actionWords vocabulary = " check dcheck verify require expect ensure invariant precondition contract report print dump show raise exception exit "
	fillerWords vocabulary = " with and or if on at to not no now do impl internal helper handler handle hook func fn message msg fmt format va errno" +
		" stderr write get capture collect current native stack trace crash debug dbg slow cold ex v f "
)

// shapeOf goes by the end of a name. A reporter's names nothing of the program's
// own there: assert_failed reports, while assert_valid_cart works.
func shapeOf(name string) shape {
	words := wordsOf(unqualified(name))
	fatal, failures, actions := 0, 0, 0
	start := len(words)
	for ; start > 0 && isReportersWord(words[start-1]); start-- {
		switch word := plainWord(words[start-1]); {
		case fatalWords.has(word):
			fatal++
		case failureWords.has(word):
			failures++
		case actionWords.has(word):
			actions++
		}
	}
	if namesStack(words[start:]) {
		fatal++
	}
	// A class or namespace is a prefix too, as in Transaction::abort. Go's always have one.
	hasPrefix := start > 0 || strings.Contains(name, "::") || strings.Contains(name, ").")
	switch {
	case fatal+failures == 0:
		return works
	case fatal+failures+actions > 1 && (fatal > 0 || start <= 1), fatal > 0 && start <= 1, !hasPrefix:
		return reports
	case start <= 1:
		return mayReport
	}
	return works
}

// isReportersWord includes a variant's number, as in smb_panic_s3.
func isReportersWord(word string) bool {
	return len(strings.TrimRight(word, digits)) <= 1 || (fatalWords + failureWords + actionWords + fillerWords).has(plainWord(word))
}

// plainWord undoes the C library's habits: fatalf, vpanic, xassert, errx.
func plainWord(word string) string {
	word = strings.TrimRight(word, digits)
	for _, bare := range [...]string{word, strings.TrimLeft(word, "vx"), strings.TrimRight(word, "fvx"), strings.Trim(word, "fvx")} {
		if (fatalWords + failureWords).has(bare) {
			return bare
		}
	}
	return word
}

// namesStack reports whether the words of a name are about a call stack.
func namesStack(words []string) bool {
	const (
		stacks vocabulary = " backtrace stacktrace traceback callstack "
		pairs  vocabulary = " stack+trace back+trace print+trace dump+trace print+stack dump+stack stack+dump "
	)
	for i, word := range words {
		if stacks.has(word) || i > 0 && pairs.has(words[i-1]+"+"+word) {
			return true
		}
	}
	return false
}
