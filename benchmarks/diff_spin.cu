/* A kernel that spins for 100 us, and EXTRA percent more, before it copies a few numbers. Each `trial` is a
 * problem of its own. */
#include <lockstep.h>
#include <string.h>

#ifndef EXTRA
#define EXTRA 0
#endif

enum { COUNT = 32, NANOSECONDS = 100000 };

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_I32, LKS_SHAPE(COUNT));
    lks_output(p, "y", LKS_I32, LKS_SHAPE(COUNT));
}

static int reference(lks_problem *p)
{
    memcpy(lks_data(p, "y"), lks_data(p, "x"), COUNT * sizeof(int32_t));
    return 0;
}

__device__ uint64_t now()
{
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

__global__ void spin(const int32_t *x, int32_t *y, uint64_t nanoseconds)
{
    for (uint64_t start = now(); now() - start < nanoseconds;) {
    }
    y[threadIdx.x] = x[threadIdx.x];
}

static int on_gpu(lks_problem *p)
{
    spin<<<1, COUNT, 0, (cudaStream_t)lks_stream(p)>>>(
        (const int32_t *)lks_data(p, "x"), (int32_t *)lks_data(p, "y"), NANOSECONDS * (100 + EXTRA) / 100);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "spin", describe, reference);
    lks_add_int(c, "trial", 1, 1000);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu);
}
