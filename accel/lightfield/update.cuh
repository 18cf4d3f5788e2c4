/* The element-wise steps of deconvolution. A row of blocks has a frame, and a thread several elements, so
 * that enough loads are in flight with no demand on alignment. */
#ifndef ACCEL_LIGHTFIELD_UPDATE_CUH
#define ACCEL_LIGHTFIELD_UPDATE_CUH

#include "accel/runtime/each.cuh"
#include "common/lightfield/arguments.h"

#include <cfloat>

namespace
{

const int update_threads = 256, update_run = 8;

/* NOLINTBEGIN(bugprone-macro-parentheses): the macro declares these names */
#define EACH_OF_RUN(k, i, count)                                                                             \
    _Pragma("unroll") for (int k = 0; k < update_run;                                                        \
                           k++) if (int64_t i = (int64_t(blockIdx.x) * update_run + k) * update_threads +    \
                                                threadIdx.x;                                                 \
                                    i < (count))
/* NOLINTEND(bugprone-macro-parentheses) */

/* One array of each frame. With a stride of 0 they share it. */
struct Frames {
    const float *data;
    int64_t stride;

    __device__ float operator[](int64_t i) const
    {
        return data[blockIdx.y * stride + i];
    }
};

__device__ float clamped(float value)
{
    return value > 0 ? fminf(value, FLT_MAX) : 0;
}

__global__ void fill_ones(int64_t count, float *to)
{
    EACH_INDEX (i, count)
        to[i] = 1;
}

__global__ void mark_trusted(int64_t count, const float *peak, float *lit)
{
    EACH_INDEX (i, count)
        lit[i] = lit[i] > LF_TRUSTED * *peak ? 1 : 0;
}

__global__ void mask_frames(int64_t count, const float *mask, float *images)
{
    EACH_OF_RUN (k, i, count)
        images[blockIdx.y * count + i] *= mask[i];
}

__global__ void take_image(int64_t count, const float *image, float *measured, unsigned long long *non_finite)
{
    EACH_INDEX (i, count) {
        float pixel = image[i];
        measured[i] = isfinite(pixel) ? clamped(pixel) : 0;
        if (non_finite && !isfinite(pixel))
            atomicAdd(non_finite, 1);
    }
}

/* `copy` may be NULL. */
__global__ void clamp_frames(int64_t count, float *x, float *copy)
{
    float values[update_run];
    EACH_OF_RUN (k, i, count)
        values[k] = clamped(x[blockIdx.y * count + i]);
    EACH_OF_RUN (k, i, count) {
        x[blockIdx.y * count + i] = values[k];
        if (copy)
            copy[blockIdx.y * count + i] = values[k];
    }
}

/* Floats from 0 up are in the order of their bits. Few warps raise the peak, so most need no atomic. */
__global__ void find_peaks(int64_t count, Frames values, float *peaks)
{
    float loaded[update_run] = {}, peak = 0;
    EACH_OF_RUN (k, i, count)
        loaded[k] = values[i];
    for (float value : loaded)
        peak = value > peak ? value : peak;
    for (int apart = 16; apart; apart /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(0xFFFFFFFF, peak, apart));
    if (threadIdx.x % 32 == 0 && peak > peaks[blockIdx.y])
        atomicMax(reinterpret_cast<int *>(peaks + blockIdx.y), __float_as_int(peak));
}

/* out = top / bottom, or out *= top / bottom. */
__global__ void divide_frames(int64_t count, Frames top, Frames bottom, Frames peaks, bool scale, float *out)
{
    float factors[update_run], tops[update_run], bottoms[update_run], least = LF_NEGLIGIBLE * peaks[0];
    out += blockIdx.y * count;
    EACH_OF_RUN (k, i, count) {
        factors[k] = scale ? out[i] : 1;
        tops[k] = top[i];
        bottoms[k] = bottom[i];
    }
    EACH_OF_RUN (k, i, count)
        out[i] = bottoms[k] > least ? clamped(factors[k] * (tops[k] / bottoms[k])) : 0;
}

template <class... Parameters, class... Arguments>
lks_status launch_frames(void (*kernel)(int64_t, Parameters...), int frames, int64_t count,
                         cudaStream_t stream, Arguments... arguments)
{
    dim3 blocks(unsigned((count - 1) / (update_threads * update_run) + 1), frames);
    kernel<<<blocks, update_threads, 0, stream>>>(count, arguments...);
    return cuda_status(cudaGetLastError(), "launching a kernel");
}

} // namespace

#endif
