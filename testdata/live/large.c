// Built with -no-pie, it has so much code that the file offset of main is also
// an address in its padding. It prints where main is, and where hot returns to.
#include <stdio.h>

int main(void);

void hot(void) { printf("%p %p %p\n", (void *)hot, (void *)main, __builtin_return_address(0)); }

__asm__(".text\n.type padding, %function\npadding: .fill 5 << 20\n.size padding, . - padding");

int main(void) {
  hot();
  return 0;
}
