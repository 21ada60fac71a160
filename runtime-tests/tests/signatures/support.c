#include "support.h"
#include <stdio.h>

unsigned long opaque_zero;
static int checks, failures;

unsigned long word(unsigned long n) { return CONSTANT(n); }

void check(int holds, const char *file, int line, const char *text) {
  checks++;
  if (holds) return;
  failures++;
  fprintf(stderr, "%s:%d: %s\n", file, line, text);
}

int main(void) {
  call_all();
  printf("%d checks\n", checks);
  return failures != 0;
}
