// A program for macOS that needs no SDK. It is never run.
int checkout(int total);
int (*const handlers[])(int) = {checkout, 0, checkout};

__attribute__((objc_root_class))
@interface Till
@end

static inline __attribute__((always_inline)) int discount(int total) {
  return checkout(total - 5) * 3;  // at: discount
}

__attribute__((noinline)) int ring_up(int total) {
  return discount(total) + 1;  // at: ring_up
}

@implementation Till
- (int)ringUp:(int)total {
  return ring_up(total) + 2;  // at: method
}
@end

int main(int count, char **words) {
  return ring_up(count) + 4;  // at: main
}
