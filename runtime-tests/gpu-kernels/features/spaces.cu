// Global, constant, local, static and dynamic shared memory, each also behind a generic pointer.
#include "expect.h"

__constant__ int16_t primes[4] = {2, 3, -5, 7};
__device__ uint32_t squares[4] = {0, 1, 4, 9};
__device__ uint32_t *last_square = &squares[3];
__device__ uint64_t zeros[2][THREADS];
extern __shared__ uint32_t dynamic[];

__device__ __noinline__ uint32_t fetch(const uint32_t *anywhere) { return *anywhere; }

__device__ void test(Context &cx, const Numbers &numbers) {
    __shared__ uint32_t fixed[THREADS];
    uint32_t own[8];
    for (uint32_t i = 0; i < 8; i++)
        own[(i + cx.id) % 8] = i;
    fixed[cx.id] = 100 + cx.id;
    dynamic[cx.id] = 200 + cx.id;
    zeros[blockIdx.y][cx.id] += cx.id;
    __syncthreads();

    uint32_t other = THREADS - 1 - cx.id;
    EXPECT(fixed[other], 100 + other);
    EXPECT(dynamic[other], 200 + other);
    EXPECT(zeros[blockIdx.y][other], other);
    EXPECT(own[numbers.seven], (7 - cx.id) % 8);
    EXPECT(primes[numbers.seven - 5], -5);
    EXPECT(squares[cx.id % 4], cx.id % 4 * (cx.id % 4));
    EXPECT(*last_square, 9);
    EXPECT(cx.bytes[cx.id + 128], cx.id + 128);
    EXPECT(__nvvm_ldg_ui((const uint32_t *)cx.bytes + 1), 0x07060504);

    EXPECT(fetch(&fixed[1]) + fetch(&dynamic[2]), 303);
    EXPECT(fetch(&own[cx.id % 8]), 0);
    EXPECT(fetch(&squares[2]), 4);
    const uint32_t *either = cx.id % 2 ? fixed : squares;
    EXPECT(either[3], cx.id % 2 ? 103 : 9);
    EXPECT(__nvvm_isspacep_shared(unknown(either)), cx.id % 2);
}
