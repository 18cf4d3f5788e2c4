/* Between pixels and the polyphase method's spectra: the cells' butterflies, and a DCT along each axis. Each
 * of the three passes reads and writes its data once, and is bound by that. They take any layout on any card;
 * lines.cuh has a faster way for the usual ones on Hopper. */
#ifndef ACCEL_LIGHTFIELD_TRANSFORM_CUH
#define ACCEL_LIGHTFIELD_TRANSFORM_CUH

#include "accel/lightfield/storage.cuh"
#include "accel/runtime/cuda_status.cuh"

#include <climits>
#include <cuda_pipeline.h>

namespace
{

const int cell_threads = 256;

/* 0, half - 1, 1, half - 2 and so on. Cells j and half - 1 - j fill the same columns, and stores that share a
 * sector of memory must come close together, or each costs a read as well. */
__device__ int woven(unsigned j, int half)
{
    return j & 1 ? half - 1 - j / 2 : j / 2;
}

/* Packs cells, or unpacks them. A thread has a cell, and `parts` blocks have those at one jy of a tile's
 * plane. */
template <bool back, int classes>
__global__ __launch_bounds__(cell_threads, 3) void move_cells(lf_layout l, Batch batch, unsigned parts,
                                                              float *pixels)
{
    int n = l.n, even = (n + 1) / 2, pitch = lf_pitch(&l, batch.planes * classes);
    unsigned at = blockIdx.x % parts * cell_threads + threadIdx.x, jx = at / even / even;
    unsigned line = blockIdx.x / parts, jy = line % l.y.half, z = line / l.y.half % batch.planes,
             tile = line / l.y.half / batch.planes;
    if (jx >= unsigned(l.x.half))
        return;
    int tile_x = tile % l.x.tiles, tile_y = tile / l.x.tiles % l.y.tiles,
        frame = tile / l.x.tiles / l.y.tiles;
    int64_t columns = lf_columns(&l, batch.frames), frequency_floats = columns * pitch;
    float *plane = pixels + frame * batch.frame_floats + int64_t(z) * l.y.pixels * l.x.pixels;
    lf_cell cell = {back ? int(jy) : woven(jy, l.y.half), back ? int(jx) : woven(jx, l.x.half),
                    int(at / even % even), int(at % even)};
    int ys[4], xs[4];
    for (int i = 0; i < 4; i++) {
        ys[i] = lf_cell_pixel(&l.y, n, tile_y, cell.jy, cell.qy, i, back);
        xs[i] = lf_cell_pixel(&l.x, n, tile_x, cell.jx, cell.qx, i, back);
    }
    float v[16] = {};
    if (!back) {
#pragma unroll
        for (int i = 0; i < 16; i++)
            if ((ys[i / 4] | xs[i % 4]) >= 0)
                v[i] = plane[int64_t(ys[i / 4]) * l.x.pixels + xs[i % 4]];
        lf_butterfly(v);
    }
#pragma unroll 1
    for (int s = 0; s < classes; s++) {
#pragma unroll
        for (int i = 0; i < 16; i++) {
            lf_slot slot = lf_cell_slot(&l, cell, i, s);
            slot.row = row_of(n, cell.qy, cell.qx, i >> 2 & 1, i & 1);
            float *entry = batch.spectrum + slot.frequency * frequency_floats +
                           spectrum_index(l.blocked, columns, pitch, int(tile) * 4 + slot.column,
                                          (z * classes + s) * n * n + slot.row);
            if (back)
                v[i] += slot.sign * (slot.row >= 0 ? *entry : 0);
            else if (slot.row >= 0)
                *entry = slot.sign * v[i];
        }
    }
    if (back) {
        lf_butterfly(v);
#pragma unroll
        for (int i = 0; i < 16; i++)
            if ((ys[i / 4] | xs[i % 4]) >= 0)
                plane[int64_t(ys[i / 4]) * l.x.pixels + xs[i % 4]] = v[i];
    }
}

template <bool back>
lks_status launch_move_cells(const lf_layout &l, const Batch &batch, const float *pixels, cudaStream_t stream)
{
    auto kernel = batch.classes == 1 ? move_cells<back, 1> : move_cells<back, 4>;
    int even = (l.n + 1) / 2, parts = (l.x.half * even * even + cell_threads - 1) / cell_threads;
    int64_t blocks = lf_columns(&l, batch.frames) / 4 * batch.planes * l.y.half * parts;
    if (blocks > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "this volume has too many tiles for one launch");
    kernel<<<unsigned(blocks), cell_threads, 0, stream>>>(l, batch, parts, const_cast<float *>(pixels));
    return cuda_status(cudaGetLastError(), "launching a kernel");
}

/* In place, along the middle axis of [outer][half][inner]. The sequences are short, and a plain product with
 * the DCT's matrix hides behind the memory traffic. A block holds a strip of them in shared memory, and a
 * thread computes LF_DCT_GROUP outputs of four neighbouring ones. */
__global__ void dct_strips(lf_axis axis, const float *__restrict__ matrix, float4 *data, int64_t inner,
                           unsigned strips)
{
    extern __shared__ float4 strip[];
    int half = axis.half, pitch = lf_dct_pitch(&axis);
    int64_t lane = int64_t(blockIdx.x % strips) * blockDim.x + threadIdx.x;
    data += int64_t(blockIdx.x / strips) * half * inner + lane;
    for (int j = threadIdx.y; j < half && lane < inner; j += blockDim.y)
        __pipeline_memcpy_async(&strip[j * blockDim.x + threadIdx.x], data + j * inner, sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int first = threadIdx.y * LF_DCT_GROUP; first < half && lane < inner;
         first += blockDim.y * LF_DCT_GROUP) {
        float4 sums[LF_DCT_GROUP] = {};
#pragma unroll 2
        for (int j = 0; j < half; j++) {
            float4 x = strip[j * blockDim.x + threadIdx.x];
            alignas(16) float weights[LF_DCT_GROUP];
            for (int k = 0; k < LF_DCT_GROUP / 4; k++)
                reinterpret_cast<float4 *>(weights)[k] =
                    reinterpret_cast<const float4 *>(matrix + j * pitch + first)[k];
            for (int k = 0; k < LF_DCT_GROUP; k++) {
                sums[k].x += weights[k] * x.x;
                sums[k].y += weights[k] * x.y;
                sums[k].z += weights[k] * x.z;
                sums[k].w += weights[k] * x.w;
            }
        }
        for (int k = 0; k < LF_DCT_GROUP; k++)
            if (first + k < half)
                data[(first + k) * inner] = sums[k];
    }
}

lks_status launch_dct(const lf_axis &axis, const float *matrix, float *data, int64_t outer,
                      int64_t inner_floats, cudaStream_t stream)
{
    const int shared_vectors = (48 << 10) / sizeof(float4);
    dim3 threads(LESSER(32, shared_vectors / axis.half), LESSER(lf_dct_pitch(&axis) / LF_DCT_GROUP, 8));
    int64_t inner = inner_floats / 4, strips = (inner + threads.x - 1) / threads.x;
    dct_strips<<<unsigned(outer * strips), threads, axis.half * threads.x * sizeof(float4), stream>>>(
        axis, matrix, reinterpret_cast<float4 *>(data), inner, unsigned(strips));
    return cuda_status(cudaGetLastError(), "launching a kernel");
}

} // namespace

#endif
