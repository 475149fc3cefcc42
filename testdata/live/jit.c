// Prints bare addresses in its own code, in generated code and in the vdso, and
// then a line with its perf map. It stays alive until its input ends.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *generated_return;

static void called_back(void) { generated_return = __builtin_return_address(0); }

__attribute__((noinline)) static void *here(void) { return __builtin_return_address(0); }

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "private") == 0)
    prctl(PR_SET_DUMPABLE, 0);

  // push %rax; call *%rdi; pop %rax; ret
  static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
  void *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  ((void (*)(void (*)(void)))page)(called_back);

  char name[64];
  snprintf(name, sizeof name, "/tmp/perf-%d.map", getpid());
  FILE *map = fopen(name, "w");
  fprintf(map, "%lx %zx rule:apply discount\n", (unsigned long)page, sizeof code);
  fclose(map);

  void *native = here();  // at: native
  char *in_vdso = dlsym(dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD), "__vdso_time");
  printf("[%p]\n[%p]\n[%p]\n%s\n", generated_return, native, in_vdso + 1, name);
  fflush(stdout);
  getchar();
  return unlink(name);
}
