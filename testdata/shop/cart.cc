// Tests take expected lines from the "at:" comments.
#include "cart.h"

#include <stdlib.h>

#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif

namespace cart {

int *ledger;

// The store is the first instruction, so stepping back from a fault leaves the function.
SEPARATE void record(int *entry, int total) {
  *entry = total;  // at: record
}

[[noreturn]] SEPARATE void reject(int total, Complaint complain) {
  if (complain)
    complain("cart rejected");  // at: reject
  record(ledger, total);  // at: reject-silently
  _Exit(1);
}

namespace {

// The call is the last instruction, so its return address is outside the function.
SEPARATE int validate(int total, Complaint complain) {
  if (total < 100)
    return total;
  reject(total, complain);  // at: validate
}

}  // namespace

SEPARATE int checkout(int total, Complaint complain) {
  int due = validate(total, complain);  // at: checkout
  return due + 1;
}

}  // namespace cart
