package triage

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds a test's body in a stack, and the framework that runs it.

// isFramework recognises a test framework's code, however it was linked.
func isFramework(name, file string) bool {
	file = withSlashes(file)
	return hasAnyPrefix(name, "testing::", "Catch::", "doctest::", "boost::unit_test::", "boost::test_tools::", "boost::execution_monitor::",
		"CppUnit::", "QTest::", "g_test_", "_ck_assert_", "UnityAssert", "UnityFail", "github.com/stretchr/testify/") ||
		isRunner(name) ||
		containsAny(file, "/include/gtest/", "/include/gmock/", "/googletest/src/", "/include/catch2/", "/boost/test/", "/_pytest/", "/pluggy/") ||
		slices.Contains([]string{"catch.hpp", "doctest.h", "cmocka.c", "gtestutils.c"}, path.Base(file))
}

// isRunner recognises a framework's functions that are on the way to a test.
func isRunner(name string) bool {
	return runsAnyFunction(name) || hasAnyPrefix(name, "testing::internal::Handle", "testing::Test::Run",
		"Catch::TestInvokerAs", "Catch::RunContext::invokeActiveTestCase", "doctest::Context::run",
		"boost::execution_monitor::", "test::__rust_begin_short_backtrace", "test::run_test")
}

// runsAnyFunction recognises the runners of tests whose names say nothing.
func runsAnyFunction(name string) bool {
	switch name {
	case "testing.tRunner", "testing.(*B).runN", "pytest_pyfunc_call", "call_fixture_func", "_callTestMethod", "_callSetUp", "_callTearDown",
		"UnityDefaultTestRun", "UnityTestRunner", "QTest::qRun", "QTest::qExec", "CppUnit::TestCaller::runTest", "CppUnit::TestCase::run":
		return true
	}
	return hasAnyPrefix(name, "g_test_run", "cmocka_run_", "_cmocka_run_", "srunner_run", "tcase_run_tfun_", "QTest::TestMethods::invoke")
}

// beforeRunner cuts a stack at the framework that ran the test.
func beforeRunner(steps []Step) []Step {
	if end := slices.IndexFunc(steps, func(s Step) bool { return isRunner(s.short) }); end > 0 {
		return steps[:end]
	}
	return steps
}

// markBody finds the innermost step that belongs to a test's body, and labels it for the test.
func markBody(steps []Step) {
	at, label := findBody(steps)
	if at < 0 {
		return
	}
	file := steps[at].File
	for i, s := range slices.Backward(steps[:at]) {
		if s.role == users && s.File == file && isUnscopedClosure(s.short) {
			at = i
		}
	}
	steps[at].role = testBody
	steps[at].label = label
}

// isUnscopedClosure recognises a part of a body whose name does not say so. Python
// and GCC's sanitizers give a lambda no scope.
func isUnscopedClosure(name string) bool {
	switch name {
	case "operator()", "_FUN", "<lambda>", "<listcomp>", "<dictcomp>", "<genexpr>":
		return true
	}
	return false
}

func findBody(steps []Step) (at int, label string) {
	for i, s := range steps {
		if label := bodyCalled(s.short, s.File); label != "" {
			return withFixtureMethod(steps, i), label
		}
	}
	if at, label := findRustBody(steps); at >= 0 {
		return at, label
	}
	at = -1
	for i, s := range steps {
		switch {
		case s.role == users:
			at = i
		case at < 0:
		case s.role == testLibrary, runsAnyFunction(s.short), isRunner(s.short) && mayBeBody(steps[at].short):
			return at, steps[at].label
		case isRunner(s.short): // the body ended in a tail call
			return -1, ""
		}
	}
	return -1, ""
}

// withFixtureMethod steps to the method that doctest or Boost.Test make of a
// body, if the function that carries the test's name only calls that.
func withFixtureMethod(steps []Step, at int) int {
	if at == 0 || steps[at-1].File != steps[at].File {
		return at
	}
	callee := steps[at-1].short
	if callee == "f" && strings.Contains(steps[at].short, "DOCTEST_ANON_") || unqualified(callee) == "_impl" {
		return at - 1
	}
	return at
}

// mayBeBody is for what a framework calls, where the names of its tests would be known.
func mayBeBody(name string) bool {
	return slices.Contains([]string{"", "SetUp", "TearDown", "test"}, unqualified(name))
}

// bodyCalled returns the test function that a function is, or is a closure in, or "".
func bodyCalled(name, file string) string {
	for _, method := range [...]string{"TestBody", "test_method"} {
		if at := strings.Index("::"+name+"::", "::"+method+"::"); at >= 0 {
			return name[:at+len(method)]
		}
	}
	switch {
	case isNumberedBody(name):
		function, _, _ := strings.Cut(name, "::{")
		return function
	case strings.HasSuffix(file, "_test.go"):
		return goBodyCalled(name)
	case strings.HasPrefix(name, "test_") && isTestFile(file), strings.HasPrefix(name, "test") && strings.HasSuffix(file, ".py") && isTestFile(file):
		return name
	}
	return ""
}

// isNumberedBody recognises the tests of Catch2 and doctest, which are numbered anew when one is added.
func isNumberedBody(name string) bool {
	return containsAny(name, "C_A_T_C_H_", "CATCH2_INTERNAL_", "DOCTEST_ANON_")
}

func isTestFile(file string) bool {
	const marks vocabulary = " test tests unittest unittests tst "
	folder, base := path.Split(withSlashes(file))
	return slices.ContainsFunc(wordsOf(base), marks.has) || strings.HasPrefix(base, "test") || marks.has(path.Base(folder))
}

// goBodyCalled takes names such as shop/cart.TestRow.func1 and shop/cart.(*Suite).TestRow.
func goBodyCalled(name string) string {
	folder, rest := path.Split(name)
	parts := strings.Split(rest, ".")
	for i := 1; i < len(parts); i++ {
		if isGoTest(parts[i]) {
			return folder + strings.Join(parts[:i+1], ".")
		}
		if !strings.HasPrefix(parts[i], "(") {
			break
		}
	}
	return ""
}

// isGoTest follows "go help testfunc".
func isGoTest(name string) bool {
	return slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz", "Example"}, func(kind string) bool {
		rest, found := strings.CutPrefix(name, kind)
		next, _ := utf8.DecodeRuneInString(rest)
		return found && !unicode.IsLower(next)
	})
}

// findRustBody looks for the closure through which libtest calls a test. A short
// backtrace ends before libtest, but no other closure calls the function that it is in:
//
//	till::row_first
//	till::row_first::{{closure}}
//	core::ops::function::FnOnce::call_once
func findRustBody(steps []Step) (at int, label string) {
	outermost := len(steps) - 1
	for outermost >= 0 && steps[outermost].role != users {
		outermost--
	}
	if outermost < 0 || !containsAny(steps[outermost].short, "::{{closure}}", "::{closure#") {
		return -1, ""
	}
	test, _, _ := strings.Cut(steps[outermost].short, "::{")
	callsTest := outermost > 0 && steps[outermost-1].short == test
	if !callsTest && !slices.ContainsFunc(steps[outermost:], func(s Step) bool { return isRunner(s.short) }) {
		return -1, ""
	}
	// The body of an async test is a closure too, with an executor in between.
	return slices.IndexFunc(steps, func(s Step) bool { return s.short == test || strings.HasPrefix(s.short, test+"::{") }), test
}

// nameBody gives the runner's name to a body whose own does not last, or is that of all tests.
func nameBody(steps []Step, test string) {
	at := slices.IndexFunc(steps, isBody)
	if at < 0 || test == "" {
		return
	}
	if label := steps[at].label; isNumberedBody(label) || label == "TestBody" || label == "test_method" {
		steps[at].label = test
	}
}

// testIn returns the name that go test or pytest has for the test in a stack, or "".
func testIn(steps []Step) string {
	// One test can call another.
	for _, s := range slices.Backward(steps) {
		body := bodyCalled(s.short, s.File)
		switch name := unqualified(body); {
		case body == "":
		case strings.HasSuffix(s.File, ".py"):
			return path.Base(withSlashes(s.File)) + "::" + name
		case strings.HasSuffix(s.File, ".go") && name != "TestMain" && !strings.Contains(body, "("):
			return name
		}
	}
	return ""
}
