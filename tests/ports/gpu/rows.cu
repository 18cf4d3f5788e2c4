/* Kernels that give a warp to each row: log-sum-exp, layer norm and arg-maximum. */
#include <cfloat>
#include <cuda_fp16.h>
#include <lockstep.h>
#include <math.h>

enum fault { NONE, NO_SHIFT, FLOOR_OF_MAXIMUM, ONE_PASS, LARGE_EPSILON, HALF_SUM, ANY_TIE, ROWS_IN_Y };

template <typename Join>
static __device__ float across_warp(float value, Join join)
{
    for (int step = 16; step; step /= 2)
        value = join(value, __shfl_xor_sync(~0U, value, step));
    return value;
}

static __device__ float warp_sum(float value)
{
    return across_warp(value, [](float a, float b) { return a + b; });
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i */
#define EACH_OF_LANE(i, n) for (int i = threadIdx.x; (i) < (n); (i) += 32)

template <fault F>
static __global__ void log_sum_exp(const float *x, float *y, int n)
{
    int64_t row = F == ROWS_IN_Y ? blockIdx.y : blockIdx.x;
    float top = F == FLOOR_OF_MAXIMUM ? -50 : -FLT_MAX, sum = 0;
    x += row * n;
    EACH_OF_LANE (i, n)
        top = fmaxf(top, x[i]);
    top = F == NO_SHIFT ? 0 : across_warp(top, [](float a, float b) { return fmaxf(a, b); });
    EACH_OF_LANE (i, n)
        sum += __expf(x[i] - top);
    y[row] = top + logf(warp_sum(sum));
}

template <fault F>
static __global__ void layer_norm(const float *x, float *y, int n)
{
    int64_t start = (int64_t)blockIdx.x * n;
    float sum = 0, squares = 0;
    EACH_OF_LANE (i, n)
        sum += F == HALF_SUM ? __half2float(__float2half(x[start + i])) : x[start + i];
    float mean = warp_sum(sum) / n, centre = F == ONE_PASS ? 0 : mean;
    EACH_OF_LANE (i, n)
        squares += (x[start + i] - centre) * (x[start + i] - centre);
    float variance = fmaxf(warp_sum(squares) / n - (F == ONE_PASS ? mean * mean : 0), 0);
    EACH_OF_LANE (i, n)
        y[start + i] = (x[start + i] - mean) * rsqrtf(variance + (F == LARGE_EPSILON ? 1.1e-5F : 1e-5F));
}

template <fault F>
static __global__ void arg_max(const float *x, int *y, int n)
{
    float top = -INFINITY;
    int at = n;
    EACH_OF_LANE (i, n)
        if (x[(int64_t)blockIdx.x * n + i] > top)
            top = x[(int64_t)blockIdx.x * n + i], at = i;
    for (int step = 16; step; step /= 2) {
        float other = __shfl_down_sync(~0U, top, step);
        int there = __shfl_down_sync(~0U, at, step);
        if (other > top || (F != ANY_TIE && other == top && there < at))
            top = other, at = there;
    }
    if (!threadIdx.x)
        y[blockIdx.x] = at;
}

template <typename T, void (*Kernel)(const float *, T *, int), bool InY = false>
static int launch(lks_problem *p)
{
    unsigned rows = lks_int(p, "rows");
    Kernel<<<InY ? dim3(1, rows) : dim3(rows), 32, 0, (cudaStream_t)lks_stream(p)>>>(
        (const float *)lks_data(p, "x"), (T *)lks_data(p, "y"), (int)lks_int(p, "n"));
    return 0;
}

template <lks_type Type, bool Whole>
static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, n));
    lks_output(p, "y", Type, LKS_SHAPE(rows, Whole ? n : 1));
}

static int first_maximum(const float *x, int n)
{
    int at = 0;
    for (int i = 1; i < n; i++)
        at = x[i] > x[at] ? i : at;
    return at;
}

static void plain_log_sum_exp(const float *x, float *y, int64_t row, int n)
{
    float top = x[first_maximum(x, n)], sum = 0;
    for (int i = 0; i < n; i++)
        sum += expf(x[i] - top);
    y[row] = top + logf(sum);
}

static void plain_layer_norm(const float *x, float *y, int64_t row, int n)
{
    float mean = 0, variance = 0;
    for (int i = 0; i < n; i++)
        mean += x[i];
    mean /= n;
    for (int i = 0; i < n; i++)
        variance += (x[i] - mean) * (x[i] - mean);
    for (int i = 0; i < n; i++)
        y[row * n + i] = (x[i] - mean) / sqrtf(variance / n + 1e-5F);
}

static void plain_arg_max(const float *x, int *y, int64_t row, int n)
{
    y[row] = first_maximum(x, n);
}

template <typename T, void (*Row)(const float *, T *, int64_t, int)>
static int each_row(lks_problem *p)
{
    int n = (int)lks_int(p, "n");
    const float *x = (const float *)lks_data(p, "x");
    T *y = (T *)lks_data(p, "y");
    for (int64_t row = 0, rows = lks_int(p, "rows"); row < rows; row++)
        Row(x + row * n, y, row, n);
    return 0;
}

static lks_case *with_sizes(lks_case *c, int least)
{
    lks_add_size(c, "rows", 1, 128);
    lks_add_size(c, "n", least, 256);
    return c;
}

LKS_PLUGIN(registry)
{
    lks_case *c = with_sizes(
        lks_add_case(registry, "log-sum-exp", describe<LKS_F32, false>, each_row<float, plain_log_sum_exp>),
        1);
    lks_add_variant(c, "ok-fast-exp", LKS_CUDA, launch<float, log_sum_exp<NONE>>);
    lks_add_variant(c, "bad-no-shift", LKS_CUDA, launch<float, log_sum_exp<NO_SHIFT>>);
    lks_add_variant(c, "bad-floor", LKS_CUDA, launch<float, log_sum_exp<FLOOR_OF_MAXIMUM>>);
    lks_add_variant(c, "bad-rows-in-y", LKS_CUDA, launch<float, log_sum_exp<ROWS_IN_Y>, true>);

    c = with_sizes(lks_add_case(registry, "norm", describe<LKS_F32, true>, each_row<float, plain_layer_norm>),
                   16);
    lks_add_variant(c, "ok-two-pass", LKS_CUDA, launch<float, layer_norm<NONE>>);
    lks_add_variant(c, "fragile-one-pass", LKS_CUDA, launch<float, layer_norm<ONE_PASS>>);
    lks_add_variant(c, "bad-epsilon", LKS_CUDA, launch<float, layer_norm<LARGE_EPSILON>>);
    lks_add_variant(c, "bad-half-sum", LKS_CUDA, launch<float, layer_norm<HALF_SUM>>);

    c = with_sizes(lks_add_case(registry, "arg-max", describe<LKS_I32, false>, each_row<int, plain_arg_max>),
                   2);
    lks_add_variant(c, "ok-first-tie", LKS_CUDA, launch<int, arg_max<NONE>>);
    lks_add_variant(c, "bad-any-tie", LKS_CUDA, launch<int, arg_max<ANY_TIE>>);
}
