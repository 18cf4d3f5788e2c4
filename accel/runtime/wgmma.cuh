/* What the kernels for Hopper's tensor cores share: mbarriers, and the bookkeeping of wgmma. */
#ifndef ACCEL_RUNTIME_WGMMA_CUH
#define ACCEL_RUNTIME_WGMMA_CUH

#include "accel/runtime/shared_memory.cuh"

#include <cstdint>

constexpr int WARPGROUP = 128;

/* A place in a ring of buffers, and the phase of its mbarrier. */
template <int STAGES>
struct RingCursor {
    unsigned stage = 0, phase = 0;

    __device__ void advance()
    {
        stage = stage + 1 == STAGES ? 0 : stage + 1;
        phase ^= stage == 0;
    }
};

__device__ inline void barrier_init(uint64_t *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals));
}

__device__ inline void barrier_wait(uint64_t *barrier, unsigned phase)
{
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                 "@!done bra again; }" ::"r"(shared_address(barrier)),
                 "r"(phase)
                 : "memory");
}

/* An unswizzled matrix, in which each line has 16 bytes of k and the lines follow each other. The next 16
 * bytes of k are `k_step` bytes on, and the next eight lines `line_step`. */
__device__ inline uint64_t wgmma_descriptor(const void *start, uint64_t k_step,
                                            uint64_t line_step = 8 * sizeof(uint4))
{
    return (shared_address(start) & 0x3FFFF) >> 4 | k_step >> 4 << 16 | line_step >> 4 << 32;
}

/* Accumulators as operands of an asm statement. */
#define EIGHT_SUMS(d, i)                                                                                     \
    "+f"((d)[i]), "+f"((d)[(i) + 1]), "+f"((d)[(i) + 2]), "+f"((d)[(i) + 3]), "+f"((d)[(i) + 4]),            \
        "+f"((d)[(i) + 5]), "+f"((d)[(i) + 6]), "+f"((d)[(i) + 7])
#define THIRTY_TWO_SUMS(d, i)                                                                                \
    EIGHT_SUMS(d, i), EIGHT_SUMS(d, (i) + 8), EIGHT_SUMS(d, (i) + 16), EIGHT_SUMS(d, (i) + 24)

/* Comes between a thread's own use of registers and wgmma's. */
__device__ inline void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits for all but the last PENDING groups, after which `ready` may be read. */
template <int PENDING, int COUNT>
__device__ void wgmma_wait(float (&ready)[COUNT])
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(ready[i])::"memory");
}

#endif
