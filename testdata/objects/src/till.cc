// The first unit of a program that is built in many ways and never run.
#include "probes.h"

namespace shop {
namespace {

INLINED int tax(int amount) {
  at_tax();  // at: tax
  return amount + stock;
}

SEPARATE int local(int amount) {
  at_local();  // at: local
  return amount ^ stock;
}

}  // namespace

// Nothing calls this. Once discarded, its debug info covers the real code.
#if defined(__x86_64__) && !defined(NOTHING_UNUSED)
void unused() {
  stock = tax(stock);
  asm volatile(".skip 8192");
  stock = tax(stock);
}
#endif

struct Till {
  INLINED int price(int amount) {
    int taxed = tax(amount);  // at: price-tax
    at_price();  // at: price
    return taxed + stock;
  }
  int total(int amount);
};

SEPARATE int Till::total(int amount) {
  int sum = price(amount);  // at: total-price
  at_total();  // at: total
  auto round = [&]() __attribute__((always_inline)) {
    at_lambda();  // at: lambda
    sum += stock;
  };
  round();  // at: total-lambda
  return local(sum) + 1;
}

SEPARATE int twin_a() {
  at_twin();  // at: twin_a
  return stock;
}

}  // namespace shop

extern "C" void _start() {
  shop::Parcel parcel;
  parcel.weight = shop::Till().total(stock) + shop::twin_a() + shop::twin_b();
  at_start();  // at: start
  stock = shop::ship(&parcel);  // at: start-ship
  for (;;)
    stock = 0;
}
