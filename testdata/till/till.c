// A chain of calls that needs no C library, so that it builds for any machine.
// Each marked line is followed by another, so that a step too many or too few shows.
volatile int sink;

#ifndef BEFORE
#define BEFORE sink = 1
#endif
#ifndef FAULT
#define FAULT *price = 0
#endif

__attribute__((noinline)) void note(void) { sink = 0; }

__attribute__((noinline)) void poke(int *price) {
  note();
  BEFORE;
  FAULT; // at: poke
  sink = 2;
}

__attribute__((noinline)) void stop(int *price) {
  if (price) return;
  note();
  __builtin_trap(); // at: stop
}

__attribute__((noinline)) void add(int *price) {
  poke(price); // at: add
  sink = 3;
}

__attribute__((noinline)) void total(int *price) {
  add(price); // at: total
  sink = 4;
}

__attribute__((noinline)) void ring(int *price) {
  total(price); // at: ring
  sink = 5;
}

#ifdef __x86_64__
// The code that a signal handler returns to.
__asm__(".text\n nop\n .type resume, @function\n resume: mov $15, %rax\n syscall\n .size resume, . - resume");
#endif
