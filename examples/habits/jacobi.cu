/* Declares an array that is updated in place. Its border must come back as it was. */
#include "jacobi.cuh"

#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "columns"));
    lks_inout(p, "u", LKS_F32, shape);
    lks_scratch(p, "next", LKS_F32, shape);
}

#define ARGUMENTS                                                                                            \
    (float *)lks_data(p, "u"), (float *)lks_data(p, "next"), lks_int(p, "rows"), lks_int(p, "columns")

static int on_cpu(lks_problem *p)
{
    jacobi_cpu(ARGUMENTS);
    return 0;
}

static int on_gpu(lks_problem *p)
{
    jacobi_gpu(ARGUMENTS);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "jacobi", describe, on_cpu);
    lks_add_size(c, "rows", 3, 1024);
    lks_add_size(c, "columns", 3, 1024);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu);
}
