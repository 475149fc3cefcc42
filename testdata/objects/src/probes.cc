// This unit is built without debug info.
#include "probes.h"

volatile int stock;

#define PROBE(name) \
  void at_##name() { stock = __COUNTER__; }
PROBE(tax) PROBE(price) PROBE(total) PROBE(lambda) PROBE(local) PROBE(rare) PROBE(ship) PROBE(start) PROBE(twin)
