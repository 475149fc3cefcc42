// Fails in the way that its argument names, while another thread is idle.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <functional>
#include <mutex>
#include <thread>

int *volatile nowhere;
void (*volatile no_function)();
int counted;

struct Key {};
template <> struct std::hash<Key> {
  size_t operator()(Key) const { return *nowhere; }
};

void idle() { pause(); }
void poke() { *nowhere = 1; }
void give_up() { abort(); }
void jump() { no_function(); }
void count() { counted++; }

void lock_both(std::mutex &first, std::mutex &second) {
  std::lock_guard<std::mutex> outer(first), inner(second);
}

int main(int, char **argv) {
  const char *how = argv[1];
  std::thread(idle).detach();
  if (!strcmp(how, "main")) poke();
  if (!strcmp(how, "worker")) std::thread(poke).join();
  if (!strcmp(how, "abort")) give_up();
  if (!strcmp(how, "jump")) jump();
  if (!strcmp(how, "hash")) std::hash<Key>()(Key());
  if (!strcmp(how, "race")) {
    std::thread other(count);
    usleep(100000);
    count();
    other.join();
  }
  if (!strcmp(how, "locks")) {
    std::mutex a, b;
    lock_both(a, b);
    lock_both(b, a);
  }
}
