/* A coin toss between two arms that are too long for the canonical form. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const u64 *x = in;
  u64 *y = out;
  for (size_t i = 0; i < size / 8; i++) {
    u64 v = x[i];
    if (v & 1) v = (v ^ v >> 29) * 0x2c1b3c6d + 1;
    else v = (v + (v << 7)) ^ v >> 11;
    y[i] = v;
  }
  return 0;
}
