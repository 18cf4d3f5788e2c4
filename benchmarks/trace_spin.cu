/* A kernel of known length: one thread spins on the GPU's own clock for `us` microseconds. */
#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_output(p, "done", LKS_I32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    *(int32_t *)lks_data(p, "done") = 1;
    return 0;
}

__global__ void spin(int32_t *done, long long nanoseconds)
{
    long long begin, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(begin));
    *done = 1;
    do /* NOLINT(bugprone-infinite-loop): the asm sets `now` */
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - begin < nanoseconds);
}

static int on_gpu(lks_problem *p)
{
    spin<<<1, 1, 0, (cudaStream_t)lks_stream(p)>>>((int32_t *)lks_data(p, "done"), 1000 * lks_int(p, "us"));
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "spin", describe, reference);
    lks_add_int(c, "us", 0, 1000);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu);
}
