/* Loops for checking the cost model. Each has the type of `kernel`, and no branch that depends on its data. */
#include "kernel.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef u32 words __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));

/* Defines a loop over the input as an array `x` of `type`, with the output as `y`. */
#define LOOP(name, type, start, step, result)           \
  u64 name(const void *in, void *out, size_t size) {    \
    const type *restrict x = in;                        \
    type *restrict y = out;                             \
    start;                                              \
    for (size_t i = 0; i < size / sizeof *x; i++) step; \
    return result;                                      \
  }
#define ALL(...) __VA_ARGS__

static u32 rotate32(u32 x, int n) { return x << n | x >> (32 - n); }
static u64 rotate64(u64 x, int n) { return x << n | x >> (64 - n); }

/* Bound by a chain of dependencies. */
LOOP(fnv_hash, u8, u64 h = 1, h = (h ^ x[i]) * 1099511628211u, h)
LOOP(djb_hash, u8, u32 h = 5381, h = (h * 33) ^ x[i], h)
LOOP(murmur_step, u32, u32 h = 1, h = rotate32(h ^ rotate32(x[i] * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64, h)
LOOP(xorshift, u64, u64 s = size, ALL(s ^= s << 13, s ^= s >> 7, s ^= s << 17, y[i] = s), s)
LOOP(fold_product, u64, u64 h = size, { u128 p = (u128)(h ^ x[i]) * 0x9e3779b97f4a7c15; h = p ^ p >> 64; }, h)
LOOP(table_crc, u8, u32 c = 0, c = ((const u32 *)in)[(c ^ x[i]) & 255] ^ c >> 8, c)
LOOP(bit_crc, u32, u32 c = 0, c = (c >> 1 ^ (-(c & 1) & 0xedb88320)) + x[i], c)
LOOP(chase_indices, u16, size_t at = 0, at = (x[at] + i) & 1023, at)
LOOP(residue, u32, u64 r = 0, r = (r * 257 + x[i]) % 1000003, r)
LOOP(euclid_step, u32, u32 r = 1, r = (r | 1 << 30) / (x[i] >> 16 | 1) + x[i], r)
LOOP(running_maximum, u64, u64 m = 0, ALL(m -= m >> 4, m = m < x[i] ? x[i] : m), m)
LOOP(swap_and_add, u64, u64 h = 0, h = __builtin_bswap64(h + x[i]) ^ h, h)
LOOP(smooth, u32, double s = 0, s = s * 0.75 + (int)x[i], (int64_t)s)
LOOP(continued_fraction, u8, double f = 1, f = x[i] + 1 + 1 / f, (int64_t)f)
LOOP(two_term_recurrence, u64, ALL(u64 a = 1, b = 2), { u64 c = a * b + x[i]; a = b; b = c; }, b)
LOOP(quarter_round, u32, ALL(u32 a = 1, b = 2, c = 3, d = 4),
     ALL(a += b + x[i], d = rotate32(d ^ a, 16), c += d, b = rotate32(b ^ c, 12), a += b, d = rotate32(d ^ a, 8)), a ^ b ^ c ^ d)

/* Bound by throughput. */
LOOP(mix_words, u64, , { u64 z = (x[i] ^ x[i] >> 30) * 0xbf58476d1ce4e5b9; z = (z ^ z >> 27) * 0x94d049bb133111eb; y[i] = z ^ z >> 31; }, 0)
LOOP(polynomial, u64, , y[i] = (((x[i] + 3) * x[i] + 5) * x[i] + 7) * x[i] * x[i], 0)
LOOP(sha_sigmas, u64, , y[i] = (rotate64(x[i], 14) ^ rotate64(x[i], 18) ^ rotate64(x[i], 41)) + (rotate64(x[i], 1) ^ x[i] >> 7), 0)
LOOP(spread_bits, u64, , { u64 v = x[i] & 0xffff; v = (v | v << 8) & 0xff00ff; v = (v | v << 4) & 0xf0f0f0f; y[i] = (v | v << 2) & 0x33333333; }, 0)
LOOP(decimal_digits, u32, , y[i] = x[i] % 10 + x[i] / 1000 % 10, 0)
LOOP(quotients, u32, , y[i] = (x[i] | 1 << 30) / (x[i] >> 16 | 1), 0)
LOOP(table_lookups, u32, , y[i] = x[x[i] & 255] + x[256 + (x[i] >> 8 & 255)] + x[512 + (x[i] >> 24)], 0)
LOOP(clamp_samples, int, , { int v = x[i] >> 14; y[i] = v < -32768 ? -32768 : v > 32767 ? 32767 : v; }, 0)
LOOP(grey_pixels, u32, , y[i] = (77 * (x[i] & 255) + 150 * (x[i] >> 8 & 255) + 29 * (x[i] >> 16 & 255)) >> 8, 0)
LOOP(count_in_range, u32, ALL(u64 low = 0, high = 0), ALL(low += x[i] < 1000000, high += x[i] > 4000000000), low * 3 + high)
LOOP(high_products, u64, , y[i] = ((u128)x[i] * 0x9e3779b97f4a7c15 >> 64) + ((u128)x[i] * x[i] >> 64), 0)
LOOP(square_roots, int, , y[i] = __builtin_sqrt((double)(x[i] & 0xffffff) + 2), 0)
LOOP(float_series, int, , { float v = x[i] * 1e-9f; y[i] = ((((v * 3 + 5) * v + 7) * v + 11) * v + 13) * v; }, 0)
LOOP(vector_mix, words, words k = {ALL(1, 2, 3, 4)}, y[i] = ((x[i] + k) ^ x[i]) - ((x[i] | k) + (x[i] & ~k) + x[i]), 0)
