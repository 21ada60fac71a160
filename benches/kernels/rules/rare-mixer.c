/* A long arm that the source says is seldom taken. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const u64 *x = in;
  u64 state = 1;
  for (size_t i = 0; i < size / 8; i++) {
    state += x[i];
    if (__builtin_expect(x[i] >> 52 == 5, 0)) state = ((state ^ state >> 29) * 0x2c1b3c6d ^ state >> 7) * 0x297a2d39;
  }
  return state;
}
