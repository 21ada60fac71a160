// Multiplies 64-bit numbers and adds the products up. docs/ptx.md takes it from here to a launch.
// The few lines of CUDA that it needs are spelled out, so clang compiles it without a toolkit.
#include <__clang_cuda_builtin_vars.h>

typedef unsigned long long u64;

extern "C" __attribute__((global)) void checksum(const u64 *__restrict__ numbers, unsigned count, u64 *sum) {
    u64 partial = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        partial += numbers[i] * 0x9e3779b97f4a7c15;
    __atomic_fetch_add(sum, partial, __ATOMIC_RELAXED);
}
