/* A 32-bit hash in 64-bit variables, one of which is also wanted whole. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const u64 *words = in;
  u32 *low = out;
  u64 sum = 0;
  for (size_t i = 0; i < size / 8; i++) {
    u64 mixed = (words[i] * 0x2c1b3c6d + sum) ^ words[i];
    low[i] = mixed * 7919 + words[i];
    sum += mixed;
  }
  return sum;
}
