// LLVM's other calling conventions, and `_Float16`. One compiler builds the callees (-DCALLEES), and another the rest.

#include <stdio.h>

typedef long Pair __attribute__((vector_size(16)));
typedef _Float16 Halves __attribute__((vector_size(8)));
typedef struct { long words[5]; } Large;

#define MOST __attribute__((preserve_most))
#define ALL __attribute__((preserve_all))
#define NONE __attribute__((preserve_none))
#ifdef __x86_64__
#define SPECIAL __attribute__((ms_abi))
#else
#define SPECIAL __attribute__((aarch64_vector_pcs))
#endif

#define MIXED long a, signed char b, double c, int d, short e, float f, long g, long h, _Bool i, long j
#define ARGUMENTS 1, -2, 3.5, 4, -5, 6.5f, 7, 8, 1, 10
#define WEIGHTED (a + 2 * b + (long)(4 * c) + 8 * d + 16 * e + (long)(32 * f) + 64 * g + 128 * h + 256 * i + 512 * j)

// Each convention has a function with a result in a register, and one with a result in memory.
#define EACH_CONVENTION(X) X(MOST, most) X(ALL, all) X(NONE, none) X(SPECIAL, special)
#define DECLARE(convention, name) \
    convention long name(MIXED);  \
    convention Large name##_large(long first, double last);
EACH_CONVENTION(DECLARE)

NONE long count_down(long rounds, long a, long b, long c, long d, long e, long f, long g, long h);
_Float16 blend(_Float16 a, Halves b, float c, _Float16 d);
void overwrite_scratch_registers(void *);

#ifdef CALLEES

// The buffer makes the prologue probe the stack, which takes a register.
#define DEFINE(convention, name)                            \
    convention long name(MIXED) {                           \
        char buffer[9000];                                  \
        overwrite_scratch_registers(buffer);                \
        return WEIGHTED;                                    \
    }                                                       \
    convention Large name##_large(long first, double last) { \
        overwrite_scratch_registers(0);                     \
        return (Large){{first, 0, 0, 0, last}};             \
    }
EACH_CONVENTION(DEFINE)

static NONE long (*volatile next)(long, long, long, long, long, long, long, long, long) = count_down;

NONE long count_down(long rounds, long a, long b, long c, long d, long e, long f, long g, long h) {
    if (rounds == 0) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
    if (rounds % 1000 == 0) overwrite_scratch_registers(0);
    __attribute__((musttail)) return next(rounds - 1, h, a, b, c, d, e, f, g);
}

_Float16 blend(_Float16 a, Halves b, float c, _Float16 d) { return a * b[0] - b[3] / d + c; }

#else

static int failures;
#define CHECK(condition) ((condition) ? 0 : (failures++, printf("line %d: %s\n", __LINE__, #condition)))

// More values than there are registers, so that each one that the convention preserves holds something.
#define FOUR(X, n) X(n##1) X(n##2) X(n##3) X(n##4)
#define MANY(X) FOUR(X, 1) FOUR(X, 2) FOUR(X, 3) FOUR(X, 4) FOUR(X, 5) FOUR(X, 6) FOUR(X, 7)
#define LOAD(n) long word##n = words + n; Pair pair##n = pairs + n; asm volatile("" : "+r"(word##n), "+" VECTOR(pair##n));
#define SURVIVES(n) && word##n == 100 + n && pair##n[0] == 200 + n && pair##n[1] == 300 + n
#ifdef __x86_64__
#define VECTOR "x"
#else
#define VECTOR "w"
#endif

static volatile long words = 100;
static volatile Pair pairs = {200, 300};

#define TEST(convention, name)                                                  \
    __attribute__((noinline)) static void test_##name(void) {                   \
        MANY(LOAD)                                                              \
        long sum = name(ARGUMENTS);                                             \
        Large large = name##_large(11, 12.0);                                   \
        CHECK(sum == 7019 && large.words[0] == 11 && large.words[4] == 12);     \
        CHECK(#name MANY(SURVIVES));                                            \
    }
EACH_CONVENTION(TEST)

__attribute__((noinline)) void overwrite_scratch_registers(void *unused) {
    MANY(LOAD)
    CHECK(1 MANY(SURVIVES));
}

int main(void) {
#define RUN(convention, name) test_##name();
    EACH_CONVENTION(RUN)
    CHECK(count_down(400001, 1, 2, 3, 4, 5, 6, 7, 8) == 176);
    CHECK(blend(1.5, (Halves){2, 0, 0, 5}, 0.25f, 4) == 2);
    return failures;
}

#endif
