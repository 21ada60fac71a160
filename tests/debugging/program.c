// The tests find a line by the comment at its end.
#include <stdio.h>

volatile int sink;

__attribute__((noinline)) int leaf(int x) {
  sink = x; // leaf
  return sink + 1; // leaf returns
}

static int inner(int x) {
  sink = x * 3; // inner
  return leaf(x) ^ 5; // inner calls
}

static int middle(int x) {
  sink = x - 1; // middle
  int result = inner(x + 2); // middle calls
  sink = result; // middle goes on
  return result; // middle returns
}

__attribute__((noinline)) int outer(int count, int scale) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    total += sink + scale * scale * 77; // in loop
    total += middle(i); // outer calls
  }
  return total;
}

int main(int argc, char **argv) {
  int total = outer(argc + 2, argc); // main calls
  printf("%d\n", total);
  return 0;
}
