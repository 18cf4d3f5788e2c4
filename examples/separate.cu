/* A kernel that calls a device function in another file.
 *
 * lockstep-sources: existing/softplus.cu
 * lockstep-flags: -rdc=true
 */
#include <lockstep.h>

__device__ float softplus(float x);

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x");
    float *y = (float *)lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = (float)log1p(exp((double)x[i]));
    return 0;
}

__global__ void activate(const float *x, float *y, int64_t n)
{
    int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = softplus(x[i]);
}

static int on_gpu(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    activate<<<(n + 255) / 256, 256, 0, (cudaStream_t)lks_stream(p)>>>((const float *)lks_data(p, "x"),
                                                                       (float *)lks_data(p, "y"), n);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "softplus", describe, reference);
    lks_add_size(c, "n", 1, 1 << 20);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu);
}
