// With -fexceptions, C's cleanups run under a personality of their own.

#include <stdio.h>

static void report(int *value) { printf("C cleanup %d\n", *value); }

void with_c_cleanup(void (*work)(int), int argument) {
  __attribute__((cleanup(report))) int stage = 1;
  work(0);
  stage = 2;
  work(argument);
  stage = 3;
}
