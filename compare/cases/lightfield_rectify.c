#include "compare/cases/cases.h"

#include "common/lightfield/rectify.h"

#include <float.h>

/* As for the other light-field cases, and small enough that a rectified side fits an int. */
enum { MOST_PIXELS = 1 << 24 };

static lf_rectification rectification_of(const lks_problem *p)
{
    int64_t n = lks_int(p, "lenslet");
    double period = lks_real(p, "period");
    return (lf_rectification){lks_int(p, "batch"),
                              lf_rectify_axis(lks_int(p, "height"), n, lks_real(p, "center_y"), period),
                              lf_rectify_axis(lks_int(p, "width"), n, lks_real(p, "center_x"), period)};
}

static lks_status check_sizes(const lks_problem *p)
{
    if (lks_real(p, "period") < 1)
        return bad_input("period is %g; it is the raw pixels from one lenslet to the next",
                         lks_real(p, "period"));
    TRY(lf_check_size("height", lks_int(p, "height"), MOST_PIXELS, false));
    TRY(lf_check_size("width", lks_int(p, "width"), MOST_PIXELS, false));
    return lf_check_size("lenslet", lks_int(p, "lenslet"), LF_MOST_LENSLET, true);
}

static void describe(lks_problem *p)
{
    lks_status status = check_sizes(p);
    lf_rectification r = status.code ? (lf_rectification){0} : rectification_of(p);
    int64_t frames = lks_int(p, "batch"), height = lks_int(p, "height"), width = lks_int(p, "width");
    bool series = lks_given(p, "raw") ? lks_given(p, "raw") > 2 : frames > 1;
    lks_input(p, "raw", LKS_F32, series ? LKS_SHAPE(frames, height, width) : LKS_SHAPE(height, width));
    lks_output(p, "image", LKS_F32,
               series ? LKS_SHAPE(frames, r.y.rectified, r.x.rectified)
                      : LKS_SHAPE(r.y.rectified, r.x.rectified));
    if (lks_forward(p, status))
        return;
    if (!r.y.rectified || !r.x.rectified)
        lks_skip(p, "the frame holds no whole lenslet");
    if (frames > 1 && !series)
        lks_skip(p, "raw has one frame, so batch must be 1");
    lks_allow_split(p, "batch", 1);
}

static int on_cpu(lks_problem *p)
{
    lf_rectification r = rectification_of(p);
    const float *raw = lks_data(p, "raw");
    float *image = lks_data(p, "image");
    int64_t rows = r.frames * r.y.rectified;
#pragma omp parallel for if (rows * r.x.rectified > 1 << 16)
    for (int64_t row = 0; row < rows; row++)
        for (int64_t x = 0; x < r.x.rectified; x++)
            image[row * r.x.rectified + x] =
                lf_rectified_pixel(&r, raw, row / r.y.rectified, row % r.y.rectified, x);
    return 0;
}

static int on_gpu(lks_problem *p)
{
    lf_rectification r = rectification_of(p);
    return lks_forward(p, lf_cuda_rectify(&r, lks_data(p, "raw"), lks_data(p, "image"), lks_stream(p)));
}

/* The sum of a tent over the raw pixels. `nearby` gets the largest magnitude among those that it may touch.
 */
static double sample(const lf_rectification *r, const float *raw, int64_t index, double *nearby)
{
    int64_t row = index / r->x.rectified;
    double y = r->y.first + (double)(row % r->y.rectified) * r->y.step;
    double x = r->x.first + (double)(index % r->x.rectified) * r->x.step, sum = 0;
    raw += row / r->y.rectified * r->y.raw * r->x.raw;
    *nearby = 0;
    for (int64_t i = GREATER(llround(y) - 1, 0); i <= LESSER(llround(y) + 1, r->y.raw - 1); i++)
        for (int64_t j = GREATER(llround(x) - 1, 0); j <= LESSER(llround(x) + 1, r->x.raw - 1); j++) {
            sum +=
                raw[i * r->x.raw + j] * fmax(1 - fabs(y - (double)i), 0) * fmax(1 - fabs(x - (double)j), 0);
            *nearby = fmax(*nearby, fabsf(raw[i * r->x.raw + j]));
        }
    return sum;
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lf_rectification r = rectification_of(p);
    const float *raw = lks_data(p, "raw");
    for (int64_t i = 0; i < count; i++)
        value[i] = sample(&r, raw, index[i], &(double){0});
    return 0;
}

/* Each axis rounds two weights, two products and a sum. */
static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    lf_rectification r = rectification_of(p);
    const float *raw = lks_data(p, "raw");
    double share = 10 * fmax(FLT_EPSILON / 2, lks_declared_roundoff(p));
    for (int64_t i = 0; i < r.frames * r.y.rectified * r.x.rectified; i++) {
        sample(&r, raw, i, &bound[i]);
        bound[i] *= share;
    }
    return 0;
}

BUILT_IN(registry)
{
    static const struct {
        const char *name;
        int64_t lo, hi, usual;
    } sizes[] = {{"height", 24, 40, 256}, {"width", 24, 70, 256}, {"batch", 1, 2, 1}, {"lenslet", 1, 5, 11}};
    lks_case *c = lks_add_case(registry, "lf-rectify", describe, on_cpu);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        lks_add_size(c, sizes[i].name, sizes[i].lo, sizes[i].hi);
        lks_set_default(c, sizes[i].name, sizes[i].usual);
    }
    lks_add_real(c, "center_x", "5,17.3");
    lks_add_real(c, "center_y", "5,-2.6");
    lks_add_real(c, "period", "11,4.37");
    lks_promise_alignment(c, 1);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);
    lks_add_flags(lks_add_variant(c, "cuda", LKS_CUDA, on_gpu), LKS_PREFERRED);
    lks_add_sweep(c, "height=width=256..2048 period=23.08 lenslet=19");
}
