// This program prints stacks that hold addresses which follow no call: from a
// context of its own, or from a signal within a signal.
#include <execinfo.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#define SEPARATE __attribute__((noipa))

static volatile int *volatile nowhere;
static volatile int after;

SEPARATE static void report(void) {
  void *frames[32];
  backtrace_symbols_fd(frames, backtrace(frames, 32), 2);  // at: report
  _exit(1);
}

SEPARATE static void in_context(void) {
  report();  // at: in_context
  after = 1;
}

SEPARATE static void on_trap(int signal) {
  report();  // at: on_trap
  after = signal;
}

SEPARATE static void trap(void) {
  asm volatile("ud2");  // at: trap
}

SEPARATE static void on_fault(int signal) {
  trap();  // at: on_fault
  after = signal;
}

SEPARATE static void fault(volatile int *place) {
  *place = 1;  // at: fault
}

int main(int argc, char **argv) {
  static char stack[1 << 16];
  static ucontext_t context;
  if (argc > 1 && argv[1][0] == 'c') {
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&context, in_context, 0);
    setcontext(&context);
  }
  signal(SIGSEGV, on_fault);
  signal(SIGILL, on_trap);
  fault(nowhere);  // at: main
  return after;
}
