namespace shop {
extern "C" int note(int);

template <int Percent> struct Coupon {
  __attribute__((always_inline)) int redeem(int price) const {
    return note(price) * Percent; // at: redeem
  }
};
}
