// Every thread of a block updates the same cells, in shared and in global memory.
#include "expect.h"

struct Cells {
    int sum, difference, least, most, ones, parity, swapped, looped;
    uint32_t wrapped, flags;
    long long wide, wide_most;
    float real;
    double precise;
    uint8_t bytes[4];
};

__device__ Cells in_global[2];

__device__ static __forceinline__ void exercise(Context &cx, Cells &cells) {
    int id = cx.id;
    if (id == 0)
        cells = {.ones = -1};
    __syncthreads();
    __nvvm_atom_add_gen_i(&cells.sum, id);
    __atomic_fetch_sub(&cells.difference, 2, __ATOMIC_SEQ_CST);
    __nvvm_atom_min_gen_i(&cells.least, 10 - id);
    __nvvm_atom_max_gen_i(&cells.most, 10 - id);
    __nvvm_atom_and_gen_i(&cells.ones, ~(1 << id % 8));
    __nvvm_atom_or_gen_i((int *)&cells.flags, 1 << id % 12);
    __nvvm_atom_xor_gen_i(&cells.parity, id + 1);
    __nvvm_atom_inc_gen_ui(&cells.wrapped, 9);
    __nvvm_atom_add_gen_ll(&cells.wide, 0xffffffff);
    __nvvm_atom_max_gen_ll(&cells.wide_most, (long long)id << 32);
    __nvvm_atom_add_gen_f(&cells.real, 0.5f);
    __nvvm_atom_add_gen_d(&cells.precise, 0.25);
    __atomic_fetch_add(&cells.bytes[id % 4], 17, __ATOMIC_RELAXED);
    int was_first = __nvvm_atom_xchg_gen_i(&cells.swapped, 1) == 0;
    for (int seen = 0, found; (found = __nvvm_atom_cas_gen_i(&cells.looped, seen, seen + 3)) != seen;)
        seen = found;
    __nvvm_membar_gl();

    EXPECT(__nvvm_bar0_popc(was_first), 1);
    EXPECT(__atomic_load_n(&cells.sum, __ATOMIC_ACQUIRE), 2016);
    EXPECT(cells.difference, -128);
    EXPECT(cells.least, -53);
    EXPECT(cells.most, 10);
    EXPECT(cells.ones, ~0xff);
    EXPECT(cells.flags, 0xfff);
    EXPECT(cells.parity, 64);
    EXPECT(cells.wrapped, 4);
    EXPECT(cells.wide, 0x3fffffffc0);
    EXPECT(cells.wide_most, 63ll << 32);
    EXPECT(cells.real, 32.0f);
    EXPECT(cells.precise, 16.0);
    EXPECT(cells.bytes[id % 4], 16);
    EXPECT(cells.looped, 192);
}

__device__ void test(Context &cx, const Numbers &) {
    __shared__ Cells in_shared;
    exercise(cx, in_shared);
    exercise(cx, in_global[blockIdx.y]);
}
