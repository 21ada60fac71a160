// Arithmetic, aggregates, vectors and control flow, for a release's stored IR.

#include <stdarg.h>
#include <stdio.h>

typedef unsigned long word;
typedef int lanes __attribute__((vector_size(16)));
struct wide { word limbs[3]; };
struct pair { word count; double share; };

static volatile int seed;
static const char *const names[] = {"even", "odd"};

__attribute__((constructor)) static void start(void) { seed = 5; }

__attribute__((noinline)) static struct pair sum(struct wide value, ...) {
  va_list list;
  va_start(list, value);
  unsigned __int128 total = (unsigned __int128)value.limbs[0] * value.limbs[1] + va_arg(list, word);
  struct pair result = {(word)(total >> 64) ^ (word)total, va_arg(list, double) / 8};
  va_end(list);
  return result;
}

int main(void) {
  static void *const exits[] = {&&even, &&odd};
  struct pair pair = sum((struct wide){{-(word)seed, -3ul}}, -1ul, 2.5);
  lanes row = (lanes){1, -2, 3, 4} * seed;
  row = __builtin_shufflevector(row, row > 7, 3, 2, 5, 6);
  switch (__atomic_fetch_add(&seed, 2, __ATOMIC_SEQ_CST)) {
    case 5: printf("%lu %.4f %d %d\n", pair.count, pair.share, row[0], row[3]); break;
    case 9: return 1;
  }
  goto *exits[seed & 1];
even:
  return 2;
odd:
  printf("%s %d\n", names[seed & 1], __builtin_popcount(seed));
}
