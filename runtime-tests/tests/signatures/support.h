/* What the generated callers and callees share. */
#include <stdarg.h>

#ifdef __aarch64__
#define __float128 long double
/* clang and gcc disagree on shorter vectors, of which the ABI says nothing. */
#define VECTOR(bytes) __attribute__((vector_size(bytes < 8 ? 8 : bytes)))
#else
#define VECTOR(bytes) __attribute__((vector_size(bytes)))
#endif

/* Three ways to the same n-th arbitrary word, so that values reach a call as immediates, from arithmetic, or
   from spill slots. */
#define CONSTANT(n) (((n) + 1ul) * 0x9e3779b97f4a7c15ul)
#define COMPUTED(n) CONSTANT((n) + opaque_zero)
#define CALLED(n) word(n)
extern unsigned long opaque_zero;
unsigned long word(unsigned long n);

#define CHECK(holds) check(holds, __FILE_NAME__, __LINE__, #holds)
void check(int holds, const char *file, int line, const char *text);

void call_all(void);
