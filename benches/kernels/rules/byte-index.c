/* Arithmetic on bytes whose result is the next index. */
#include "kernel.h"

u64 kernel(const void *in, void *out, size_t size) {
  const uint8_t *bytes = in;
  size_t at = 0;
  for (size_t i = 0; i < size; i++) at = (uint8_t)((bytes[at] ^ bytes[i]) | bytes[at + 1] >> 4);
  return at;
}
