#include "compare/cases/cases.h"

#include "common/fftconv/geometry.h"
#include "common/non_finite.h"
#include "reference/fftconv/oracle.h"

#include <inttypes.h>

static const char *const x_sizes[] = {"depth", "height", "width"};
static const char *const h_sizes[] = {"kernel_depth", "kernel_height", "kernel_width"};

/* Files give the rank. Without them, leading axes of length 1 are left out. */
static lks_fftconv_options options_of(const lks_problem *p)
{
    lks_fftconv_options o = {.size = sizeof o,
                             .rank = LESSER(GREATER(lks_given(p, "x"), lks_given(p, "h")), 3),
                             .type = lks_type_of(p, "type"),
                             .mode = (lks_fftconv_mode)lks_int(p, "mode")};
    for (int i = 0; i < 3 && !o.rank; i++)
        o.rank = i == 2 || lks_int(p, x_sizes[i]) > 1 || lks_int(p, h_sizes[i]) > 1 ? 3 - i : 0;
    for (int axis = 0; axis < o.rank; axis++) {
        o.x_shape[axis] = lks_int(p, x_sizes[3 - o.rank + axis]);
        o.h_shape[axis] = lks_int(p, h_sizes[3 - o.rank + axis]);
    }
    return o;
}

static lks_shape shape_of(const lks_fftconv_options *o, const int64_t extent[3])
{
    return lks_make_shape(o->rank, extent[0], o->rank > 1 ? extent[1] : 1, o->rank > 2 ? extent[2] : 1, 1, 1,
                          1);
}

static void describe(lks_problem *p)
{
    lks_fftconv_options o = options_of(p);
    int64_t y_shape[3] = {0};
    for (int axis = 0; axis < o.rank; axis++)
        y_shape[axis] = fftconv_length(&o, axis);
    lks_input(p, "x", o.type, shape_of(&o, o.x_shape));
    lks_input(p, "h", o.type, shape_of(&o, o.h_shape));
    lks_output(p, "y", o.type, shape_of(&o, y_shape));
    conv_geometry g;
    if (lks_forward(p, conv_make_geometry(&o, &g)))
        return;
    /* The lesser of the direct sum and three real FFTs. */
    conv_tiling whole = conv_whole_tiling(&g);
    double taps = (double)conv_elements(g.h), points = (double)conv_points(&whole);
    lks_set_work(p, fmin(2 * taps * (double)conv_elements(g.y), 7.5 * points * log2(points)), 0);
    lks_set_oracle_cost(p, 8 * taps);
}

static int inspect(lks_problem *p)
{
    lks_fftconv_options o = options_of(p);
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "h" : "x";
        non_finite found =
            find_non_finite(o.type, shape_of(&o, i ? o.h_shape : o.x_shape), lks_data(p, name));
        if (found.count)
            lks_note(
                p, "warning: %s%s is %s (%" PRId64 " of its values %s not finite), which can spoil all of y",
                name, found.where.text, found.kind, found.count, found.count > 1 ? "are" : "is");
    }
    return 0;
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lks_fftconv_options o = options_of(p);
    const void *x = lks_data(p, "x"), *h = lks_data(p, "h");
#pragma omp parallel for schedule(dynamic, 64) if (count > 256)
    for (int64_t i = 0; i < count; i++)
        value[i] = fftconv_oracle(&o, x, h, index[i]);
    return 0;
}

static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    lks_fftconv_options o = options_of(p);
    double limit = fftconv_error_bound(&o, lks_data(p, "x"), lks_data(p, "h"), lks_declared_roundoff(p));
    int64_t count = 1;
    if (!isfinite(limit))
        return lks_skip(p, "x or h is not finite, so y is unspecified");
    for (int axis = 0; axis < o.rank; axis++)
        count *= fftconv_length(&o, axis);
    for (int64_t i = 0; i < count; i++)
        bound[i] = limit;
    return 0;
}

#define ARRAYS(p) lks_data(p, "x"), lks_data(p, "h"), lks_data(p, "y")

static int cpu_setup(lks_problem *p)
{
    lks_fftconv_options o = options_of(p);
    lks_fftconv_cpu *plan = NULL;
    int status = lks_forward(p, lks_fftconv_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    return lks_forward(p, lks_fftconv_cpu_run(lks_state(p), ARRAYS(p)));
}

static int cpu_teardown(lks_problem *p)
{
    lks_fftconv_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_fftconv_options o = options_of(p);
    lks_fftconv_cuda *plan = NULL;
    o.kernel = *(const lks_fftconv_kernel *)lks_user(p);
    int status = lks_forward(p, lks_fftconv_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    return lks_forward(p, lks_fftconv_cuda_run(lks_state(p), ARRAYS(p), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_fftconv_cuda_destroy(lks_state(p));
    return 0;
}

static void add_variants(lks_case *c)
{
    static struct {
        const char *name;
        lks_fftconv_kernel kernel;
    } variants[] = {{"direct", LKS_FFTCONV_KERNEL_DIRECT},
                    {"overlap-save", LKS_FFTCONV_KERNEL_OVERLAP_SAVE},
                    {"whole", LKS_FFTCONV_KERNEL_WHOLE},
                    {"auto", LKS_FFTCONV_KERNEL_BEST}};
    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        lks_variant *v = lks_add_variant(c, variants[i].name, LKS_CUDA, cuda_run);
        lks_set_setup(v, cuda_setup, cuda_teardown);
        lks_set_user(v, &variants[i].kernel);
        lks_add_flags(v, variants[i].kernel == LKS_FFTCONV_KERNEL_BEST ? LKS_PREFERRED : 0);
    }
}

BUILT_IN(registry)
{
    lks_case *c = lks_add_case(registry, "fftconv", describe, cpu_run);
    static const int64_t x_most[] = {16, 300, 1100}, h_most[] = {5, 33, 129};
    for (int i = 2; i >= 0; i--) {
        lks_add_size(c, x_sizes[i], 1, x_most[i]);
        lks_set_default(c, x_sizes[i], i ? 1024 : 1);
    }
    for (int i = 2; i >= 0; i--) {
        lks_add_size(c, h_sizes[i], 1, h_most[i]);
        lks_set_default(c, h_sizes[i], i ? 15 : 1);
    }
    lks_add_choice(c, "mode", "full,same,valid"); /* in the order of lks_fftconv_mode */
    lks_add_choice(c, "type", "f32,f64");
    lks_promise_alignment(c, 1);
    lks_set_inspector(c, inspect);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);

    /* Prime lengths, even kernels, and a kernel longer than x. */
    lks_add_check(c, "height=kernel_height=1 width=10007 kernel_width=64 mode=full,same,valid");
    lks_add_check(c, "height=kernel_height=1 width=31 kernel_width=1000 mode=full,same,valid type=f64");
    lks_add_check(c, "height=101 width=331 kernel_height=16 kernel_width=6 mode=full,same,valid");
    lks_add_sweep(c, "height=width=1024 kernel_height=kernel_width=3,5,9,15,21,33,65,129 mode=same");
    add_variants(c);
}
