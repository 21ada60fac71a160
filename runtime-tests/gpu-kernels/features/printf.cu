// printf, which clang turns into vprintf and a buffer of values.
#include "expect.h"

extern "C" __device__ int printf(const char *, ...);

__device__ void test(Context &cx, const Numbers &numbers) {
    if (cx.id != 5 || blockIdx.y != 1)
        return;
    // PRINTS: no values, 100%
    printf("no values, 100%%\n");
    // PRINTS: -3 1234 18446744073709551615  1.50 x text
    unsigned long long wide = numbers.wide[1];
    int count = printf("%d %x %llu %5.2f %c %s\n", numbers.small, numbers.medium, wide, numbers.ratio, 'x', "text");
    EXPECT(count, 6);
}
