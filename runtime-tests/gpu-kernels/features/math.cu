// Float and integer intrinsics. An approximate one must come near its true value.
#include "expect.h"

__device__ static bool is_near(float value, float truth) { return __builtin_fabsf(value - truth) < 1e-4f; }

__device__ static __forceinline__ void exact(Context &cx) {
    float one = unknown(1.0f), tiny = unknown(0x1p-30f), near_one = unknown(1 + 0x1p-23f), odd = unknown(-2.5f);
    EXPECT(__builtin_fmaf(near_one, near_one, -1 - 0x1p-22f), 0x1p-46f);
    EXPECT(__builtin_fma(unknown(1 + 0x1p-52), 1 + 0x1p-52, -1 - 0x1p-51), 0x1p-104);
    EXPECT(__nvvm_add_rp_f(one, tiny), 1 + 0x1p-23f);
    EXPECT(__nvvm_add_rz_f(one, -tiny), 1 - 0x1p-24f);
    EXPECT(__nvvm_mul_rm_f(near_one, -near_one), -1 - 0x3p-23f);
    EXPECT(__nvvm_div_rz_f(one, 3), 0x1.555554p-2f);
    EXPECT(one / 3, 0x1.555556p-2f);
    EXPECT(__nvvm_rcp_rn_d(unknown(8.0)), 0.125);
    EXPECT(__builtin_sqrtf(2 * one), 0x1.6a09e6p0f);
    EXPECT(__nvvm_sqrt_rn_d(unknown(2.0)), 0x1.6a09e667f3bcdp0);
    EXPECT(__builtin_floorf(odd), -3.0f);
    EXPECT(__builtin_ceilf(odd), -2.0f);
    EXPECT(__builtin_rintf(odd), -2.0f);
    EXPECT(__builtin_roundf(odd), -3.0f);
    EXPECT(__builtin_copysignf(one, odd), -1.0f);
    EXPECT(__nvvm_fmin_f(odd, unknown(__builtin_nanf(""))), -2.5f);
    EXPECT(__nvvm_saturate_f(-odd), 1.0f);
    EXPECT(__nvvm_f2i_rm(odd), -3);
    EXPECT(__nvvm_d2f_rp(unknown(1 + 0x1p-40)), 1 + 0x1p-23f);
    EXPECT(__nvvm_d2i_hi(unknown(1.0)), 0x3ff00000);
    EXPECT(__nvvm_lohi_i2d(0, unknown(0x40000000)), 2.0);
}

__device__ static __forceinline__ void approximate(Context &cx) {
    float half = unknown(0.5f);
    EXPECT(is_near(__nvvm_sin_approx_f(half), 0.479426f), true);
    EXPECT(is_near(__nvvm_cos_approx_f(half), 0.877583f), true);
    EXPECT(is_near(__nvvm_ex2_approx_f(half), 1.414214f), true);
    EXPECT(is_near(__nvvm_lg2_approx_f(half), -1), true);
    EXPECT(is_near(__nvvm_rsqrt_approx_f(half), 1.414214f), true);
    EXPECT(is_near(__nvvm_div_approx_f(half, 4), 0.125f), true);
}

__device__ static __forceinline__ void integers(Context &cx) {
    uint32_t word = unknown(0x00f01230u);
    uint64_t wide = unknown(0xf000000000000100ull);
    EXPECT(__builtin_popcountll(wide) * 100 + __builtin_popcount(word), 508);
    EXPECT(__builtin_clz(word) * 100 + __builtin_ctzll(wide), 808);
    EXPECT(__builtin_bitreverse32(word), 0x0c480f00);
    EXPECT(__builtin_bswap64(wide), 0x00010000000000f0);
    EXPECT(__nvvm_prmt(word, 0xaa, 0x4012), 0xaa3012f0);
    EXPECT(__nvvm_mulhi_ui(word, 1 << 20), 0xf01);
    EXPECT(__nvvm_mulhi_ll(wide, 16), -1);
    EXPECT(__nvvm_mul24_i(word, 1), int(0xfff01230));
    EXPECT(__nvvm_sad_ui(word, 0x00f01240, 1), 17);
}

__device__ void test(Context &cx, const Numbers &) {
    exact(cx);
    approximate(cx);
    integers(cx);
}
