/* The light-field cases' calls. Set-up makes a plan from the PSF, which is constant. */
#include "compare/cases/lightfield.h"

#include "common/status.h"
#include "common/system.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    lf_case which;
    bool on_gpu;
    lks_lightfield_kernel kernel;
} choice;

typedef struct {
    lks_lightfield_cpu *cpu;
    lks_lightfield_cuda *cuda;
} plans;

static int teardown(lks_problem *p)
{
    plans *made = lks_state(p);
    lks_lightfield_cpu_destroy(made->cpu);
    lks_lightfield_cuda_destroy(made->cuda);
    free(made);
    return 0;
}

static lks_status make_plan(lks_problem *p, const choice *c, plans *made)
{
    lks_lightfield_options o = lf_case_options(p, c->which);
    const float *psfs[] = {lks_data(p, "psf"), lf_case_psf_adjoint(p, c->which)};
    o.kernel = c->kernel;
    if (!c->on_gpu) /* the library knows nothing of containers and other programs */
        o.memory_limit = LESSER(o.memory_limit ? o.memory_limit : SIZE_MAX, host_memory_free() / 2 + 1);
    TRY(c->on_gpu ? lks_lightfield_cuda_create(&o, psfs[0], psfs[1], &made->cuda)
                  : lks_lightfield_cpu_create(&o, psfs[0], psfs[1], &made->cpu));
    if (lks_given(p, "psf"))
        lks_note(p, "plan: %s",
                 c->on_gpu ? lks_lightfield_cuda_summary(made->cuda) : lks_lightfield_cpu_summary(made->cpu));
    return success();
}

static int setup(lks_problem *p)
{
    plans *made = calloc(1, sizeof *made);
    lks_status status = made ? make_plan(p, lks_user(p), made) : out_of_memory("a plan");
    if (status.code)
        free(made);
    else
        lks_set_state(p, made);
    return lks_forward(p, status);
}

static lks_status compute(lks_problem *p)
{
    const choice *c = lks_user(p);
    plans *made = lks_state(p);
    int64_t frames = lks_int(p, "batch");
    float *volume = lks_data(p, "volume"), *image = lks_data(p, "image");
    if (c->which == LF_CASE_PROJECT)
        return c->on_gpu ? lks_lightfield_cuda_project(made->cuda, frames, volume, image, lks_stream(p))
                         : lks_lightfield_cpu_project(made->cpu, frames, volume, image);
    if (c->which == LF_CASE_BACKPROJECT)
        return c->on_gpu ? lks_lightfield_cuda_backproject(made->cuda, frames, image, volume, lks_stream(p))
                         : lks_lightfield_cpu_backproject(made->cpu, frames, image, volume);
    lks_lightfield_method method = lf_case_method(p);
    int64_t iterations = lks_int(p, "iterations");
    return c->on_gpu ? lks_lightfield_cuda_deconvolve(made->cuda, method, iterations, frames, image, volume,
                                                      NULL, lks_stream(p))
                     : lks_lightfield_cpu_deconvolve(made->cpu, method, iterations, frames, image, volume);
}

int lf_case_run(lks_problem *p)
{
    return lks_forward(p, compute(p));
}

void lf_case_add_variants(lks_case *c, lf_case which)
{
    /* The best kernel is the polyphase one, unless not even a plane of its table fits. */
    static const char *const names[] = {"reference", "tiled", "polyphase"};
    static choice choices[LF_CASE_DECONVOLVE + 1][COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        lks_variant *v = i ? lks_add_variant(c, names[i], LKS_CUDA, lf_case_run) : lks_reference(c);
        choices[which][i] =
            (choice){which, i > 0, i == 1 ? LKS_LIGHTFIELD_KERNEL_TILED : LKS_LIGHTFIELD_KERNEL_BEST};
        lks_set_setup(v, setup, teardown);
        lks_set_user(v, &choices[which][i]);
        lks_add_flags(v, LKS_ONE_SETUP | (i == 2 ? LKS_PREFERRED : 0));
    }
}
