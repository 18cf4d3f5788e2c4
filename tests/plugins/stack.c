/* A case that can be run in parts: each frame is scaled by shared gains, and all of them are also added up.
 */
#include "../faults/port.h"

#include <unistd.h>

static void ones(lks_problem *p, void *data, uint64_t seed)
{
    (void)seed;
    for (int64_t i = 0; i < lks_int(p, "n"); i++)
        ((float *)data)[i] = 1;
}

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, n));
    lks_buffer *gains = lks_input(p, "gains", LKS_F32, LKS_SHAPE(n));
    lks_set_generator(gains, ones);
    lks_set_optional(gains);
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows, n));
    lks_output(p, "total", LKS_F32, LKS_SHAPE(n));
    lks_allow_split(p, "rows", 1);
}

static int inspect(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x");
    for (int64_t i = 0; i < lks_int(p, "rows") * lks_int(p, "n"); i++)
        if (isnan(x[i]))
            return lks_fail(p, "row %d holds a NaN", (int)(i / lks_int(p, "n")));
    return 0;
}

typedef struct {
    const float *x, *gains;
    float *y, *total;
    int64_t rows, n;
} stack;

SHARED void scale_column(int64_t i, stack s)
{
    s.total[i] = 0;
    for (int64_t row = 0; row < s.rows; row++)
        s.total[i] += s.y[row * s.n + i] = s.gains[i] * s.x[row * s.n + i];
}

static stack stack_of(lks_problem *p)
{
    stack s = {(float *)lks_data(p, "x"), (float *)lks_data(p, "gains"),
               (float *)lks_data(p, "y"), (float *)lks_data(p, "total"),
               lks_int(p, "rows"),        lks_int(p, "n")};
    return s;
}

static int on_host(lks_problem *p)
{
    stack s = stack_of(p);
    LOOP(scale_column, s.n, s);
    return 0;
}

#ifdef __CUDACC__
__global__ void scale_columns(stack s)
{
    for (int64_t i = threadIdx.x; i < s.n; i += blockDim.x)
        scale_column(i, s);
}

static int run_port(lks_problem *p)
{
    scale_columns<<<1, 1024, 0, (cudaStream_t)lks_stream(p)>>>(stack_of(p));
    return 0;
}
#else
#define run_port on_host

/* Right alone, and wrong when two calls meet. */
static int run_shares_state(lks_problem *p)
{
    static stack current;
    current = stack_of(p);
    usleep(2000);
    LOOP(scale_column, current.n, current);
    return 0;
}
#endif

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "stack", describe, on_host, 64, 256);
    lks_set_inspector(c, inspect);
    lks_add_variant(c, "port", BACKEND, run_port);
#ifndef __CUDACC__
    ADD(c, shares_state);
#endif
}
