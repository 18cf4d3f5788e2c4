#include "compare/cases/cases.h"

#include "common/lightfield/optics.h"
#include "fixtures/lightfield/microscope.h"
#include "reference/lightfield/optics_oracle.h"

#include <stdlib.h>

/* The most complex products that the oracle is given, which take about a second. */
static const double oracle_limit = 3e8;

static void describe(lks_problem *p)
{
    lks_lightfield_optics o = lf_optics_of(p);
    lks_status status = lf_check_optics(&o);
    int64_t side = status.code ? 1 : 2 * o.reach * o.lenslet + 1;
    lks_buffer *depths = lks_input(p, "depths", LKS_F64, LKS_SHAPE(o.planes));
    lks_output(p, "psf", LKS_F32, LKS_SHAPE(o.planes, o.lenslet, o.lenslet, side, side));
    if (lks_forward(p, status))
        return;
    /* Generated depths are those whose geometric blur fills the kernels. */
    double deepest = (double)o.reach * o.pitch / o.magnification / tan(asin(o.aperture / o.index));
    if (isnormal(2 * deepest))
        lks_set_range(depths, -deepest, deepest);
    /* Two FFTs of each line of each computed kernel. */
    double n = (double)o.lenslet, length = 2 * LF_OVERSAMPLING * (double)(o.reach + 1) * n + 1;
    lks_set_work(p, (double)o.planes * (n + 1) * (n + 3) / 8 * 10 * length * length * log2(length), 0);
    /* To give one tap, the oracle must compute its whole plane. */
    lks_set_oracle_cost(p, (double)o.planes * n * (n + 1) * pow(length, 3) > oracle_limit ? INFINITY : 0);
}

static int inspect(lks_problem *p)
{
    lks_lightfield_optics o = lf_optics_of(p);
    lf_optics g;
    lks_status status = lf_make_optics(&o, lks_data(p, "depths"), &g);
    if (!status.code && g.deepest > 0 && g.deepest < o.wavelength / 2)
        lks_note(p,
                 "warning: no depth is beyond %g, which is well within the focus; depths are in micrometres",
                 g.deepest);
    return lks_forward(p, status);
}

static int on_cpu(lks_problem *p)
{
    lks_lightfield_optics o = lf_optics_of(p);
    return lks_forward(p, lks_lightfield_cpu_psf(&o, lks_data(p, "depths"), lks_data(p, "psf")));
}

static int on_gpu(lks_problem *p)
{
    lks_lightfield_optics o = lf_optics_of(p);
    return lks_forward(p,
                       lks_lightfield_cuda_psf(&o, lks_data(p, "depths"), lks_data(p, "psf"), lks_stream(p)));
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lks_lightfield_optics o = lf_optics_of(p);
    double *psf = calloc(o.planes * lf_plane_taps(o.lenslet, 2 * o.reach * o.lenslet + 1), sizeof *psf);
    lks_status status = psf ? lf_psf_oracle(&o, lks_data(p, "depths"), psf) : out_of_memory("the oracle");
    for (int64_t i = 0; i < count && !status.code; i++)
        value[i] = psf[index[i]];
    free(psf);
    return lks_forward(p, status);
}

static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    lks_lightfield_optics o = lf_optics_of(p);
    return lks_forward(p, lf_psf_bound(&o, lks_data(p, "depths"), lks_declared_roundoff(p), bound));
}

BUILT_IN(registry)
{
    static const struct {
        const char *name;
        int64_t most, usual;
    } sizes[] = {{"planes", 2, 3}, {"lenslet", 3, LF_USUAL_LENSLET}, {"reach", 2, 5}};
    lks_case *c = lks_add_case(registry, "lf-psf", describe, on_cpu);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        lks_add_size(c, sizes[i].name, 1, sizes[i].most);
        lks_set_default(c, sizes[i].name, sizes[i].usual);
    }
    for (size_t i = 0; i < COUNT_OF(lf_optics_reals); i++)
        lks_add_real(c, lf_optics_reals[i].name, lf_optics_reals[i].usual);
    lks_promise_alignment(c, 1);
    lks_set_inspector(c, inspect);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);
    lks_add_flags(lks_add_variant(c, "cuda", LKS_CUDA, on_gpu), LKS_PREFERRED);
    lks_add_check(c, "planes=1 lenslet=5 reach=1");
    lks_add_check(
        c, "planes=3 lenslet=1 reach=4 magnification=40 aperture=0.95 index=1 pitch=20 focal_length=400");
    lks_add_sweep(c, "planes=1..4 lenslet=7 reach=3");
}
