/* Your own GEMM, against the built-in case's oracle and cuBLAS: lockstep sweep examples/my_gemm.cu */
#include <lockstep.h>

__global__ void multiply(const float *a, const float *b, float *out, int64_t m, int64_t n, int64_t k)
{
    int64_t at = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (at >= m * n)
        return;
    float sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += a[at / n * k + i] * b[i * n + at % n];
    out[at] = sum;
}

/* It names no option, so it is given only the defaults: f32, no transposes, alpha 1, beta 0, dense rows. */
static int mine(lks_problem *p)
{
    int64_t m = lks_int(p, "m"), n = lks_int(p, "n"), k = lks_int(p, "k");
    multiply<<<(m * n + 255) / 256, 256>>>((const float *)lks_data(p, "a"), (const float *)lks_data(p, "b"),
                                           (float *)lks_data(p, "out"), m, n, k);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_add_variant(lks_find_case(registry, "gemm"), "mine", LKS_CUDA, mine);
}
