/* ct-project, ct-backproject and ct-reconstruct. */
#include "compare/cases/cases.h"

#include "common/random.h"
#include "common/tomography/conditioning.h"
#include "common/tomography/geometry.h"
#include "compare/cases/tomography_advice.h"
#include "reference/tomography/oracle.h"

#include <inttypes.h>
#include <math.h>

/* A case is known by its first operation. `method` counts on from ct-reconstruct's. */
static lks_ct_options options_of(const lks_problem *p, lks_ct_operation first)
{
    lks_ct_options o = {.size = sizeof(lks_ct_options),
                        .batch = lks_int(p, "batch"),
                        .side = lks_int(p, "size"),
                        .angles = lks_int(p, "angles"),
                        .bins = lks_int(p, "bins"),
                        .center = lks_real(p, "center"),
                        .operation = first};
    if (first != LKS_CT_FBP)
        return o;
    o.operation += lks_int(p, "method");
    o.relax = lks_real(p, "relax");
    o.iterations = lks_int(p, "iterations");
    o.filter = lks_int(p, "filter");
    o.padding = lks_int(p, "padding");
    o.weights = lks_int(p, "weights");
    o.shuffle = (int)lks_int(p, "shuffle");
    o.nonnegative = (int)lks_int(p, "nonnegative");
    o.mend_columns = (int)lks_int(p, "bad_columns");
    o.rings = lks_int(p, "rings");
    return o;
}

static const char *input_of(lks_ct_operation operation)
{
    return operation == LKS_CT_PROJECT ? "slice" : "sinogram";
}

static const char *output_of(lks_ct_operation operation)
{
    return operation == LKS_CT_PROJECT ? "sinogram" : "slice";
}

static void spread_angles(lks_problem *p, void *data, uint64_t seed)
{
    (void)seed;
    for (int64_t i = 0, angles = lks_int(p, "angles"); i < angles; i++)
        ((double *)data)[i] = lks_real(p, "arc") * (double)i / (double)angles;
}

/* Random columns are all as rough as each other, so a few are made to stand out. */
static void spoil_columns(lks_problem *p, void *data, uint64_t seed)
{
    int64_t bins = lks_int(p, "bins"), angles = lks_int(p, "angles");
    for (int64_t column = 0; column < lks_int(p, "batch") * bins; column++)
        for (int64_t angle = 0, count = random_bits(seed, column) % 8 ? 0 : angles; angle < count; angle++)
            ((float *)data)[(column / bins * angles + angle) * bins + column % bins] *= 32;
}

/* An update is one pixel at one angle: two multiply-adds. */
static void declare_work(lks_problem *p, const lks_ct_options *given)
{
    lks_ct_options used = ct_used_options(given), widened = ct_widened(&used);
    const lks_ct_options *o = &widened;
    double slices = (double)o->batch, angles = (double)o->angles, n = (double)o->side;
    if (o->operation == LKS_CT_DFI) {
        double length = (double)ct_padded_bins(o), grid = (double)ct_grid_side(o),
               taps = 4 * CT_REACH * CT_REACH;
        lks_set_work(
            p, slices * (angles * length * (2.5 * log2(length) + 2 * taps) + 5 * grid * grid * log2(grid)),
            0);
        lks_set_oracle_cost(p, angles * length / 8);
        return;
    }
    bool projects = o->operation == LKS_CT_PROJECT, iterates = o->operation >= LKS_CT_SIRT;
    double updates = slices * angles * n * (projects ? (double)o->bins : n);
    updates += iterates ? slices * angles * n * (double)o->bins : 0;
    updates *= iterates ? (double)o->iterations : 1;
    lks_set_work(p, 4 * updates, 0);
    lks_set_rate(p, "updates", updates);
}

static void describe(lks_problem *p, lks_ct_operation first)
{
    lks_ct_options o = options_of(p, first);
    int rank = lks_given(p, input_of(first));
    bool stack = rank ? rank > 2 : o.batch > 1, projects = first == LKS_CT_PROJECT;
    lks_shape slices = stack ? LKS_SHAPE(o.batch, o.side, o.side) : LKS_SHAPE(o.side, o.side);
    lks_shape sinograms = stack ? LKS_SHAPE(o.batch, o.angles, o.bins) : LKS_SHAPE(o.angles, o.bins);
    lks_buffer *input = lks_input(p, input_of(first), LKS_F32, projects ? slices : sinograms);
    if (o.mend_columns)
        lks_set_generator(input, spoil_columns);
    lks_buffer *theta = lks_input(p, "theta", LKS_F64, LKS_SHAPE(o.angles));
    lks_set_generator(theta, spread_angles);
    lks_set_optional(theta);
    lks_set_constant(theta);
    lks_output(p, output_of(first), LKS_F32, projects ? sinograms : slices);
    lks_allow_split(p, "batch", 4); /* four slices share their weights */
    lks_status status = ct_check_options(&o);
    if (status.code)
        lks_skip(p, "%s", status.message);
    else if (o.batch > 1 && !stack)
        lks_skip(p, "batch is %" PRId64 ", but the %s is no stack", o.batch, input_of(first));
    else
        declare_work(p, &o);
}

static int inspect(lks_problem *p, lks_ct_operation first)
{
    lks_ct_options o = options_of(p, first);
    const float *in = lks_data(p, input_of(first));
    const double *theta = lks_data(p, "theta");
    double widest = 0;
    for (int64_t i = 0; i < o.angles; i++) {
        if (!isfinite(theta[i]))
            return lks_fail(p, "theta[%" PRId64 "] is %g", i, theta[i]);
        widest = fmax(widest, fabs(theta[i] - theta[0]));
    }
    if (o.angles > 8 && widest <= 2 * M_PI + 1e-3)
        lks_note(p, "theta spans only %.3g degrees; if it is in radians, convert it", widest);
    if (o.center < 0 || o.center > (double)(o.bins - 1))
        lks_note(p, "center is %g, which is off the detector's %" PRId64 " bins", o.center, o.bins);
    int64_t count = o.batch * ct_input_elements(&o);
    int spoilt = 0;
#pragma omp parallel for simd reduction(| : spoilt) if (parallel : count > 1 << 20)
    for (int64_t i = 0; i < count; i++)
        spoilt |= !isfinite(in[i]);
    if (spoilt)
        return lks_fail(p, "%s holds NaN or infinity, which would spread through the %s", input_of(first),
                        output_of(first));
    if (first == LKS_CT_FBP)
        ct_advise(p, &o, in, theta);
    return 0;
}

static int oracle(lks_problem *p, lks_ct_operation first, int64_t count, const int64_t *index, double *value)
{
    lks_ct_options o = options_of(p, first);
    return lks_forward(
        p, ct_oracle(&o, lks_data(p, input_of(first)), lks_data(p, "theta"), count, index, value));
}

static int error_model(lks_problem *p, lks_ct_operation first, double *bound)
{
    lks_ct_options o = options_of(p, first);
    return lks_forward(p, ct_error_bound(&o, lks_data(p, input_of(first)), lks_data(p, "theta"),
                                         lks_declared_roundoff(p), !lks_given(p, input_of(first)), bound));
}

/* A variant's user pointer. */
typedef struct {
    lks_ct_operation first;
    lks_ct_kernel kernel;
} choice;

static lks_ct_operation first_of(const lks_problem *p)
{
    return ((const choice *)lks_user(p))->first;
}

#define ARRAYS(p)                                                                                            \
    lks_data(p, input_of(first_of(p))), lks_data(p, "theta"), lks_data(p, output_of(first_of(p)))

static int cpu_setup(lks_problem *p)
{
    lks_ct_options o = options_of(p, first_of(p));
    lks_ct_cpu *plan = NULL;
    int status = lks_forward(p, lks_ct_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    return lks_forward(p, lks_ct_cpu_run(lks_state(p), ARRAYS(p)));
}

static int cpu_teardown(lks_problem *p)
{
    lks_ct_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_ct_options o = options_of(p, first_of(p));
    lks_ct_cuda *plan = NULL;
    o.kernel = ((const choice *)lks_user(p))->kernel;
    int status = lks_forward(p, lks_ct_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    return lks_forward(p, lks_ct_cuda_run(lks_state(p), ARRAYS(p), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_ct_cuda_destroy(lks_state(p));
    return 0;
}

static lks_variant *add_cuda_variant(lks_case *c, const char *name, choice *chosen, unsigned flags)
{
    lks_variant *v = lks_add_variant(c, name, LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_set_user(v, chosen);
    lks_add_flags(v, flags);
    return v;
}

typedef struct {
    choice best;
    lks_describe_fn *describe;
    lks_run_fn *inspect;
    lks_oracle_fn *oracle;
    lks_error_model_fn *error_model;
} callbacks;

/* A callback is not told its case, so each case gets its own four. */
#define CALLBACKS(name, first)                                                                               \
    static void name##_describe(lks_problem *p)                                                              \
    {                                                                                                        \
        describe(p, first);                                                                                  \
    }                                                                                                        \
    static int name##_inspect(lks_problem *p)                                                                \
    {                                                                                                        \
        return inspect(p, first);                                                                            \
    }                                                                                                        \
    static int name##_oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index,        \
                             double *value)                                                                  \
    {                                                                                                        \
        (void)output;                                                                                        \
        return oracle(p, first, count, index, value);                                                        \
    }                                                                                                        \
    static int name##_error_model(lks_problem *p, const char *output, double *bound)                         \
    {                                                                                                        \
        (void)output;                                                                                        \
        return error_model(p, first, bound);                                                                 \
    }                                                                                                        \
    static callbacks name = {                                                                                \
        {first, LKS_CT_KERNEL_BEST}, name##_describe, name##_inspect, name##_oracle, name##_error_model}

CALLBACKS(projection, LKS_CT_PROJECT);
CALLBACKS(back_projection, LKS_CT_BACKPROJECT);
CALLBACKS(reconstruction, LKS_CT_FBP);

static lks_case *add_case(lks_registry *registry, const char *name, callbacks *of, int64_t largest,
                          int64_t most_angles)
{
    lks_case *c = lks_add_case(registry, name, of->describe, cpu_run);
    static const char *const sizes[] = {"size", "bins", "angles"};
    for (int i = 0; i < 3; i++) {
        lks_add_size(c, sizes[i], 1, i < 2 ? largest : most_angles);
        lks_set_default(c, sizes[i], i < 2 ? 128 : 180);
    }
    lks_add_size(c, "batch", 1, 5);
    lks_set_default(c, "batch", 1);
    lks_add_real(c, "center", "0,0.3,-1.5");
    lks_add_real(c, "arc", "180,360,-1000.3");
    lks_follow(c, "size", "bins", 1, 0);
    lks_follow(c, "bins", "size", 1, 0);
    lks_follow(c, "center", "bins", 0.5, -0.5);
    lks_promise_alignment(c, 1);
    lks_set_inspector(c, of->inspect);
    lks_set_oracle(c, of->oracle);
    lks_set_error_model(c, of->error_model);
    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);
    lks_set_user(lks_reference(c), &of->best);
    add_cuda_variant(c, "cuda", &of->best, LKS_PREFERRED);
    return c;
}

BUILT_IN(registry)
{
    lks_case *c = add_case(registry, "ct-project", &projection, 260, 70);
    lks_add_sweep(c, "size=bins=angles=32..512");

    c = add_case(registry, "ct-backproject", &back_projection, 260, 70);
    lks_add_sweep(c, "size=bins=angles=32..512");
    static choice texture = {LKS_CT_BACKPROJECT, LKS_CT_KERNEL_TEXTURE};
    lks_variant *v = add_cuda_variant(c, "texture", &texture, LKS_PEER);
    /* Linear weights add up to 1. Joseph's add up to 1 / m on the axis, which is 1.12 over enough angles. */
    lks_set_model(v, "linear interpolation", 0.15);
    lks_accept(v, "angles", "32..65536");
    lks_accept(v, "bins", "32..100000");

    c = add_case(registry, "ct-reconstruct", &reconstruction, 66, 17);
    lks_add_choice(c, "method", "fbp,dfi,sirt,sart");
    lks_add_int(c, "iterations", 1, INT32_MAX);
    lks_set_default(c, "iterations", 10);
    lks_add_real(c, "relax", "1,0.4");
    lks_add_choice(c, "filter", "ramp,shepp-logan,cosine,hamming,hann");
    lks_add_choice(c, "padding", "zero,edge");
    lks_add_choice(c, "weights", "equal,gaps,offset");
    lks_add_choice(c, "shuffle", "no,yes");
    lks_add_choice(c, "nonnegative", "no,yes");
    lks_add_choice(c, "bad_columns", "keep,mend");
    lks_add_int(c, "rings", 0, LKS_CT_WIDEST_RINGS);
    lks_add_check(c, "size=bins=131 angles=9 batch=3 iterations=1 method=fbp,dfi,sirt,sart");
    lks_add_check(c, "size=bins=20 angles=131 iterations=1 method=fbp,dfi,sirt,sart");
    lks_add_sweep(c, "size=bins=angles=64..256 method=fbp,dfi");
    lks_add_sweep(c, "size=bins=angles=32..128 method=sirt,sart iterations=2");
    static choice launches = {LKS_CT_FBP, LKS_CT_KERNEL_LAUNCHES};
    lks_accept(add_cuda_variant(c, "launches", &launches, 0), "method", "sart");
}
