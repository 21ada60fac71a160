// Three functions whose code the cost table decides. To see how:
//
//   minicc --emit=html examples/limbs.c -o limbs.html

#include <stddef.h>
#include <stdint.h>

// The carry stays in the flag from one round to the next.
uint64_t add_limbs(uint64_t *sum, const uint64_t *a, const uint64_t *b, size_t count) {
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i++) {
    unsigned __int128 wide = (unsigned __int128)a[i] + b[i] + carry;
    sum[i] = (uint64_t)wide;
    carry = (uint64_t)(wide >> 64);
  }
  return carry;
}

// The branch depends on the data, so both of its arms may be cheaper than its mispredictions.
uint64_t mix_limbs(const uint64_t *limbs, size_t count) {
  uint64_t hash = 1;
  for (size_t i = 0; i < count; i++) {
    if (limbs[i] & 1) hash = hash * 31 + limbs[i];
    else hash = (hash ^ limbs[i]) >> 1;
  }
  return hash;
}

// Each load can extend for nothing.
int64_t pick_digit(int first, const volatile int8_t *a, const volatile int8_t *b) {
  int8_t x = *a, y = *b;
  return first ? x : y;
}
