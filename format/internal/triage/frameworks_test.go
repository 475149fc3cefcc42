package triage

import (
	"testing"

	"btfilt/parse"
)

const (
	gtest   = " < testing::internal::HandleExceptionsInMethodIfSupported < testing::Test::Run() < main"
	doctest = " < doctest::Context::run() < main"
	tRunner = " < testing.tRunner@/go/src/testing/testing.go:1"
	pytest  = " < pytest_pyfunc_call@/env/_pytest/python.py:1 < _multicall@/env/pluggy/_callers.py:1 < <module>@/env/bin/pytest:1"
	fnOnce  = " < core::ops::function::FnOnce::call_once@function.rs:1"
)

func TestSignatureEndsBeforeATestsBody(t *testing.T) {
	for _, callers := range []string{
		"Price_First_Test::TestBody()",
		"Price_First_Test::TestBody()::{lambda()#1}::operator()() const < std::thread::_Invoker::operator()()",
		"operator()@t.cc:2 < Price_First_Test::TestBody()@t.cc:3" + gtest,
		"testing::internal::CmpHelperEQ < gtest_suite_Price_::First<int>::TestBody()" + gtest,
		"TestBody" + gtest,
		"Till::SetUp()" + gtest,
		"shop_test! < libgtest.so.1! < libgtest.so.1!testing::Test::Run() < main",
		"C_A_T_C_H_T_E_S_T_4() < Catch::TestInvokerAsFunction::invoke() const",
		"____C_A_T_C_H____T_E_S_T____4()",
		"(anonymous namespace)::CATCH2_INTERNAL_TEST_4::test()",
		"DOCTEST_ANON_SUITE_2::DOCTEST_ANON_FUNC_3()" + doctest,
		"f@t.cc:1 < DOCTEST_ANON_FUNC_3@t.cc:1" + doctest,
		"till::price::test_method() < till::price_invoker() < boost::execution_monitor::execute",
		"price < libglib-2.0.so.0! < g_test_run_suite < main",
		"price < test_case_run@../glib/gtestutils.c:1 < g_test_run < main",
		"price < libcmocka.so.0!",
		"price < cmocka_run_one_test_or_fixture < main",
		"price_fn < srunner_run_tagged < main",
		"price < UnityDefaultTestRun < main",
		"Till::price() < std::__invoke < CppUnit::TestCaller<Till>::runTest() < main",
		"Till::price() < Till::qt_static_metacall < QMetaMethod::invoke < QTest::qRun() < main",
		"test_price@/src/till_test.c:1 < run_all < main",
		"test_price@/src/tests/till.c:1 < main",
		"shop.TestPrice@a_test.go:1" + tRunner,
		"shop.TestPrice.func1.2@a_test.go:1",
		"shop.(*Suite).TestPrice@a_test.go:1 < reflect.Value.Call" + tRunner,
		"shop.BenchmarkPrice@a_test.go:1",
		"shop.Example_price@a_test.go:1",
		"shop.eachRow.func1@a_test.go:1" + tRunner,
		"till::price < till::price::{{closure}}" + fnOnce,
		"till::price::{closure#0}" + fnOnce + " < test::__rust_begin_short_backtrace@lib.rs:1",
		"till::price::{{closure}} < tokio::runtime::Runtime::block_on < till::price < till::price::{{closure}}" + fnOnce,
		"test_price@test_shop.py:1" + pytest,
		"<lambda>@test_shop.py:2 < assertRaises@/usr/lib/python3.11/unittest/case.py:1 < testPrice@test_shop.py:2",
		"it_adds@spec.py:1" + pytest,
	} {
		assertEqual(t, callers, signCalls(parse.Trace{}, "", "add < ring < "+callers).signature, "SIGSEGV: add < ring")
	}
}

func TestWhatIsNoTestsBody(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGSEGV"}, [][2]string{
		{"add < test_connection@/src/latest.c:1 < main", "add < test_connection < main"},
		{"add < shop.TestMode@shop.go:1", "add < shop.TestMode"},
		{"add < shop.Testify@a_test.go:1", "add < shop.Testify"},
		{"add < shop::main::{{closure}}" + fnOnce, "add < shop::main::{{closure}}"},
		{"add < ring" + gtest, "add < ring"}, // the body ended in a tail call
		{"add < fill@t.cc:1 < A_B_Test::TestBody()@t.cc:2", "add < fill"},
		{"b < a < b < a < b < a < A_B_Test::TestBody()", "b < a"},
	})
}

func TestCrashInATestsBody(t *testing.T) {
	for _, c := range []struct{ calls, test, want string }{
		{"memcpy < A_B_Test::TestBody()" + gtest, "A.B", "A_B_Test::TestBody"},
		{"operator()@t.cc:2 < A_B_Test::TestBody()@t.cc:3", "", "A_B_Test::TestBody"},
		{"TestBody" + gtest, "A.B", "A.B"},
		{"C_A_T_C_H_T_E_S_T_4()", "price of one", "price of one"},
		{"DOCTEST_ANON_FUNC_3()::{lambda()#1}::operator()() const" + doctest, "price", "price"},
		{"DOCTEST_ANON_FUNC_3()" + doctest, "", "DOCTEST_ANON_FUNC_3"},
		{"shop.TestPrice.func2@a_test.go:1" + tRunner, "TestPrice/far", "shop.TestPrice"},
		{"till::price < till::price::{{closure}}" + fnOnce, "price", "till::price"},
		{"libz.so.1!inflate < price < libcmocka.so.0!", "", "price"},
	} {
		assertEqual(t, c.calls, signCalls(parse.Trace{}, c.test, c.calls).signature, "SIGSEGV: "+c.want)
	}
}

func TestAStackNamesItsTest(t *testing.T) {
	for calls, want := range map[string]string{
		"add < example.com/shop.TestPrice.func1@a_test.go:1" + tRunner: "TestPrice",
		"shop.TestInner@a_test.go:1 < shop.TestOuter@a_test.go:2":      "TestOuter",
		"add < shop.TestMain@a_test.go:1":                              "",
		"add < shop.(*Suite).TestPrice@a_test.go:1":                    "",
		"add@shop.py:1 < test_price@/src/test_shop.py:1" + pytest:      "test_shop.py::test_price",
		"add < A_B_Test::TestBody()":                                   "",
	} {
		assertEqual(t, calls, signCalls(parse.Trace{}, "", calls).test, want)
	}
}
