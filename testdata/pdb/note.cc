extern "C" int note(int n) { return n + 1; }
