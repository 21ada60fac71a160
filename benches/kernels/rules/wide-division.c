/* 64-bit divisions of values that fit 32 bits. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const u32 *words = in;
  u64 state = 1;
  for (size_t i = 0; i < size / 4; i++) state = ((state ^ words[i]) >> 1 | 1 << 30) / (words[i] >> 24 | 1) * 3 & 0xffffffff;
  return state;
}
