/* The smallest plug-in: lockstep check examples/axpy.cu */
#include <lockstep.h>

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_input(p, "y", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "z", LKS_F32, LKS_SHAPE(n));
}

static int reference(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x"), *y = (const float *)lks_data(p, "y");
    float *z = (float *)lks_data(p, "z");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        z[i] = 1.7f * x[i] + y[i];
    return 0;
}

__global__ void axpy(const float *x, const float *y, float *z, int64_t n)
{
    int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (i < n)
        z[i] = 1.7f * x[i] + y[i];
}

static int on_gpu(lks_problem *p) /* here lks_data gives device pointers */
{
    int64_t n = lks_int(p, "n");
    axpy<<<(n + 255) / 256, 256, 0, (cudaStream_t)lks_stream(p)>>>(
        (const float *)lks_data(p, "x"), (const float *)lks_data(p, "y"), (float *)lks_data(p, "z"), n);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "axpy", describe, reference);
    lks_add_size(c, "n", 1, 1 << 22);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu); /* or LKS_HOST */
}
