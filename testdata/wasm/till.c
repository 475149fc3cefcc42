// A module that traps below a call through JavaScript.
#define EXPORT(name) __attribute__((export_name(#name))) name

void via_host(int shares);

// The linker discards this, and keeps its debug info.
int unused(int n) { return n * n + 7; }

static inline __attribute__((always_inline)) int share(int total, int shares) {
  return total / shares; // at: share
}

__attribute__((noinline)) int split(int total, int shares) {
  return share(total, shares) + 1; // at: split
}

int EXPORT(pay)(int shares) {
  return split(100 + shares, shares) * 3; // at: pay
}

int EXPORT(ring)(int shares) {
  via_host(shares); // at: ring
  return shares;
}
