// Loads and stores of vectors and of aligned structs, and accesses with less than their natural alignment.
#include "expect.h"

typedef uint8_t uchar4 __attribute__((ext_vector_type(4)));
typedef int16_t short4 __attribute__((ext_vector_type(4)));
typedef uint32_t uint4 __attribute__((ext_vector_type(4)));
typedef double double2 __attribute__((ext_vector_type(2)));

struct alignas(16) Point {
    float x, y, z, w;
};

struct __attribute__((packed)) Unaligned {
    uint8_t first;
    uint64_t rest;
};

__device__ Point points[2][THREADS];

__device__ __noinline__ uint4 reverse(uint4 words) { return words.wzyx; }

__device__ void test(Context &cx, const Numbers &numbers) {
    __shared__ uint4 words[THREADS];
    __shared__ double2 pairs[THREADS];
    uint32_t id = cx.id, other = id ^ 33;
    words[id] = ((const uint4 *)cx.bytes)[1] + id;
    pairs[id] = double2{1, -2} * (id + numbers.ratio);
    points[blockIdx.y][id] = {float(id), 1, 2, id + 0.5f};
    __syncthreads();

    uint4 reversed = reverse(words[other]);
    EXPECT(reversed.x, 0x1f1e1d1c + other);
    EXPECT(reversed.w, 0x13121110 + other);
    EXPECT(reversed[numbers.seven - 5], 0x17161514 + other);
    double2 pair = pairs[other];
    EXPECT(pair.x + pair.y, -1.5 - other);
    Point point = points[blockIdx.y][other];
    EXPECT(point.x + point.y + point.z + point.w, 2 * other + 3.5f);

    uchar4 bytes = ((const uchar4 *)cx.bytes)[id] + uchar4{0, 0, 0, 200};
    EXPECT(bytes.x + bytes.y + bytes.z, 12 * id + 3);
    EXPECT(bytes.w, (4 * id + 203) % 256);
    short4 halves = ((const short4 *)cx.bytes)[30 + id % 2];
    EXPECT(halves.x + halves.w, id % 2 ? -0x60a : -0x161a);
    EXPECT(((const Unaligned *)cx.bytes)[id % 2].rest, id % 2 ? 0x11100f0e0d0c0b0a : 0x0807060504030201);
}
