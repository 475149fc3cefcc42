// Declarations of many shapes, for make.sh.
namespace shop {
struct Plan { int total; int due(int) const; };
union Cell { int n; };
enum class Size { small };
template <class T, int N> struct Box { Box() {} ~Box() {} template <class U> T put(U, const U &) { return T(); } static T shared; };
template <class T, int N> T Box<T, N>::shared;
template <class... T> void all(T &&...) {}
template <class T> bool operator<(const Box<T, 1> &, T) { return true; }
template <auto V> void constant() {}
template <class F> void call(F f) { f(1); }
template <class T> void of() {}
struct Base { virtual ~Base(); virtual void open(); };
struct Other { virtual void close(); };
struct Till : Base, Other {
  Till();
  ~Till() override;
  void close() override;
  void ring_up(const Plan &, int);
  operator const char *() const;
  Till &operator+=(long long) &;
  int operator()(char16_t, wchar_t, bool) volatile &&;
  static void *operator new[](decltype(sizeof 0));
  int operator<=>(const Till &) const;
protected:
  static Plan plan(Cell, Size, ...);
private:
  static const char *const label;
};
struct Outlet : virtual Base { Outlet(); void open() override; };
Base::~Base() {}
Till::Till() {}
Till::~Till() {}
void Till::close() {}
void Till::ring_up(const Plan &, int) {}
Till::operator const char *() const { return label; }
Till &Till::operator+=(long long) & { return *this; }
int Till::operator()(char16_t, wchar_t, bool) volatile && { return 0; }
void *Till::operator new[](decltype(sizeof 0) n) { return &n; }
int Till::operator<=>(const Till &) const { return 0; }
Plan Till::plan(Cell, Size, ...) { return {}; }
const char *const Till::label = "";
Outlet::Outlet() {}
void Outlet::open() {}
namespace { int hidden(int *a, int *, int **) { return *a; } }
Till front;
int stock[3][4];
void (*hook(int (&)[3], void (*)(int) noexcept))(long) { return nullptr; }
void members(int Plan::*, int (Plan::*)(int) const, decltype(nullptr), int *__restrict, const char *const *) {}
void __stdcall conventions(int(__fastcall *)(float, double), unsigned char, unsigned long) {}
int operator""_each(unsigned long long) { return 0; }
auto deduced(int n) { return n; }
void use() {
  static Box<Box<Plan, 2>, -300> box;
  box.put(1.0, 2.0);
  (void)&Box<int, 0>::shared;
  all();
  all(1, front, "ab");
  (void)(Box<int, 1>() < 2);
  constant<5>();
  constant<&Plan::due>();
  constant<&Other::close>();
  of<int(char)>();
  of<const int>();
  of<int[2]>();
  call([](int) { hidden(nullptr, nullptr, nullptr); });
}
}  // namespace shop
