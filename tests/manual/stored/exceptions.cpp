// Exceptions, a thread-local and `asm goto`, for a release's stored IR.

#include <stdio.h>

thread_local int depth;

struct Guard {
  Guard() { depth++; }
  ~Guard() { printf("leaving %d\n", depth--); }
};

__attribute__((noinline)) static int descend(int steps) {
  Guard guard;
  asm goto("" : : "r"(steps) : : never);
  if (steps == 0) throw 7L;
  return descend(steps - 1) + 1;
never:
  return -1;
}

int main() {
  try {
    descend(1);
  } catch (int) {
    return 1;
  } catch (long code) {
    printf("caught %ld\n", code);
  }
}
