/* The CUDA resizer's plan, and the methods that fill it in. */
#ifndef ACCEL_RESIZE_PLAN_CUH
#define ACCEL_RESIZE_PLAN_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/resize/geometry.h"

/* One call's images. With 32-bit pitches, a row's 64-bit address is one multiply-add. */
struct ResizeImages {
    const char *src;
    char *dst;
    unsigned src_pitch, dst_pitch;
    int src_width, src_height, width, height, channels;
};

struct ResizeGrid {
    int block_rows;              /* output rows in a block */
    int slots;                   /* source rows that a block holds in shared memory */
    unsigned channel_reciprocal; /* 2^31 / channels, rounded up */
    float shrink;                /* source width / width */
    double area_reciprocal;      /* 1 / source pixels */
    const void *columns, *rows;
    const int *slot_rows;
};

using ResizeKernel = void (*)(ResizeImages, ResizeGrid);

constexpr int RESIZE_THREADS = 256;

struct lks_resize_cuda {
    lks_resize_options options = {};
    int multiprocessors = 0;
    ResizeKernel kernel = nullptr;
    ResizeGrid grid = {};
    int64_t blocks_across = 0;
    size_t shared_bytes = 0;
    DeviceMemory columns, rows, slot_rows;
};

/* Each sets the kernel, the grid's shape and the tables. They throw std::bad_alloc. */
lks_status resize_plan_separable(lks_resize_cuda *plan);
lks_status resize_plan_area(lks_resize_cuda *plan);

constexpr int64_t blocks_for(int64_t count, int64_t block)
{
    return (count + block - 1) / block;
}

/* These kernels give each thread a pixel of a 32 x 8 block. */
inline void resize_plan_pixels(lks_resize_cuda *plan, ResizeKernel kernel)
{
    plan->kernel = kernel;
    plan->blocks_across = blocks_for(plan->options.width, 32);
    plan->grid.block_rows = RESIZE_THREADS / 32;
}

/* Which row of blocks this is. A grid's second dimension stops at 65535, so the third carries on, and the
 * last few bands may lie below the image. */
__device__ inline unsigned resize_band()
{
    return blockIdx.z * gridDim.y + blockIdx.y;
}

__device__ inline int2 resize_pixel_of_thread()
{
    return make_int2(static_cast<int>(blockIdx.x * 32 + threadIdx.x % 32),
                     static_cast<int>(resize_band() * (RESIZE_THREADS / 32) + threadIdx.x / 32));
}

/* Written out, because the compiler would split it into three instructions. */
template <class T>
__device__ T *row_address(T *base, unsigned row, unsigned pitch)
{
    T *address;
    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(row), "r"(pitch), "l"(base));
    __builtin_assume(__isGlobal(address));
    return address;
}

#endif
