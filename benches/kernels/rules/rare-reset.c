/* A select on a loop-carried value that the source says nearly always goes one way. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const u32 *x = in;
  u64 state = 1;
  for (size_t i = 0; i < size / 4; i++) {
    u64 next = state + x[i];
    state = __builtin_expect(next * 0x2c1b3c6d >> 50 == 7, 0) ? i : next;
  }
  return state;
}
