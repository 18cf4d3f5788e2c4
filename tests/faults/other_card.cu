/* Right ports with code for Turing alone, and the usual ways of meeting a failed launch. */
// lockstep-flags: -gencode arch=compute_75,code=sm_75
#include <lockstep.h>

#include <stdlib.h>

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_I32, LKS_SHAPE(1));
    lks_output(p, "y", LKS_I32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    *(int *)lks_data(p, "y") = *(const int *)lks_data(p, "x");
    return 0;
}

__global__ void copy(const int *x, int *y)
{
    *y = *x;
}

static int ignores(lks_problem *p)
{
    copy<<<1, 1, 0, (cudaStream_t)lks_stream(p)>>>((const int *)lks_data(p, "x"), (int *)lks_data(p, "y"));
    return 0;
}

static int returns(lks_problem *p)
{
    ignores(p);
    return cudaGetLastError();
}

static int exits(lks_problem *p)
{
    if (returns(p))
        exit(1);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "copy", describe, reference);
    lks_add_variant(c, "ignores", LKS_CUDA, ignores);
    lks_add_variant(c, "returns", LKS_CUDA, returns);
    lks_add_variant(c, "exits", LKS_CUDA, exits);
}
