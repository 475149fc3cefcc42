// Each probe is called from one line, which is marked with the probe's name.
#pragma once

extern "C" {
void at_tax(), at_price(), at_total(), at_lambda(), at_local(), at_rare(), at_ship(), at_start();
void at_twin();
extern volatile int stock;
}

#define INLINED __attribute__((always_inline)) inline
#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif

namespace shop {

struct Parcel {
  int weight, width, height, depth;
  const char *street, *town, *country;
};

int ship(Parcel *parcel);
int twin_a(), twin_b();

}  // namespace shop
