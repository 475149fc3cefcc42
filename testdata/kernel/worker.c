// Compiled several times into one kernel. Each KIND has a static function called
// worker: the first is longer, and the other two differ only in their lines.
void note(int n);

#if KIND == 1
__attribute__((used)) static void worker(void) {
  note(1); // at: long
  note(2), note(3), note(4), note(5), note(6), note(7);
}
#elif KIND == 2
__attribute__((used)) static void worker(void) {
  note(1); // at: short
}
#else
__attribute__((used)) static void worker(void) {
  note(1);
}
#endif
