// f16: arithmetic, rounding at its eleventh bit, conversions, and pairs.
#include "expect.h"

typedef _Float16 half;
typedef half half2 __attribute__((ext_vector_type(2)));

__device__ __noinline__ half halve(half value) { return value * half(0.5); }

__device__ void test(Context &cx, const Numbers &numbers) {
    half large = unknown<half>(2048), three = unknown<half>(3), near_one = unknown<half>(1 + 0x1p-10);
    EXPECT(half(large + three), 2052.0);
    EXPECT(half(three - large), -2045.0);
    EXPECT(half(large * large), __builtin_inf());
    EXPECT(half(large / three), 682.5);
    EXPECT(half(-three), -3.0);
    EXPECT(__builtin_fmaf16(near_one, near_one, half(-1 - 0x1p-9)), 0x1p-20);
    EXPECT(__builtin_fmaxf16(three, large), 2048.0);
    EXPECT(__builtin_sqrtf16(three * three), 3.0);
    EXPECT(three < large, true);
    EXPECT(halve(cx.id), cx.id * 0.5);

    EXPECT(half(unknown(2049.0f)), 2048.0);
    EXPECT(half(unknown(2049.0000001)), 2050.0);
    EXPECT(half(numbers.small), -3.0);
    EXPECT(int(half(numbers.ratio)), 1);

    half2 pair = unknown(half2{1, 2}) * half2{three, large} + half2{1, 4};
    EXPECT(pair.x, 4.0);
    EXPECT(pair.y, 4100.0);
}
