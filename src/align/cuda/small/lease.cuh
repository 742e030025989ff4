// Memory that a warp borrows for one bundle of matrices, from a ring that all the warps share.
//
// A fixed slot for each warp would have to suit the largest matrix, and one large matrix would then leave
// room for few warps. Here a warp takes the next units of the ring, and waits until their holders of the last
// lap have given them back. Those took theirs earlier, so no waits form a cycle.
#ifndef WM_ALIGN_CUDA_SMALL_LEASE_CUH
#define WM_ALIGN_CUDA_SMALL_LEASE_CUH

#include "align/cuda/small/kernels.h"
#include "runtime/cuda/kernel.cuh"

namespace small {

struct Lease {
    uint32_t first = 0, end = 0;
    char *bytes = nullptr; // this group's

    // For the whole warp at once. Each group asks for its own amount.
    __device__ Lease(const wm_lease_ring &ring, int64_t wanted) {
        const int lane = int(threadIdx.x) % WM_WARP;
        int64_t before = 0, total = 0;
        for (int group = 0; group < WM_WARP_GROUPS; group++) {
            if (group == lane / WM_GROUP_LANES) before = total;
            total += __shfl_sync(WM_ALL_LANES, wanted, group * WM_GROUP_LANES);
        }
        if (total == 0) return;

        const auto units = uint32_t((total + ring.unit_bytes - 1) / ring.unit_bytes);
        first = __shfl_sync(WM_ALL_LANES, lane == 0 ? atomicAdd(ring.taken, units) : 0, 0);
        end = first + units;
        bytes = ring.bytes + int64_t{first % ring.units} * ring.unit_bytes + before;
        const volatile uint32_t *laps = ring.laps;
        for (uint32_t unit = first + uint32_t(lane); unit < end; unit += WM_WARP)
            while (laps[unit % ring.units] != unit / ring.units) __nanosleep(1000);
        __threadfence();
        __syncwarp();
    }

    __device__ void give_back(const wm_lease_ring &ring) const {
        if (first == end) return;
        __threadfence();
        __syncwarp();
        volatile uint32_t *laps = ring.laps;
        for (uint32_t unit = first + threadIdx.x % WM_WARP; unit < end; unit += WM_WARP)
            laps[unit % ring.units] = unit / ring.units + 1;
    }
};

} // namespace small

#endif
