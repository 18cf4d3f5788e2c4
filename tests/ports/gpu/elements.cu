/* Kernels that give a thread to each element: rounding, a sigmoid, a mean of integers, and a filter that
 * appends through an atomic counter. */
#include <lockstep.h>
#include <math.h>

template <typename T, typename Step>
static __global__ void apply(const T *x, T *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = Step()(x[i], x[n - 1 - i]);
}

template <typename T, typename Step>
static int on_gpu(lks_problem *p)
{
    int n = (int)lks_int(p, "n");
    apply<T, Step><<<(n + 127) / 128, 128, 0, (cudaStream_t)lks_stream(p)>>>((const T *)lks_data(p, "x"),
                                                                             (T *)lks_data(p, "y"), n);
    return 0;
}

template <typename T, typename Step>
static int on_host(lks_problem *p)
{
    const T *x = (const T *)lks_data(p, "x");
    T *y = (T *)lks_data(p, "y");
    for (int i = 0, n = (int)lks_int(p, "n"); i < n; i++)
        y[i] = Step()(x[i], x[n - 1 - i]);
    return 0;
}

#define STEP(name, where, type, value)                                                                       \
    struct name {                                                                                            \
        where type operator()(type a, [[maybe_unused]] type b) const                                         \
        {                                                                                                    \
            return value;                                                                                    \
        }                                                                                                    \
    };

/* clang-format off */
STEP(round_away, __host__ __device__, float, roundf(a * 16))
STEP(round_to_even, __device__, float, rintf(a * 16))
STEP(sigmoid, __host__, float, 1 / (1 + expf(-a)))
STEP(fast_sigmoid, __device__, float, __frcp_rn(1 + __expf(-a)))
STEP(ratio_sigmoid, __device__, float, expf(a) / (1 + expf(a)))
STEP(clamped_sigmoid, __device__, float, 1 / (1 + expf(-fminf(fmaxf(a, -6), 6))))
STEP(wide_mean, __host__, int, (int)(((int64_t)a + b) >> 1))
STEP(halving_mean, __device__, int, __hadd(a, b))
STEP(narrow_mean, __device__, int, (int)((unsigned)a + b) >> 1)
/* clang-format on */

template <lks_type Type>
static void describe(lks_problem *p)
{
    lks_input(p, "x", Type, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", Type, LKS_SHAPE(lks_int(p, "n")));
}

static void describe_filter(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_buffer *kept = lks_output(p, "kept", LKS_F32, LKS_SHAPE(lks_int(p, "n"))),
               *count = lks_output(p, "count", LKS_I32, LKS_SHAPE(1));
    lks_set_zeroed(count);
    lks_set_valid_count(kept, count);
    lks_allow_any_order(kept, 0);
}

static int filter_in_order(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x");
    float *kept = (float *)lks_data(p, "kept");
    int *count = (int *)lks_data(p, "count");
    for (int i = 0, n = (int)lks_int(p, "n"); i < n; i++)
        if (x[i] > 0.25F)
            kept[(*count)++] = x[i];
    return 0;
}

template <bool OrEqual>
static __global__ void append(const float *x, float *kept, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && (OrEqual ? x[i] >= 0.25F : x[i] > 0.25F))
        kept[atomicAdd(count, 1)] = x[i];
}

template <bool OrEqual>
static int filter(lks_problem *p)
{
    int n = (int)lks_int(p, "n");
    append<OrEqual><<<(n + 127) / 128, 128, 0, (cudaStream_t)lks_stream(p)>>>(
        (const float *)lks_data(p, "x"), (float *)lks_data(p, "kept"), (int *)lks_data(p, "count"), n);
    return 0;
}

static lks_case *with_size(lks_case *c)
{
    lks_add_size(c, "n", 1, 4096);
    return c;
}

LKS_PLUGIN(registry)
{
    lks_case *c = with_size(lks_add_case(registry, "round", describe<LKS_F32>, on_host<float, round_away>));
    lks_add_variant(c, "ok-away", LKS_CUDA, on_gpu<float, round_away>);
    lks_add_variant(c, "bad-to-even", LKS_CUDA, on_gpu<float, round_to_even>);

    c = with_size(lks_add_case(registry, "sigmoid", describe<LKS_F32>, on_host<float, sigmoid>));
    lks_add_variant(c, "ok-fast", LKS_CUDA, on_gpu<float, fast_sigmoid>);
    lks_add_variant(c, "bad-ratio", LKS_CUDA, on_gpu<float, ratio_sigmoid>);
    lks_add_variant(c, "bad-clamped", LKS_CUDA, on_gpu<float, clamped_sigmoid>);

    c = with_size(lks_add_case(registry, "mean", describe<LKS_I32>, on_host<int, wide_mean>));
    lks_add_variant(c, "ok-halving", LKS_CUDA, on_gpu<int, halving_mean>);
    lks_add_variant(c, "bad-narrow", LKS_CUDA, on_gpu<int, narrow_mean>);

    c = with_size(lks_add_case(registry, "filter", describe_filter, filter_in_order));
    lks_add_variant(c, "ok-atomic", LKS_CUDA, filter<false>);
    lks_add_variant(c, "bad-or-equal", LKS_CUDA, filter<true>);
}
