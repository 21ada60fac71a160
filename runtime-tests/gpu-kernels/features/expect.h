// The frame of a feature test. A file defines `test`, which 1x2 blocks of 16x2x2 threads run. Device only.
// EXPECT only records its two values. The host compares them, so that no wrong compare can hide a wrong value.
#pragma once
#include "../device.h"

#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define __forceinline__ inline __attribute__((always_inline))

constexpr uint32_t THREADS = 64, CHECKS_PER_THREAD = 64, FULL_WARP = 0xffffffff;

struct Record {
    uint64_t line, actual, expected;
};

// The host passes {-3, 0x1234, 7, 1.5, {1, 2^64 - 1}}.
struct Numbers {
    int8_t small;
    uint16_t medium;
    uint32_t seven;
    double ratio;
    uint64_t wide[2];
};

struct Context {
    Record *next;
    const uint8_t *bytes; // 0, 1, ..., 255 in global memory.
    uint32_t id, lane;    // Within the block, and within the warp.
};

// A float counts by its bits as a double.
template <class T> __device__ uint64_t bits(T value) { return value; }
__device__ inline uint64_t bits(double value) { return __builtin_bit_cast(uint64_t, value); }
__device__ inline uint64_t bits(float value) { return bits((double)value); }
__device__ inline uint64_t bits(_Float16 value) { return bits((double)value); }

#define EXPECT(actual, expected) (*cx.next++ = {__LINE__, bits(actual), bits(expected)})

// The value, in a way that no compiler can see through.
template <class T> __device__ __forceinline__ T unknown(T value) {
    volatile T copy = value;
    return copy;
}

__device__ static __forceinline__ void test(Context &cx, const Numbers &numbers);

extern "C" __global__ void __attribute__((launch_bounds(THREADS, 2)))
kernel(Record *records, const uint8_t *__restrict__ bytes, Numbers numbers) {
    uint32_t id = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    Context cx = {records + (blockIdx.y * THREADS + id) * CHECKS_PER_THREAD, bytes, id, id % 32};
    test(cx, numbers);
}
