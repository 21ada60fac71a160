// Inline PTX: each constraint, tied and several results, and registers and labels of its own.
#include "expect.h"

__device__ static __forceinline__ uint32_t triangle(uint32_t n) {
    uint32_t sum = 0;
    asm("{ .reg .pred more;\n"
        "again: add.u32 %0, %0, %1; sub.u32 %1, %1, 1; setp.ne.u32 more, %1, 0; @more bra again; }"
        : "+r"(sum), "+r"(n));
    return sum;
}

__device__ void test(Context &cx, const Numbers &numbers) {
    uint32_t lane, field, low, high;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    EXPECT(lane, cx.lane);
    asm("bfe.u32 %0, %1, %2, 8;" : "=r"(field) : "r"((uint32_t)numbers.medium), "n"(4));
    EXPECT(field, 0x23);
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(numbers.wide[1] - 1));
    EXPECT(high - low, 1);
    asm("add.cc.u32 %0, %0, 3; addc.u32 %1, %1, 5;" : "+r"(low), "+r"(high));
    EXPECT(low * 10 + high, 15);

    uint16_t swapped;
    asm("{ .reg .b16 top; shr.u16 top, %1, 8; mad.lo.u16 %0, %1, 256, top; }" : "=h"(swapped) : "h"(numbers.medium));
    EXPECT(swapped, 0x3412);
    float rounded;
    asm("cvt.rz.f32.f64 %0, %1;" : "=f"(rounded) : "d"(numbers.ratio + 0x1p-40));
    EXPECT(rounded, 1.5f);

    uint32_t cell = 1;
    asm volatile("st.u32 [%0], %1;" : : "l"(&cell), "r"(cx.id) : "memory");
    EXPECT(cell, cx.id);
    EXPECT(triangle(numbers.seven) * 100 + triangle(3), 2806);
}
