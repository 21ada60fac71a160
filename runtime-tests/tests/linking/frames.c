/* Compiled by minicc: one function for each shape of frame. `probe` returns its argument. */
#define SHAPE __attribute__((noinline)) long
long probe(long value);
void escape(void *memory);

SHAPE leaf(long n) { return n * n + 1; }

/* Needs every register, but calls nothing. */
SHAPE crowded_leaf(long n) {
  static volatile long cell = 3;
  long a = cell, b = cell, c = cell, d = cell, e = cell, f = cell, g = cell, h = cell, i = cell, j = cell;
  long k = cell, l = cell, m = cell, o = cell, p = cell, q = cell;
  cell = q, cell = p, cell = o, cell = m, cell = l, cell = k, cell = j, cell = i;
  cell = h, cell = g, cell = f, cell = e, cell = d, cell = c, cell = b, cell = a;
  return n;
}

SHAPE saves_registers(long n) {
  long a = probe(n), b = probe(a + 1), c = probe(b + 1), d = probe(c + 1), e = probe(d + 1), f = probe(e + 1);
  return probe(f) * a + b * c + d * e + f * n;
}

SHAPE saves_floats(long n) {
  double a = probe(n) * 0.5, b = probe(n + 1) * 1.5, c = probe(n + 2) * 2.5;
  return probe(a * b + c) * a + b * c;
}

SHAPE big(long n) {
  char buffer[100000];
  escape(buffer);
  return probe(n) + 1;
}

SHAPE over_aligned(long n) {
  _Alignas(256) char buffer[300];
  escape(buffer);
  return probe(n) + n;
}

SHAPE dynamic(long n) {
  _Alignas(64) char fixed[64];
  escape(fixed);
  for (long i = 1; i < 3; i++) {
    char buffer[n * i * 3000 + 1];
    escape(buffer);
    probe(i);
  }
  return n;
}

SHAPE several_returns(long n) {
  if (n == 0) return 7;
  long first = probe(n);
  if (first == 1) return probe(first + n);
  long second = probe(first + 1);
  if (second == 3) return leaf(second + first);
  if (second == 4) return first * second;
  return probe(second) + first + n;
}

/* These three are shrink-wrapped, so blocks with and without the frame lie side by side. */
SHAPE returns_early(long n) {
  if (__builtin_expect(n == 1, 0)) return leaf(n);
  if (n == 0) return 7;
  return probe(n) * probe(n + 1) + n;
}

SHAPE two_prologues(long n) {
  if (__builtin_expect(n == 1, 0)) return probe(n) + n;
  if (__builtin_expect(n > 2, 0)) return probe(n + 1) * probe(n) * n;
  return n;
}

SHAPE late_frame_pointer(long n) {
  if (__builtin_expect(n < 2, 0)) return n;
  if (n == 2) return 9;
  return probe((long)__builtin_frame_address(0)) * n;
}

SHAPE takes_nine(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return probe(a + b + c + d + e + f) + g * h + i;
}

SHAPE passes_on_stack(long n) { return takes_nine(n, n, n, n, n, n, n, probe(n), n) + 1; }

SHAPE nested(long n) { return n > 0 ? nested(n - 1) ^ several_returns(n) : dynamic(1) + big(n); }
