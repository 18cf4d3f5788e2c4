/* The light-field cases' calls. A plan is made from the PSF, which set-up can't see and which a check changes
 * from call to call. So each call takes the PSF's fingerprint, and plans anew if that has changed. */
#include "compare/cases/lightfield.h"

#include "accel/lightfield/fingerprint.h"
#include "common/system.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_case which;
    bool on_gpu;
    lks_lightfield_kernel kernel;
} choice;

typedef struct {
    lks_lightfield_cpu *cpu;
    lks_lightfield_cuda *cuda;
    uint64_t fingerprints[2];
} plans;

static int setup(lks_problem *p)
{
    lks_set_state(p, calloc(1, sizeof(plans)));
    return lks_state(p) ? 0 : lks_forward(p, out_of_memory("a plan"));
}

static void forget(plans *made)
{
    lks_lightfield_cpu_destroy(made->cpu);
    lks_lightfield_cuda_destroy(made->cuda);
    *made = (plans){0};
}

static int teardown(lks_problem *p)
{
    forget(lks_state(p));
    free(lks_state(p));
    return 0;
}

static uint64_t host_fingerprint(const float *values, int64_t count)
{
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > 1 << 18)
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        sum += lf_fingerprint_term(bits, i);
    }
    return sum;
}

static lks_status refresh(lks_problem *p, const choice *c, plans *made)
{
    lks_lightfield_options o = lf_case_options(p, c->which);
    const float *psfs[] = {lks_data(p, "psf"), lf_case_psf_adjoint(p, c->which)};
    int64_t taps = o.planes * lf_plane_taps(o.lenslet, o.side);
    uint64_t fingerprints[2] = {0};
    for (int i = 0; i < 2 && psfs[i]; i++)
        if (c->on_gpu)
            TRY(lf_cuda_fingerprint(psfs[i], taps, lks_stream(p), &fingerprints[i]));
        else
            fingerprints[i] = host_fingerprint(psfs[i], taps);
    if ((made->cpu || made->cuda) && memcmp(fingerprints, made->fingerprints, sizeof fingerprints) == 0)
        return success();
    forget(made);
    memcpy(made->fingerprints, fingerprints, sizeof fingerprints);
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

static lks_status compute(lks_problem *p)
{
    const choice *c = lks_user(p);
    plans *made = lks_state(p);
    TRY(refresh(p, c, made));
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
