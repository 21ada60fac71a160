// Shuffles, votes, and barriers that count.
#include "expect.h"

__device__ void test(Context &cx, const Numbers &numbers) {
    uint32_t id = cx.id, lane = cx.lane;
    EXPECT(__nvvm_shfl_sync_idx_i32(FULL_WARP, id, numbers.seven, 31), id - lane + 7);
    EXPECT(__nvvm_shfl_sync_idx_i32(FULL_WARP, id, 1, 0x181f), id / 8 * 8 + 1);
    EXPECT(__nvvm_shfl_sync_bfly_i32(FULL_WARP, id, 5, 31), id ^ 5);
    EXPECT(__shfl_up_sync(FULL_WARP, id, 3), lane < 3 ? id : id - 3);
    EXPECT(__nvvm_shfl_sync_down_f32(FULL_WARP, id + 0.5f, 2, 31), lane < 30 ? id + 2.5f : id + 0.5f);

    EXPECT(__nvvm_vote_ballot_sync(FULL_WARP, lane % 4 == 1), 0x22222222);
    EXPECT(__nvvm_vote_all_sync(FULL_WARP, id < 40), id < 32);
    EXPECT(__nvvm_vote_any_sync(FULL_WARP, id == 40), id >= 32);
    EXPECT(__nvvm_vote_uni_sync(FULL_WARP, id > 40), id < 32);
    EXPECT(__nvvm_match_any_sync_i32(FULL_WARP, lane / 8), 0xffu << lane / 8 * 8);
    EXPECT(__nvvm_redux_sync_add(lane, FULL_WARP), 496);
    EXPECT(__nvvm_activemask() >> lane & 1, 1);
    if (lane < 4)
        EXPECT(__nvvm_vote_ballot_sync(0xf, lane != 2), 0xb);
    __nvvm_bar_warp_sync(FULL_WARP);

    EXPECT(__nvvm_bar0_popc(id % 3 == 0), 22);
    EXPECT(__nvvm_bar0_and(id != 63), 0);
    EXPECT(__nvvm_bar0_or(id == 63), 1);
}
