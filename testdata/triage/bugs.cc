// Fails in the way that its argument, or a fuzzer's input, names.
#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

void *volatile sink;

void check_total(int total) { assert(total < 0); }
void refuse() { throw std::runtime_error("cart 17 is empty"); }
int add(int a, int b) { return a + b; }
void write_null() { *static_cast<int *>(sink) = 1; }
void leak_name() { sink = malloc(10); }
void leak_prices() { sink = new int[20]; }

int pong(int n);
int ping(int n) { return pong(n + 1) + 1; }
int pong(int n) { return ping(n + 1) + 1; }

void copy_names() {
  std::vector<int> from(9), to(2);
  std::copy(from.begin(), from.end(), to.begin());
}

void copy_prices() {
  std::vector<int> from(9), to(2);
  std::copy(from.begin(), from.end(), to.begin());
}

void free_twice() {
  sink = malloc(4);
  free(sink);
  free(sink);
}

void maintain(const char *how) {
  if (!strcmp(how, "assert")) check_total(1);
  if (!strcmp(how, "throw")) refuse();
  if (!strcmp(how, "overflow")) add(INT_MAX, 2);
  if (!strcmp(how, "null")) write_null();
  if (!strcmp(how, "recurse")) ping(0);
  if (!strcmp(how, "names")) copy_names();
  if (!strcmp(how, "prices")) copy_prices();
  if (!strcmp(how, "twice")) free_twice();
  if (!strcmp(how, "leak")) leak_name(), leak_prices();
  if (!strcmp(how, "huge")) sink = malloc(3000000000);
  while (!strcmp(how, "hang")) sink = nullptr;
  sink = nullptr;
}

#ifdef FUZZ
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char how[16] = {};
  memcpy(how, data, std::min(size, sizeof how - 1));
  maintain(how);
  return 0;
}
#else
int main(int, char **argv) { maintain(argv[1]); }
#endif
