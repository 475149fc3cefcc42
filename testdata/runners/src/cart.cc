#include <cassert>

static int* volatile prices;

extern "C" {
void adds_up() {}
void null_price() { *prices = 0; }
void low_stock() { assert(prices != nullptr); }
}
