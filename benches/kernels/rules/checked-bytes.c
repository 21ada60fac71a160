/* Counts the overflows of a sum of bytes. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const uint8_t *bytes = in;
  uint8_t sum = 0;
  u64 overflows = 0;
  for (size_t i = 0; i < size; i++) overflows += __builtin_add_overflow(sum, bytes[i], &sum);
  return overflows << 8 | sum;
}
