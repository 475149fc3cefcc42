// The second unit. Link-time optimization inlines ship into the first.
#include "probes.h"

extern "C" __attribute__((cold)) void at_rare();

namespace shop {

int ship(Parcel *parcel) {
  if (stock == parcel->weight) {
    at_rare();  // at: rare
    stock = 7;
    return stock * 5;
  }
  at_ship();  // at: ship
  return stock;
}

SEPARATE int twin_b() {
  at_twin();  // at: twin_b
  return stock;
}

}  // namespace shop
