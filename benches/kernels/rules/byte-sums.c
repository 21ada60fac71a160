/* Sums of bytes that wrap, so that a wider sum would need a mask. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const uint8_t *bytes = in;
  size_t at = 0;
  for (size_t i = 0; i < size; i++) at = (uint8_t)(bytes[at] * 3 + bytes[i]);
  return at;
}
