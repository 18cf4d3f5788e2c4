/* Lets one source be a host port as C and a CUDA port under nvcc. A kernel is the body of a loop over i. */
#ifndef TESTS_FAULTS_PORT_H
#define TESTS_FAULTS_PORT_H

#include <lockstep.h>
#include <math.h>
#include <string.h>

/* Every case here has an input x and an output y, of n elements or of `rows` by n. */
typedef struct {
    float *x, *y;
    int64_t n, rows, x_pitch, y_pitch;
    float extra;
} work;

static inline work vector_work(lks_problem *p)
{
    work w = {(float *)lks_data(p, "x"),
              (float *)lks_data(p, "y"),
              lks_int(p, "n"),
              1,
              lks_pitch(p, "x"),
              lks_pitch(p, "y"),
              0};
    return w;
}

static inline work matrix_work(lks_problem *p)
{
    work w = vector_work(p);
    w.rows = lks_int(p, "rows");
    return w;
}

#ifdef __CUDACC__
#define BACKEND LKS_CUDA
#define SHARED __host__ __device__ static inline
template <void (*body)(int64_t, work)>
__global__ void each(int64_t count, work w)
{
    int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (i < count)
        body(i, w);
}
#define LAUNCH_ON(stream, body, count, w)                                                                    \
    each<body><<<((count) + 255) / 256 + ((count) == 0), 256, 0, stream>>>(count, w)
#define LAUNCH(body, count, w) LAUNCH_ON((cudaStream_t)lks_stream(p), body, count, w)
#else
#define BACKEND LKS_HOST
#define SHARED static inline
#define LAUNCH(body, count, w) LOOP(body, count, w)
#endif

#define KERNEL(name) SHARED void name(int64_t i, work w)
#define LOOP(body, count, w)                                                                                 \
    for (int64_t at_ = 0, count_ = (count); at_ < count_; at_++)                                             \
    body(at_, w)

/* A callback that runs one kernel `count` times: as the reference, or as a port. `w` may be used in the
 * count. */
#define CALLBACK(name, how, get_work, count)                                                                 \
    static int run_##name(lks_problem *p)                                                                    \
    {                                                                                                        \
        work w = get_work(p);                                                                                \
        how(name, count, w);                                                                                 \
        return 0;                                                                                            \
    }
#define REFERENCE(name, get_work, count)                                                                     \
    KERNEL(name);                                                                                            \
    CALLBACK(name, LOOP, get_work, count) KERNEL(name)
#define PORT(name, get_work, count)                                                                          \
    KERNEL(name);                                                                                            \
    CALLBACK(name, LAUNCH, get_work, count) KERNEL(name)
#define ADD(c, name) lks_add_variant(c, #name, BACKEND, run_##name)

static inline void describe_vector(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

/* One output for each row. */
static inline void describe_rows(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "rows")));
}

static inline lks_case *add_case(lks_registry *registry, const char *name, lks_describe_fn *describe,
                                 lks_run_fn *reference, int64_t rows, int64_t n)
{
    lks_case *c = lks_add_case(registry, name, describe, reference);
    if (rows)
        lks_add_size(c, "rows", 1, rows);
    lks_add_size(c, "n", 1, n);
    return c;
}

SHARED float affine(float x)
{
    return 3 * x + 0.25F;
}

/* The value cut or rounded to that many bits of mantissa. */
SHARED float with_bits(float value, int bits, int rounded)
{
    uint32_t word, unit = 1U << (23 - bits);
    memcpy(&word, &value, sizeof word);
    word = (word + (rounded ? unit / 2 : 0)) & ~(unit - 1);
    memcpy(&value, &word, sizeof word);
    return value;
}

#endif
