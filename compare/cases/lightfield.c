#include "compare/cases/cases.h"

#include "common/lightfield/arguments.h"
#include "common/non_finite.h"
#include "compare/cases/lightfield.h"
#include "fixtures/lightfield/synthetic.h"
#include "reference/lightfield/oracle.h"

#include <stdlib.h>

lks_lightfield_options lf_case_options(const lks_problem *p, lf_case which)
{
    return (lks_lightfield_options){.size = sizeof(lks_lightfield_options),
                                    .frames = lks_int(p, "batch"),
                                    .planes = lks_int(p, "planes"),
                                    .height = lks_int(p, "height"),
                                    .width = lks_int(p, "width"),
                                    .lenslet = lks_int(p, "lenslet"),
                                    .side = lks_int(p, "side"),
                                    .memory_limit =
                                        (size_t)ceil(fmin(fmax(lks_real(p, "memory_gb"), 0), 1e9) * 1e9),
                                    .projections_only = which != LF_CASE_DECONVOLVE};
}

lks_lightfield_method lf_case_method(const lks_problem *p)
{
    return lks_int(p, "mask") ? LKS_LIGHTFIELD_RL_MASKED : (lks_lightfield_method)lks_int(p, "method");
}

static bool has_stored_adjoint(const lks_problem *p, lf_case which)
{
    return which != LF_CASE_PROJECT && lks_int(p, "adjoint");
}

const float *lf_case_psf_adjoint(const lks_problem *p, lf_case which)
{
    return has_stored_adjoint(p, which) ? lks_data(p, "psf_adjoint") : NULL;
}

static const char *input_of(lf_case which)
{
    return which == LF_CASE_PROJECT ? "volume" : "image";
}

/* A file says whether there is an axis of frames. */
static bool has_frames(const lks_problem *p, lf_case which)
{
    int rank = lks_given(p, input_of(which));
    return rank ? rank > (which == LF_CASE_PROJECT ? 3 : 2) : lks_int(p, "batch") > 1;
}

static lks_shape shape_of(const lks_problem *p, lf_case which, bool volume)
{
    lks_lightfield_options o = lf_case_options(p, which);
    if (has_frames(p, which))
        return volume ? LKS_SHAPE(o.frames, o.planes, o.height, o.width)
                      : LKS_SHAPE(o.frames, o.height, o.width);
    return volume ? LKS_SHAPE(o.planes, o.height, o.width) : LKS_SHAPE(o.height, o.width);
}

static void generate_psf(lks_problem *p, void *data, uint64_t seed)
{
    lks_lightfield_options o = lf_case_options(p, LF_CASE_PROJECT);
    lf_synthetic_psf(&o, lks_int(p, "symmetry") == 0, seed, data);
}

static void add_psf(lks_problem *p, const char *name, lks_shape shape)
{
    lks_buffer *psf = lks_input(p, name, LKS_F32, shape);
    lks_set_generator(psf, generate_psf);
    lks_set_constant(psf);
}

static void describe_work(lks_problem *p, lf_case which, const lks_lightfield_options *o)
{
    double projections = which == LF_CASE_DECONVOLVE ? 1 + 2 * (double)lks_int(p, "iterations") : 1;
    double voxels = (double)o->frames * (double)o->planes * (double)o->height * (double)o->width;
    double taps = (double)(LESSER(o->side, o->height) * LESSER(o->side, o->width));
    /* The polyphase method's products, on an image with no border. */
    lks_set_work(p, projections * 2 * voxels * (double)(o->lenslet * o->lenslet), 0);
    /* To give one voxel of a deconvolution, the oracle must compute them all. */
    if (which == LF_CASE_DECONVOLVE)
        lks_set_oracle_cost(p, (projections + 1) * voxels * taps > 4e6 ? INFINITY : 0);
    else
        lks_set_oracle_cost(p, 32 * taps * (double)(which == LF_CASE_PROJECT ? o->planes : 1));
}

static void describe(lks_problem *p, lf_case which)
{
    lks_lightfield_options o = lf_case_options(p, which);
    lks_shape psf = LKS_SHAPE(o.planes, o.lenslet, o.lenslet, o.side, o.side);
    bool forward = which == LF_CASE_PROJECT;
    lks_buffer *input = lks_input(p, input_of(which), LKS_F32, shape_of(p, which, forward));
    if (which == LF_CASE_DECONVOLVE)
        lks_set_range(input, -0.1, 1);
    add_psf(p, "psf", psf);
    if (has_stored_adjoint(p, which))
        add_psf(p, "psf_adjoint", psf);
    lks_output(p, forward ? "image" : "volume", LKS_F32, shape_of(p, which, !forward));
    if (lks_forward(p, lf_check_options(&o)))
        return;
    if (lks_real(p, "memory_gb") < 0)
        lks_skip(p, "memory_gb must be positive, or 0 for what the machine has");
    if (o.frames > 1 && !has_frames(p, which))
        lks_skip(p, "%s has one frame, so batch must be 1", input_of(which));
    if (which == LF_CASE_DECONVOLVE && lks_int(p, "mask") && lks_int(p, "method") != LKS_LIGHTFIELD_RL)
        lks_skip(p, "mask=yes needs method=rl");
    describe_work(p, which, &o);
    lks_allow_split(p, "batch", 1);
}

static int check_finite(lks_problem *p, lf_case which)
{
    const char *name = input_of(which);
    non_finite found =
        find_non_finite(LKS_F32, shape_of(p, which, which == LF_CASE_PROJECT), lks_data(p, name));
    return found.count
               ? lks_fail(p, "%s%s is %s, and every value must be finite", name, found.where.text, found.kind)
               : 0;
}

static int inspect(lks_problem *p, lf_case which)
{
    lks_lightfield_options o = lf_case_options(p, which);
    int refused = check_finite(p, which);
    if (!refused && which != LF_CASE_PROJECT)
        lf_case_inspect_grid(p, &o);
    return refused;
}

static lf_definition definition_of(const lks_problem *p, lf_case which)
{
    lks_lightfield_options o = lf_case_options(p, which);
    return (lf_definition){o.planes,
                           o.height,
                           o.width,
                           o.lenslet,
                           o.side,
                           lks_data(p, "psf"),
                           lf_case_psf_adjoint(p, which),
                           lks_declared_roundoff(p)};
}

static int iterated_oracle(lks_problem *p, int64_t count, const int64_t *index, double *value)
{
    lf_definition d = definition_of(p, LF_CASE_DECONVOLVE);
    const float *image = lks_data(p, "image");
    int64_t pixels = d.height * d.width, voxels = d.planes * pixels, frames = lks_int(p, "batch");
    double *volume = calloc(frames * voxels, sizeof *volume);
    lks_status status = volume ? success() : out_of_memory("the oracle");
    for (int64_t f = 0; f < frames && !status.code; f++)
        status = lf_deconvolve_oracle(&d, lf_case_method(p), lks_int(p, "iterations"), image + f * pixels,
                                      volume + f * voxels);
    for (int64_t i = 0; i < count && !status.code; i++)
        value[i] = volume[index[i]];
    free(volume);
    return lks_forward(p, status);
}

static int oracle(lks_problem *p, lf_case which, int64_t count, const int64_t *index, double *value)
{
    if (which == LF_CASE_DECONVOLVE)
        return iterated_oracle(p, count, index, value);
    lf_definition d = definition_of(p, which);
    const float *input = lks_data(p, input_of(which));
    int64_t pixels = d.height * d.width, voxels = d.planes * pixels;
#pragma omp parallel for if (count > 256)
    for (int64_t i = 0; i < count; i++)
        value[i] = which == LF_CASE_PROJECT
                       ? lf_project_oracle(&d, input + index[i] / pixels * voxels, index[i] % pixels)
                       : lf_backproject_oracle(&d, input + index[i] / voxels * pixels, index[i] % voxels);
    return 0;
}

/* Gives each frame of the output `share` of the largest magnitude in that frame of `scale`. */
static void bound_frames(const lks_problem *p, const float *scale, int64_t scale_floats, double share,
                         int64_t output_floats, double *bound)
{
    for (int64_t f = 0; f < lks_int(p, "batch"); f++) {
        float peak = 0;
        for (int64_t i = 0; i < scale_floats; i++, scale++)
            peak = GREATER(peak, fabsf(*scale));
        for (int64_t i = 0; i < output_floats; i++)
            *bound++ = share * peak;
    }
}

/* A pixel within rounding of the mask's threshold may be trusted or not, and no bound covers both. `volume`
 * is room for one. */
static lks_status check_mask_is_sure(lks_lightfield_cpu *plan, const lf_definition *d, float *volume)
{
    int64_t pixels = d->height * d->width;
    float *lit = malloc(pixels * sizeof *lit), peak = 0;
    for (int64_t i = 0; i < d->planes * pixels; i++)
        volume[i] = 1;
    lks_status status =
        lit ? lks_lightfield_cpu_project(plan, 1, volume, lit) : out_of_memory("the error model");
    for (int64_t i = 0; i < pixels && !status.code; i++)
        peak = GREATER(peak, lit[i]);
    double error = lf_projection_bound(d, false);
    for (int64_t i = 0; i < pixels && !status.code; i++)
        if (fabsf(lit[i] - LF_TRUSTED * peak) < error)
            status = failure(LKS_ERROR_UNAVAILABLE, "a pixel is within rounding of the mask's threshold");
    free(lit);
    return status;
}

/* A deconvolution's bound is a share of its result, so only its size is taken from the CPU's plan. */
static int iterated_model(lks_problem *p, const lf_definition *d, double *bound)
{
    lks_lightfield_options o = lf_case_options(p, LF_CASE_DECONVOLVE);
    int64_t voxels = o.planes * o.height * o.width, iterations = lks_int(p, "iterations");
    lks_lightfield_cpu *plan = NULL;
    float *volume = malloc(o.frames * voxels * sizeof *volume);
    lks_status status = volume ? lks_lightfield_cpu_create(&o, d->psf, d->psf_adjoint, &plan)
                               : out_of_memory("the error model");
    if (!status.code && lf_case_method(p) == LKS_LIGHTFIELD_RL_MASKED)
        status = check_mask_is_sure(plan, d, volume);
    if (!status.code)
        status = lks_lightfield_cpu_deconvolve(plan, lf_case_method(p), iterations, o.frames,
                                               lks_data(p, "image"), volume);
    if (!status.code)
        bound_frames(p, volume, voxels, lf_deconvolution_bound(d, iterations), voxels, bound);
    lks_lightfield_cpu_destroy(plan);
    free(volume);
    return lks_forward(p, status);
}

static int error_model(lks_problem *p, lf_case which, double *bound)
{
    lf_definition d = definition_of(p, which);
    if (check_finite(p, which))
        return LKS_UNSUPPORTED;
    if (which == LF_CASE_DECONVOLVE)
        return iterated_model(p, &d, bound);
    int64_t pixels = d.height * d.width, voxels = d.planes * pixels;
    bool back = which == LF_CASE_BACKPROJECT;
    bound_frames(p, lks_data(p, input_of(which)), back ? pixels : voxels, lf_projection_bound(&d, back),
                 back ? voxels : pixels, bound);
    return 0;
}

typedef struct {
    lf_case which;
    lks_describe_fn *describe;
    lks_run_fn *inspect;
    lks_oracle_fn *oracle;
    lks_error_model_fn *error_model;
} callbacks;

#define CALLBACKS(name, which)                                                                               \
    static void name##_describe(lks_problem *p)                                                              \
    {                                                                                                        \
        describe(p, which);                                                                                  \
    }                                                                                                        \
    static int name##_inspect(lks_problem *p)                                                                \
    {                                                                                                        \
        return inspect(p, which);                                                                            \
    }                                                                                                        \
    static int name##_oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index,        \
                             double *value)                                                                  \
    {                                                                                                        \
        (void)output;                                                                                        \
        return oracle(p, which, count, index, value);                                                        \
    }                                                                                                        \
    static int name##_error_model(lks_problem *p, const char *output, double *bound)                         \
    {                                                                                                        \
        (void)output;                                                                                        \
        return error_model(p, which, bound);                                                                 \
    }                                                                                                        \
    static const callbacks name = {which, name##_describe, name##_inspect, name##_oracle, name##_error_model}

CALLBACKS(projection, LF_CASE_PROJECT);
CALLBACKS(back_projection, LF_CASE_BACKPROJECT);
CALLBACKS(deconvolution, LF_CASE_DECONVOLVE);

static lks_case *add_case(lks_registry *registry, const char *name, const callbacks *of)
{
    static const struct {
        const char *name;
        int64_t most, usual;
    } sizes[] = {{"height", 100, 256}, {"width", 130, 256}, {"planes", 3, 5},
                 {"batch", 3, 1},      {"lenslet", 5, 11},  {"side", 17, 67}};
    lks_case *c = lks_add_case(registry, name, of->describe, lf_case_run);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        lks_add_size(c, sizes[i].name, 1, sizes[i].most);
        lks_set_default(c, sizes[i].name, sizes[i].usual);
    }
    lks_add_choice(c, "symmetry", "mirror,none"); /* of a generated PSF */
    lks_add_real(c, "memory_gb", "0");
    if (of->which != LF_CASE_PROJECT)
        lks_add_choice(c, "adjoint", "exact,stored");
    lks_promise_alignment(c, 1);
    lks_set_inspector(c, of->inspect);
    lks_set_oracle(c, of->oracle);
    lks_set_error_model(c, of->error_model);
    lks_add_check(c, "height=30 width=25 planes=1 lenslet=19 side=21");
    lks_add_check(c, "height=50 width=61 planes=4 batch=3 lenslet=5 side=11 memory_gb=0.001");
    lks_add_check(c, "height=401 width=8 planes=1 lenslet=3 side=9 symmetry=none");
    lf_case_add_variants(c, of->which);
    return c;
}

BUILT_IN(registry)
{
    lks_add_sweep(add_case(registry, "lf-project", &projection), "height=width=64..512");
    lks_add_sweep(add_case(registry, "lf-backproject", &back_projection), "height=width=64..512");
    lks_case *c = add_case(registry, "lf-deconvolve", &deconvolution);
    lks_add_choice(c, "method", "isra,rl"); /* in the order of lks_lightfield_method */
    lks_add_int(c, "iterations", 0, 1000000);
    lks_set_default(c, "iterations", 8);
    lks_add_choice(c, "mask", "no,yes");
    lks_add_sweep(c, "height=width=64..256 iterations=4");
}
