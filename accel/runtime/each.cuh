/* A kernel that does something for each index below a count, in any number of blocks. */
#ifndef ACCEL_RUNTIME_EACH_CUH
#define ACCEL_RUNTIME_EACH_CUH

#include "accel/runtime/cuda_status.cuh"

/* NOLINTBEGIN(bugprone-macro-parentheses): the macro declares these names */
#define EACH_INDEX(i, count)                                                                                 \
    for (int64_t i = blockIdx.x * int64_t(blockDim.x) + threadIdx.x; i < (count);                            \
         i += gridDim.x * int64_t(blockDim.x))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The kernel gets `count` as its first argument. */
template <class... Parameters, class... Arguments>
lks_status launch_each(void (*kernel)(int64_t, Parameters...), int64_t count, cudaStream_t stream,
                       Arguments... arguments)
{
    const int threads = 256;
    kernel<<<unsigned(LESSER((count + threads - 1) / threads, 1 << 15)), threads, 0, stream>>>(count,
                                                                                               arguments...);
    return cuda_status(cudaGetLastError(), "launching a kernel");
}

/* Takes the fastest axis off a flat index. */
__device__ inline int take_axis(int64_t &index, int extent)
{
    int64_t rest = index / extent;
    int position = int(index - rest * extent);
    index = rest;
    return position;
}

#endif
