/* Declares a size that must be a multiple of 4, and an output that is stored as bfloat16. */
#include "layer_norm.cuh"

#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "width"));
    lks_input(p, "x", LKS_F32, shape);
    lks_input(p, "gain", LKS_F32, LKS_SHAPE(lks_int(p, "width")));
    lks_output(p, "out", LKS_F32, shape);
}

#define INPUTS                                                                                               \
    (float *)lks_data(p, "x"), (float *)lks_data(p, "gain"), lks_int(p, "rows"), lks_int(p, "width")

static int on_cpu(lks_problem *p)
{
    layer_norm_cpu((float *)lks_data(p, "out"), INPUTS);
    return 0;
}

static int on_gpu(lks_problem *p)
{
    layer_norm_gpu((__nv_bfloat16 *)lks_data(p, "out"), INPUTS);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "layer-norm", describe, on_cpu);
    lks_add_size(c, "rows", 1, 4096);
    lks_add_size(c, "width", 1, 4096);
    lks_variant *v = lks_add_variant(c, "float4", LKS_CUDA, on_gpu);
    lks_require_multiple(v, "width", 4);
    lks_store_as(v, "out", LKS_BF16);
}
