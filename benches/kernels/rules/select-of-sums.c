/* An extended choice between two computed values, neither of which extends for nothing. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const int16_t *x = in;
  int64_t *y = out;
  for (size_t i = 0; i < size / 8; i++) {
    int16_t sum = x[i] + x[i + 1], mixed = x[i] ^ x[i + 2];
    y[i] = __builtin_unpredictable(x[i + 3] < 0) ? sum : mixed;
  }
  return 0;
}
