/* Hopper's bulk copies to and from shared memory, and the barriers between the blocks of a cluster. */
#ifndef ACCEL_RUNTIME_CLUSTER_CUH
#define ACCEL_RUNTIME_CLUSTER_CUH

#include "accel/runtime/shared_memory.cuh"
#include "accel/runtime/wgmma.cuh"

#include <cstdint>

__device__ inline void barrier_expect(uint64_t *barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(bytes)
                 : "memory");
}

__device__ inline void barrier_arrive(uint64_t *barrier, unsigned block)
{
    asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                 "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(shared_address(barrier)),
                 "r"(block)
                 : "memory");
}

__device__ inline void cluster_sync()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* For a whole cluster to call. A stage is filled by one thread's copies, and emptied by `readers` arrivals.
 */
template <int STAGES>
__device__ void open_ring(uint64_t (&full)[STAGES], uint64_t (&empty)[STAGES], unsigned readers)
{
    if (threadIdx.x < STAGES) {
        barrier_init(&full[threadIdx.x], 1);
        barrier_init(&empty[threadIdx.x], readers);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_sync();
}

__device__ inline void copy_here(void *to, const void *from, unsigned bytes, uint64_t *barrier)
{
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
            shared_address(to)),
        "l"(from), "r"(bytes), "r"(shared_address(barrier))
        : "memory");
}

template <int CLUSTER>
__device__ void copy_to_cluster(void *to, const void *from, unsigned bytes, uint64_t *barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1], %2, [%3], %4;" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(barrier)), "h"(uint16_t((1 << CLUSTER) - 1))
                 : "memory");
}

__device__ inline void copy_out(void *to, const void *from, unsigned bytes)
{
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to),
        "r"(shared_address(from)), "r"(bytes)
        : "memory");
}

/* Waits until this thread's calls of copy_out have read their shared memory. */
__device__ inline void await_copies_out()
{
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

#endif
