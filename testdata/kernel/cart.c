// Stands in for a kernel, or with -DMODULE for a module. RELEASE is optional.
#if defined(RELEASE) && defined(MODULE)
__attribute__((section(".modinfo"), used)) static const char info[] = "vermagic=" RELEASE " SMP mod_unload ";
#elif defined(RELEASE)
const char format[] = "Linux version %s";
const char banner[] = "Linux version " RELEASE " (me@shop) #1 SMP";
#endif

volatile int sink;

__attribute__((noinline)) void note(int n) { sink = n; }

// The fault comes right after a call, where a return address would be.
__attribute__((noinline)) void poke(volatile int *p) {
  note(1); // at: before-fault
  *p = 0;  // at: fault
}

__attribute__((noinline)) void ring(volatile int *p) {
#ifdef LONGER
  note(2), note(3), note(4), note(5), note(6), note(7);
#endif
  poke(p); // at: ring
  sink = 3;
}
