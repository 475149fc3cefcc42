// Each call is on a marked line, and the tests name the marks of its chain.
#include "till.h"

namespace shop {
__attribute__((always_inline)) inline int discount(int price) {
  return Coupon<5>().redeem(price + 1) + 2; // at: discount
}

struct Till {
  int ring_up(int price);
  int total;
};

int Till::ring_up(int price) {
  total += discount(price); // at: ring_up
  return total;
}

// The linker folds these two.
int twin_a(int n) { return note(n) + 77; } // at: twin_a
int twin_b(int n) { return note(n) + 77; } // at: twin_b
}

// This has no public, and follows a function that has.
extern "C" int checkout(int);
__attribute__((noinline)) static int validate(int n) {
  return shop::note(n) - 3; // at: validate
}

extern "C" int checkout(int n) {
  return validate(n) ^ 9; // at: checkout
}
