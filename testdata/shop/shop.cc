// A program that fails. With no argument it prints a backtrace; with "segv" it
// faults and its handler prints one; with "raw" it faults and prints nothing.
// Tests take expected lines from the "at:" comments.
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cart.h"

static int depth = 6;  // up to main, so that the sample needs no particular C library

static void fatal(const char *reason) {
  void *frames[32];
  int count = backtrace(frames, depth);  // at: fatal
  char **lines = backtrace_symbols(frames, count);
  fprintf(stderr, "fatal: %s\n", reason);
  for (int i = 0; i < count; i++)
    fprintf(stderr, "%s\n", lines[i]);
  _exit(1);
}

static void on_fault(int) {
  fatal("segmentation fault");  // at: on_fault
}

namespace shop {

struct Till {
  cart::Complaint complain;
  int takings;

  __attribute__((always_inline)) int apply_discount(int total) {
    return cart::checkout(total - 5, complain) * 3;  // at: apply_discount
  }

  __attribute__((noinline)) void ring_up(int total) {
    takings += apply_discount(total);  // at: ring_up
  }
};

}  // namespace shop

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "segv") == 0) {
    depth = 32;
    signal(SIGSEGV, on_fault);
  }
  shop::Till till{argc > 1 ? nullptr : fatal, 0};
  till.ring_up(200 + argc);  // at: main
  return till.takings & 1;
}
