#if defined GOOGLE
#include <gtest/gtest.h>
#define CASE(name) TEST(Cart, name)
#elif defined CATCH
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#define CASE(name) TEST_CASE(#name)
#elif defined DOCTEST
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#define CASE(name) TEST_CASE(#name)
#else
#define BOOST_TEST_DYN_LINK
#define BOOST_TEST_MODULE cart
#include <boost/test/unit_test.hpp>
#define CASE(name) BOOST_AUTO_TEST_CASE(name)
#endif

namespace cart {
extern "C" void adds_up(), null_price(), low_stock();
}

CASE(adds_up) { cart::adds_up(); }
CASE(low_stock) { cart::low_stock(); }
CASE(null_price) { cart::null_price(); }
