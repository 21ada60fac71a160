// A struct that the kernel takes by value, and the special registers.
#include "expect.h"

__device__ __noinline__ static uint64_t spoil(Numbers copy, uint32_t index) {
    copy.wide[index] += 5;
    return copy.wide[0] ^ copy.wide[1];
}

__device__ __noinline__ static uint32_t by_reference(const Numbers &numbers) { return numbers.medium + numbers.seven; }

__device__ void test(Context &cx, const Numbers &numbers) {
    EXPECT(numbers.small, -3);
    EXPECT(numbers.medium, 0x1234);
    EXPECT(numbers.ratio, 1.5);
    EXPECT(numbers.wide[cx.id % 2], cx.id % 2 ? ~0ull : 1);
    EXPECT(spoil(numbers, cx.id % 2), cx.id % 2 ? 5 : ~6ull);
    EXPECT(numbers.wide[0], 1);
    EXPECT(by_reference(numbers), 0x123b);

    EXPECT(blockDim.x * 100 + blockDim.y * 10 + blockDim.z, 1622);
    EXPECT(gridDim.x * 100 + gridDim.y * 10 + gridDim.z, 121);
    EXPECT(blockIdx.x + blockIdx.z, 0);
    EXPECT(__nvvm_read_ptx_sreg_laneid(), cx.lane);
    EXPECT(__nvvm_read_ptx_sreg_lanemask_lt(), (1u << cx.lane) - 1);
    EXPECT(__nvvm_read_ptx_sreg_warpsize(), 32);
    uint64_t before = __nvvm_read_ptx_sreg_clock64();
    EXPECT(__nvvm_read_ptx_sreg_clock64() - before < 1ull << 40, true);
}
