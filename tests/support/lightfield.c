#include "tests/support/lightfield.h"

#include "common/random.h"
#include "fixtures/lightfield/synthetic.h"

#include <math.h>
#include <string.h>

static float *random_floats(int64_t count, double lo, uint64_t seed)
{
    float *values = until_the_end(zeroed(count, sizeof *values));
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(lo + (1 - lo) * random_unit(seed, i));
    return values;
}

static int64_t psf_floats(const lks_lightfield_options *o)
{
    return o->planes * o->lenslet * o->lenslet * o->side * o->side;
}

static float *make_psf(const lks_lightfield_options *o, bool symmetric, uint64_t seed)
{
    float *psf = until_the_end(zeroed(psf_floats(o), sizeof *psf));
    lf_synthetic_psf(o, symmetric, seed, psf);
    return psf;
}

lf_scene lf_make_scene(int64_t frames, int64_t planes, int64_t height, int64_t width, int64_t n, int64_t side,
                       bool symmetric)
{
    lks_lightfield_options o = {sizeof o, frames, planes, height, width, n, .side = side};
    return (lf_scene){o,
                      make_psf(&o, symmetric, 1),
                      NULL,
                      random_floats(frames * planes * height * width, -1, 2),
                      random_floats(frames * height * width, -0.1, 3),
                      2};
}

static double largest_magnitude(const float *values, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, fabsf(values[i]));
    return largest;
}

/* Returns the bound. */
static double compute_truth(const lf_scene *s, lf_operation operation, int64_t frame, int64_t count,
                            double *truth)
{
    const lks_lightfield_options *o = &s->options;
    lf_definition d = {o->planes, o->height, o->width, o->lenslet, o->side, s->psf, s->psf_adjoint, 0};
    int64_t pixels = o->height * o->width;
    const float *image = s->image + frame * pixels, *volume = s->volume + frame * o->planes * pixels;
    if (operation < LF_ISRA) {
        for (int64_t i = 0; i < count; i++)
            truth[i] = operation == LF_PROJECT ? lf_project_oracle(&d, volume, i)
                                               : lf_backproject_oracle(&d, image, i);
        return operation == LF_PROJECT
                   ? lf_projection_bound(&d, false) * largest_magnitude(volume, o->planes * pixels)
                   : lf_projection_bound(&d, true) * largest_magnitude(image, pixels);
    }
    ASSERT_OK(lf_deconvolve_oracle(&d, lf_method_of(operation), s->iterations, image, truth));
    double peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmax(peak, truth[i]);
    return peak * lf_deconvolution_bound(&d, s->iterations);
}

const char *lf_assert_right(lf_runner *run, const lf_scene *s, lf_operation operation)
{
    const lks_lightfield_options *o = &s->options;
    int64_t count = o->height * o->width * (operation == LF_PROJECT ? 1 : o->planes);
    float *out = until_the_end(zeroed(o->frames * count, sizeof *out));
    double *truth = until_the_end(zeroed(count, sizeof *truth));
    const char *summary = NULL;
    memset(out, 0xFF, o->frames * count * sizeof *out);
    ASSERT_OK(run(s, operation, out, &summary));
    for (int64_t f = 0; f < o->frames; f++, out += count) {
        double bound = compute_truth(s, operation, f, count, truth);
        int64_t i = 0;
        while (i < count && fabs(out[i] - truth[i]) <= bound && (operation < LF_ISRA || out[i] >= 0))
            i++;
        cr_assert(i == count,
                  "operation %d on %ldx%ldx%ld, N %ld, S %ld (%s): [%ld][%ld] is %.9g, not %.9g within %g",
                  operation, o->planes, o->height, o->width, o->lenslet, o->side, summary, f, i, out[i],
                  truth[i], bound);
    }
    return summary;
}

void lf_test_shapes(lf_runner *run, lks_lightfield_kernel kernel)
{
    /* frames, planes, height, width, N, S */
    static const int64_t shapes[][6] = {{1, 1, 1, 1, 1, 1},   {2, 3, 20, 17, 3, 7},   {1, 2, 31, 44, 5, 23},
                                        {5, 1, 9, 30, 7, 5},  {1, 2, 4, 3, 9, 21},    {1, 5, 15, 15, 3, 31},
                                        {1, 2, 500, 7, 3, 9}, {2, 1, 2, 700, 1, 251}, {1, 1, 40, 39, 19, 21},
                                        {300, 1, 3, 4, 3, 3}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (int kind = 0; kind < 4; kind++) {
            const int64_t *n = shapes[i];
            lf_scene s = lf_make_scene(n[0], n[1], n[2], n[3], n[4], n[5], kind % 2);
            s.options.kernel = kernel;
            s.psf_adjoint = kind / 2 ? make_psf(&s.options, kind % 2, 7) : NULL;
            lf_assert_right(run, &s, kind / 2 ? LF_BACKPROJECT : LF_PROJECT);
            lf_assert_right(run, &s, kind == 0 || kind == 3 ? LF_ISRA : LF_RL);
        }
}

const char *lf_test_memory_limits(lf_runner *run, lks_lightfield_kernel kernel)
{
    char *summaries = NULL;
    for (int stored = 0; stored < 2; stored++) {
        lf_scene s = lf_make_scene(3, 4, 33, 41, 5, 9, !stored);
        s.options.kernel = kernel;
        s.options.memory_limit = 8 << 20;
        s.psf_adjoint = stored ? make_psf(&s.options, false, 7) : NULL;
        const char *summary = NULL;
        lks_status status;
        float *out = until_the_end(zeroed(3L * 4 * 33 * 41, sizeof *out));
        for (; !(status = run(&s, LF_BACKPROJECT, out, &summary)).code; s.options.memory_limit /= 1.5)
            text_add(&summaries, "%s\n", lf_assert_right(run, &s, stored ? LF_RL : LF_ISRA));
        ASSERT_FAILS(status, LKS_ERROR_MEMORY, "needs at least");
    }
    return until_the_end(summaries);
}

void lf_test_dark_frames(lf_runner *run, lks_lightfield_kernel kernel)
{
    const int64_t side = 60, pixels = side * side;
    lf_scene s = lf_make_scene(4, 2, side, side, 5, 11, true);
    s.options.kernel = kernel;
    s.iterations = 4;
    /* One bright point, nothing, only negative pixels, and a faint frame beside them. */
    memset(s.image, 0, 2 * pixels * sizeof *s.image);
    s.image[17 * side + 23] = 60000;
    for (int64_t i = 0; i < pixels; i++) {
        s.image[2 * pixels + i] = -1;
        s.image[3 * pixels + i] *= 1e-9F;
    }
    lf_assert_right(run, &s, LF_ISRA);
    lf_assert_right(run, &s, LF_RL);
}

/* Each voxel lights the cross under its own lenslet, and the corners a thousand times less. The camera's
 * offset fills the corners too, and plain RL takes that for light. */
void lf_test_mask(lf_runner *run, lks_lightfield_kernel kernel)
{
    enum { N = 3, S = 5, SIDE = 12, FRAMES = 2, PIXELS = FRAMES * SIDE * SIDE };
    lf_scene s = lf_make_scene(FRAMES, 1, SIDE, SIDE, N, S, true);
    float(*psf)[N][S][S] = memset(s.psf, 0, psf_floats(&s.options) * sizeof *s.psf), out[PIXELS];
    for (int i = 0; i < N * N * N * N; i++) {
        int b = i / (N * N * N), a = i / (N * N) % N, y = i / N % N, x = i % N;
        psf[b][a][S / 2 + y - b][S / 2 + x - a] = y == 1 || x == 1 ? 0.2F : 0.0002F;
    }
    s.options.kernel = kernel;
    lf_assert_right(run, &s, LF_RL_MASKED);
    for (int i = 0; i < PIXELS; i++)
        s.image[i] = i / SIDE % N == 1 || i % N == 1 ? 18 : 5;
    const char *summary = NULL;
    ASSERT_OK(run(&s, LF_RL_MASKED, out, &summary));
    for (int i = 0; i < PIXELS; i++)
        cr_assert_float_eq(out[i], 10, 1e-4);
    ASSERT_OK(run(&s, LF_RL, out, &summary));
    cr_assert_gt(out[0], 12);
}

void lf_test_psf_inspection(lf_runner *run)
{
    lf_scene s = lf_make_scene(1, 2, 20, 20, 3, 9, true);
    float *tap = s.psf + psf_floats(&s.options) - 30, out[20 * 20];
    *tap = nextafterf(*tap, 1);
    assert_has(lf_assert_right(run, &s, LF_PROJECT), " symmetric");
    *tap *= 1.001F;
    assert_has(lf_assert_right(run, &s, LF_PROJECT), "asymmetric");
    s.psf = random_floats(psf_floats(&s.options), -1, 9);
    lf_assert_right(run, &s, LF_PROJECT);
    lf_assert_right(run, &s, LF_BACKPROJECT);
    memset(s.psf, 0, psf_floats(&s.options) * sizeof *s.psf);
    lf_assert_right(run, &s, LF_ISRA);
    const char *summary = NULL;
    s.psf[psf_floats(&s.options) - 1] = NAN;
    ASSERT_FAILS(run(&s, LF_PROJECT, out, &summary), LKS_ERROR_ARGUMENT, "plane 1 of psf holds a NaN");
}
