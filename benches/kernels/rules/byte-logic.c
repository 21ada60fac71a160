/* Logic on computed bytes. A wider tree would extend each of them, in place of the one result. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const uint8_t *bytes = in;
  u64 *results = out;
  for (size_t i = 0; i < size / 8; i++) {
    uint8_t sum = bytes[i] + bytes[i + 1], difference = bytes[i + 2] - bytes[i + 3];
    results[i] = (uint8_t)(sum ^ difference);
  }
  return 0;
}
