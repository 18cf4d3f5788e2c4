/* A sum with float atomics, and a tuning parameter. Its order changes from call to call, and no tolerance is
 * named.
 *
 *     lockstep sweep examples/reduction.cu n=4194304 */
#include <lockstep.h>

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "total", LKS_F32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x");
    int64_t n = lks_int(p, "n");
    double total = 0;
#pragma omp parallel for simd reduction(+ : total) if (parallel : n > 65536)
    for (int64_t i = 0; i < n; i++)
        total += x[i];
    *(float *)lks_data(p, "total") = (float)total;
    return 0;
}

__global__ void sum(const float *x, int64_t n, float *total)
{
    __shared__ float of_warp[32];
    float own = 0;
    for (int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        own += x[i];
    for (int apart = 16; apart; apart /= 2)
        own += __shfl_down_sync(~0U, own, apart);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
            own += of_warp[warp];
        atomicAdd(total, own);
    }
}

static int on_gpu(lks_problem *p)
{
    cudaStream_t stream = (cudaStream_t)lks_stream(p);
    int64_t n = lks_int(p, "n"), block = lks_int(p, "block"), blocks = (n + block - 1) / block;
    float *total = (float *)lks_data(p, "total");
    cudaMemsetAsync(total, 0, sizeof(float), stream);
    blocks = blocks < 1024 ? blocks : 1024;
    sum<<<blocks, block, 0, stream>>>((const float *)lks_data(p, "x"), n, total);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "reduction", describe, reference);
    lks_add_size(c, "n", 1, 1 << 22);
    lks_add_tuning(lks_add_variant(c, "atomics", LKS_CUDA, on_gpu), "block", "32..1024");
}
