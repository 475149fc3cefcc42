// Functions whose names are hard to demangle or to shorten.
template <bool, class T = void> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };
template <class T> struct fits { static const bool value = true; };
struct Cart {};

namespace shop {
template <class T> struct priced { static const bool value = true; };

// In these three, the second parameter refers back past a dependent scope.
template <class T> typename only_if<fits<T>::value>::type global(Cart &, const Cart *, T) {}
template <class T> typename only_if<priced<T>::value>::type nested(Cart &, const Cart *, T) {}
template <class T>
typename only_if<shop::priced<T>::value && fits<T *>::value>::type both(Cart &, const Cart *, T) {}

template <class T> struct Box {
  template <class U> Box &operator<<(U) { return *this; }
  template <class U> bool operator<(U) const { return true; }
  template <class U> void operator()(U) && {}
  Box *operator->() { return this; }
  operator const char *() const { return ""; }
  [[gnu::abi_tag("v2")]] void tagged() {}
};

template <class T> void (*pick(T))(long) { return nullptr; }
template <int N> typename only_if<(N < 5)>::type small() {}

// Each ends its template arguments with an empty pack.
template <class T, class... More> struct Row {};
template <class T, class... More> void packed(Row<T, More...>) {}
template <class... All> void bare() {}

namespace {
template <class T> void hidden(T) {}
} // namespace

inline void visit(int) {
  [](Box<int> *) {}(nullptr);
}
} // namespace shop

void use(Cart &cart, shop::Box<Cart> box) {
  shop::global(cart, &cart, 1);
  shop::nested(cart, &cart, 1);
  shop::both(cart, &cart, 1);
  (void)(box << 1 < 2);
  shop::Box<int>()(cart);
  box->tagged();
  (void)static_cast<const char *>(box);
  shop::pick(1);
  shop::small<3>();
  shop::hidden(box);
  shop::packed(shop::Row<shop::Box<int>>());
  shop::bare();
  shop::visit(1);
}
