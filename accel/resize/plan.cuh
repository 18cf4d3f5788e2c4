/* The CUDA resizer's plan, and the methods that fill it in. */
#ifndef ACCEL_RESIZE_PLAN_CUH
#define ACCEL_RESIZE_PLAN_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/resize/geometry.h"

#include <memory>

/* One call's images. With 32-bit pitches, a row's 64-bit address is one multiply-add. */
struct ResizeImages {
    const char *src;
    char *dst;
    unsigned src_pitch, dst_pitch;
    int src_width, src_height, width, height, channels;
    int64_t src_stride, dst_stride; /* from one image of the batch to the next */
    /* The inner rows of the source, counted through the batch. A word that holds one of their bytes lies
     * wholly within the source, which only the first and last few rows can fail to do. */
    int64_t inner_begin, inner_end;

    __host__ __device__ ResizeImages from(int64_t image) const
    {
        ResizeImages one = *this;
        one.src += image * src_stride;
        one.dst += image * dst_stride;
        one.inner_begin -= image * src_height;
        one.inner_end -= image * src_height;
        return one;
    }

    __device__ bool has_inner(int64_t first, int64_t last) const
    {
        return first >= inner_begin && last < inner_end;
    }
};

struct ResizeGrid {
    int block_rows;              /* output rows in a block */
    unsigned first_band;         /* of this launch */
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
    int threads = RESIZE_THREADS;
    ResizeGrid grid = {};
    int64_t blocks_across = 0;
    size_t shared_bytes = 0;
    DeviceMemory columns, rows, slot_rows;
    /* With premultiplied alpha, these do the work instead. */
    std::unique_ptr<lks_resize_cuda> of_floats;
    DeviceMemory src_floats, dst_floats;
};

/* Each sets the kernel, the grid's shape and the tables. They throw std::bad_alloc. */
lks_status resize_plan_separable(lks_resize_cuda *plan);
lks_status resize_plan_area(lks_resize_cuda *plan);

lks_status resize_plan_alpha(lks_resize_cuda *plan);
lks_status resize_run_alpha(lks_resize_cuda *plan, const void *src, int64_t src_pitch, void *dst,
                            int64_t dst_pitch, cudaStream_t stream);

/* Asking about a kernel loads it, which would otherwise block the first run. */
template <class Kernel>
lks_status resize_load_kernel(Kernel *kernel)
{
    cudaFuncAttributes attributes;
    return cuda_status(cudaFuncGetAttributes(&attributes, kernel), "loading the resize kernel");
}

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

/* Which row of blocks this is. */
__device__ inline unsigned resize_band(const ResizeGrid &grid)
{
    return grid.first_band + blockIdx.y;
}

__device__ inline int2 resize_pixel_of_thread(const ResizeGrid &grid)
{
    return make_int2(static_cast<int>(blockIdx.x * 32 + threadIdx.x % 32),
                     static_cast<int>(resize_band(grid) * (RESIZE_THREADS / 32) + threadIdx.x / 32));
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
