// Device functions: narrow, wide and struct arguments and results, recursion, and calls through pointers.
#include "expect.h"

struct Mixed {
    uint8_t tag;
    float weight;
    int16_t pair[2];
    uint64_t count;
};

__device__ __noinline__ int8_t narrow(int8_t a, uint16_t b, bool negates) { return negates ? -a : a + b; }
__device__ __noinline__ uint128_t square(uint128_t value) { return value * value; }
__device__ __noinline__ double blend(float a, double b) { return a + b; }
__device__ __noinline__ void bump(uint32_t *counter) { ++*counter; }

__device__ __noinline__ Mixed advance(Mixed from, uint32_t steps) {
    return {uint8_t(from.tag + 1), from.weight * 2, {from.pair[1], from.pair[0]}, from.count + steps};
}

__device__ __noinline__ uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ static uint32_t twice(uint32_t value) { return 2 * value; }
__device__ static uint32_t thrice(uint32_t value) { return 3 * value; }
__device__ uint32_t (*multipliers[2])(uint32_t) = {twice, thrice};

__device__ void test(Context &cx, const Numbers &numbers) {
    EXPECT(narrow(unknown(100), 0xff64, false), -56);
    EXPECT(narrow(numbers.small, 0, unknown(true)), 3);
    uint128_t squared = square(numbers.wide[1]);
    EXPECT(uint64_t(squared), 1);
    EXPECT(uint64_t(squared >> 64), ~1ull);
    EXPECT(blend(unknown(0.25f), numbers.ratio), 1.75);

    Mixed next = advance({255, 1.25f, {-1, 2}, 0xffffffff}, cx.id + 1);
    EXPECT(next.tag, 0);
    EXPECT(next.weight, 2.5f);
    EXPECT(next.pair[0] * 10 + next.pair[1], 19);
    EXPECT(next.count, 0x100000000 + cx.id);

    uint32_t counter = cx.id;
    bump(&counter);
    EXPECT(counter, cx.id + 1);
    EXPECT(fibonacci(numbers.seven), 13);
    EXPECT(multipliers[cx.id % 2](numbers.seven), cx.id % 2 ? 21 : 14);
}
