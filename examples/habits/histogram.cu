/* Declares scratch space. Integers must agree exactly. */
#include "histogram.cuh"

#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_input(p, "bytes", LKS_U8, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "counts", LKS_U32, LKS_SHAPE(BINS));
    lks_scratch(p, "partial", LKS_U32, LKS_SHAPE(BLOCKS, BINS));
}

#define ARGUMENTS (unsigned *)lks_data(p, "counts"), (unsigned char *)lks_data(p, "bytes"), lks_int(p, "n")

static int on_cpu(lks_problem *p)
{
    histogram_cpu(ARGUMENTS);
    return 0;
}

static int on_gpu(lks_problem *p)
{
    histogram_gpu(ARGUMENTS, (unsigned *)lks_data(p, "partial"));
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "histogram", describe, on_cpu);
    lks_add_size(c, "n", 1, 1 << 23);
    lks_add_variant(c, "partial-sums", LKS_CUDA, on_gpu);
}
