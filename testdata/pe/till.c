// A DLL with no C library. Each function calls the one before it, and only some are exported.
#define EXPORT __declspec(dllexport)
#define KEEP __attribute__((noinline))

void (*volatile hook)(void);

EXPORT KEEP int record(int cents) {
  hook(); // at: record
  return cents + 1;
}

static KEEP int validate(int cents) {
  return record(cents) * 3; // at: validate
}

EXPORT KEEP int __stdcall by_stack(int cents, int count) {
  return validate(cents) + count; // at: by_stack
}

KEEP int __fastcall by_register(int cents, int count) {
  return by_stack(cents, count) - 7; // at: by_register
}

EXPORT KEEP int ring_up(int cents) {
  return by_register(cents, 2) ^ 5; // at: ring_up
}
