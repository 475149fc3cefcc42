// Calls the function that its first argument names, and then prints the second.
#include <cstdio>
#include <string>

extern "C" void null_price(), low_stock();

int main(int argc, char** argv) {
  if (argv[1] == std::string("null_price")) null_price();
  if (argv[1] == std::string("low_stock")) low_stock();
  if (argc > 2) puts(argv[2]);
}
