/* Prints a kernel's checksum and its cycles per input byte. x86-64 only; build it with gcc.
   Its arguments are the number of trials, and `regular` for input that a branch predictor can learn. */
#include "kernel.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

enum { WORDS = 2048, PERIOD = 4, MAX_TRIALS = 4000, ADDS = 10000 };
static int trials = MAX_TRIALS;
static _Alignas(4096) struct { u64 in[WORDS], gap[136], out[WORDS]; } memory;

static u64 now(void) {
  _mm_lfence();
  u64 ticks = __rdtsc();
  _mm_lfence();
  return ticks;
}

static u64 time_adds(void) {
  u64 x = 1, y = 3, start = now();
  for (int i = 0; i < ADDS / 100; i++) __asm__ volatile(".rept 100\nadd %1, %0\n.endr" : "+r"(x) : "r"(y));
  return now() - start;
}

static int ascending(const void *a, const void *b) { return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b); }

static double first_decile(u64 *ticks) {
  qsort(ticks, trials, sizeof *ticks, ascending);
  return ticks[trials / 10];
}

int main(int argc, char **argv) {
  if (argc > 1) trials = atoi(argv[1]);
  if (trials < 16 || trials > MAX_TRIALS) return fprintf(stderr, "trials must be from 16 to %d\n", MAX_TRIALS), 1;
  int is_regular = argc > 2 && !strcmp(argv[2], "regular");

  static u64 work[MAX_TRIALS], adds[MAX_TRIALS], idle[MAX_TRIALS];
  u64 state = 1, checksum = 0;
  for (int trial = 0; trial < trials; trial++) {
    if (is_regular) state = 0x9e3779b97f4a7c15;
    for (int i = 0; i < WORDS; i++) {
      state ^= state << 13, state ^= state >> 7, state ^= state << 17;
      /* Runs of ones and zeros make carries travel. Those trials are checked, and not timed. */
      memory.in[i] = trial % 16 || state % 4 == 0 ? state : -(state >> 9 & 1);
      if (is_regular && i >= PERIOD) memory.in[i] = memory.in[i - PERIOD];
    }
    u64 start = now(), result = kernel(memory.in, memory.out, sizeof memory.in), ticks = now() - start;
    work[trial] = trial % 16 ? ticks : UINT64_MAX;
    adds[trial] = time_adds();
    start = now(), idle[trial] = now() - start;
    checksum = checksum * 31 + result;
    for (int i = 0; i < WORDS; i++) checksum = (checksum ^ memory.out[i]) * 1099511628211u + (checksum >> 32);
  }
  double overhead = first_decile(idle), ticks_per_cycle = (first_decile(adds) - overhead) / ADDS;
  printf("%016lx %.5f\n", checksum, (first_decile(work) - overhead) / ticks_per_cycle / sizeof memory.in);
}
