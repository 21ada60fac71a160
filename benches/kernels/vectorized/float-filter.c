/* Samples become floats, and go through a filter of three taps and a soft clip. clang vectorizes both loops. */
#include "kernel.h"

u64 kernel(const void *restrict in, void *restrict out, size_t size) {
  const int32_t *samples = in;
  size_t count = size / 8;
  float *scaled = out, *filtered = scaled + count;
  for (size_t i = 0; i < count; i++) scaled[i] = (float)(samples[i] >> 8) * 0x1p-23f;
  for (size_t i = 0; i + 2 < count; i++) {
    float x = 0.25f * scaled[i] + 0.5f * scaled[i + 1] + 0.25f * scaled[i + 2];
    x = x > 0.75f ? 0.75f : x;
    filtered[i] = x * (1.5f - 0.5f * x * x);
  }
  return 0;
}
