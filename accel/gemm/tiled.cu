/* The textbook product. A block of 32 x 32 threads owns that many outputs, and walks along k with a tile of
 * each operand in shared memory. Every FMA needs two shared-memory loads, and that is what bounds it: the
 * next step, which cuBLAS takes, is to keep a patch of outputs in each thread's registers. */
#include "accel/gemm/tiled.cuh"

#include "accel/runtime/cuda_status.cuh"

#include <climits>

namespace
{

constexpr int TILE = 32;

/* tile[i][j] = op(matrix)[row + i][column + j], or 0 beyond it. Neighbouring threads read neighbours in
 * memory. */
template <class T>
__device__ void load_tile(T (*tile)[TILE + 1], const void *matrix, int64_t ld, bool transposed, int64_t row,
                          int64_t column, int64_t rows, int64_t columns)
{
    unsigned i = transposed ? threadIdx.x : threadIdx.y, j = transposed ? threadIdx.y : threadIdx.x;
    row += i;
    column += j;
    int64_t at = transposed ? column * ld + row : row * ld + column;
    tile[i][j] = row < rows && column < columns ? static_cast<const T *>(matrix)[at] : T(0);
}

template <class T>
__global__ void __launch_bounds__(TILE *TILE)
    gemm_tiles(lks_gemm_options o, gemm_operands x, int64_t tiles_across)
{
    __shared__ T a[TILE][TILE + 1], b[TILE][TILE + 1];
    int64_t top = blockIdx.x / tiles_across * TILE, left = blockIdx.x % tiles_across * TILE;
    T sum = 0;
    for (int64_t l = 0; l < o.k && o.alpha != 0; l += TILE) {
        load_tile(a, x.a, x.lda, o.transa, top, l, o.m, o.k);
        load_tile(b, x.b, x.ldb, o.transb, l, left, o.k, o.n);
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += a[threadIdx.y][i] * b[i][threadIdx.x];
        __syncthreads();
    }
    int64_t row = top + threadIdx.y, column = left + threadIdx.x;
    if (row >= o.m || column >= o.n)
        return;
    sum *= T(o.alpha);
    if (o.beta != 0)
        sum += T(o.beta) * static_cast<const T *>(x.c)[row * x.ldc + column];
    static_cast<T *>(x.out)[row * x.ldout + column] = sum;
}

} // namespace

lks_status gemm_tiled(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream)
{
    int64_t across = (o.n + TILE - 1) / TILE, tiles = across * ((o.m + TILE - 1) / TILE);
    if (tiles > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "the product has more tiles than a grid can hold");
    auto kernel = o.type == LKS_F32 ? gemm_tiles<float> : gemm_tiles<double>;
    kernel<<<static_cast<unsigned>(tiles), dim3(TILE, TILE), 0, stream>>>(o, x, across);
    return cuda_status(cudaGetLastError(), "launching the product");
}
