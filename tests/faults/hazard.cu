/* Neighbours in a warp swap values through shared memory with no __syncwarp, which works until the compiler
 * changes. */
#include "port.h"

REFERENCE(copy, vector_work, w.n)
{
    w.y[i] = w.x[i ^ 1];
}

__global__ void swap_pairs(work w)
{
    __shared__ volatile float staged[32];
    int64_t i = blockIdx.x * 32 + threadIdx.x;
    staged[threadIdx.x] = w.x[i];
    w.y[i] = staged[threadIdx.x ^ 1];
}

static int run_unsynchronised(lks_problem *p)
{
    swap_pairs<<<lks_int(p, "n") / 32, 32, 0, (cudaStream_t)lks_stream(p)>>>(vector_work(p));
    return 0;
}

__global__ void read_pairs(work w)
{
    int64_t i = blockIdx.x * 32 + threadIdx.x;
    w.y[i] = w.x[i ^ 1];
}

/* The control, with no shared memory. */
static int run_direct(lks_problem *p)
{
    read_pairs<<<lks_int(p, "n") / 32, 32, 0, (cudaStream_t)lks_stream(p)>>>(vector_work(p));
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "copy", describe_vector, run_copy, 0, 1024);
    lks_require_multiple(lks_reference(c), "n", 32);
    ADD(c, unsynchronised);
    ADD(c, direct);
}
