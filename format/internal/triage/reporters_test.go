package triage

import (
	"strings"
	"testing"

	"btfilt/parse"
)

func TestKnownReportersGiveWay(t *testing.T) {
	for _, above := range []string{
		"abort < g_assertion_message < g_assertion_message_cmpnum",
		"g_log_structured_array < g_log_default_handler < shop! < g_logv < g_log",
		"base::debug::StackTrace::StackTrace() < logging::LogMessage::Flush() < logging::CheckError::~CheckError()",
		"node::DumpNativeBacktrace < node! < V8_Fatal(char const*, ...)",
		"log_stack_trace < smb_panic_s3 < smb_panic",
		"absl::log_internal::LogMessage::Die() < absl::log_internal::LogMessageFatal::~LogMessageFatal()",
		"google::LogMessage::Fail() < google::LogMessageFatal::~LogMessageFatal()",
		"abort < qAbort < QMessageLogger::fatal < qt_assert",
		"abort < log_assert_failed_unreachable",
		"abort < __android_log_default_aborter < android::base::LogMessage::~LogMessage()",
		"abort < libart.so!art::Runtime::Abort < libart.so!art::JavaVMExt::JniAbort",
	} {
		assertEqual(t, above, signCalls(parse.Trace{Crash: "SIGABRT"}, "", above+" < add < main").signature, "SIGABRT: add < main")
	}
}

func TestShapesOfNames(t *testing.T) {
	for want, names := range map[shape]string{
		reports: "shop_assert_fail log_fatal die_with_message print_backtrace smb_panic_s3 die fatalf vpanic xassert _serverAssert " +
			"ut_dbg_assertion_failed shop::CheckFailed Logger::Fatal FatalMessage::~FatalMessage PrintStackTrace dump_stack throw_error main.must",
		mayReport: "shop_abort txn_abort Transaction::abort Parser::error shop.(*Tx).Abort",
		works:     "check_stock abort_transaction assert_valid_cart check check_failed_logins panic_button push_stack crash main f diet print",
	} {
		for name := range strings.FieldsSeq(names) {
			assertEqual(t, name, shapeOf(name), want)
		}
	}
}

func TestOwnReportersGiveWay(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGABRT"}, [][2]string{
		{"abort < die < log_fatal < check_stock < main", "check_stock < main"},
		{"shop! < print_backtrace < add", "add"},
		{"abort < shop_abort < add", "add"},
		{"abort < __assert_fail < txn_abort < add", "txn_abort < add"},
		{"abort < add < log_fatal < ring", "add < log_fatal < ring"},
		{"abort < log_fatal < start_thread", "log_fatal"},
		{"abort < die < test_assert_fail@a_test.c:1 < main", "test_assert_fail"},
	})
	for _, fault := range []parse.Trace{{Crash: "SIGSEGV"}, {Crash: "heap-buffer-overflow"}, {Crash: "panic", Title: "panic: runtime error: index"}} {
		checkSignatures(t, fault, [][2]string{{"strlen < log_fatal < add", "log_fatal < add"}})
	}
}

func TestHandlersAboveAnUnseenTrampoline(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGSEGV"}, [][2]string{
		{"crash_handler < libc.so.6! < add", "add"},
		{"save_state < on_segv < libc.so.6!killpg < add", "add"},
		{"sighandler < ! < add", "add"},
		{"handler < libpthread.so.0! < add", "add"},
		{"print_backtrace < oops < libc.so.6! < add", "add"},
		{"oops < __restore_rt < add", "add"},
		{"print_backtrace < OnFatalSignal < add", "add"},
		{"default_handler < libc.so.6! < add", "default_handler < add"},
		{"compare < libc.so.6! < add", "compare < add"},
		{"fault_handler < add", "fault_handler < add"},
		{"signal_handler_thread < libc.so.6! < libc.so.6!", "signal_handler_thread"},
		{"print_backtrace < main < libc.so.6! < libc.so.6!__libc_start_main < shop!", "print_backtrace < main"},
	})
}
