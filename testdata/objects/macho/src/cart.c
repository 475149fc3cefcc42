void reject(int total);
static int validate(int total);

// The linker drops this, so what follows is not where the object file has it.
int unused(int total) { return total * total + 17; }

__attribute__((noinline)) int checkout(int total) {
  return validate(total) + 7;  // at: checkout
}

// Stripping leaves no symbol for this.
__attribute__((noinline)) static int validate(int total) {
  reject(total);  // at: validate
  return total ^ 9;
}
