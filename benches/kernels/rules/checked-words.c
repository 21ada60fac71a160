/* Counts the overflows of a sum of words, for which there is a flag. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const int64_t *words = in;
  int64_t sum = 0;
  u64 overflows = 0;
  for (size_t i = 0; i < size / 8; i++) overflows += __builtin_add_overflow(sum, words[i], &sum);
  return overflows ^ sum;
}
