/* The light-field tests that the CPU and CUDA plans both have to pass. */
#ifndef TESTS_SUPPORT_LIGHTFIELD_H
#define TESTS_SUPPORT_LIGHTFIELD_H

#include "reference/lightfield/oracle.h"
#include "tests/support/support.h"

typedef enum { LF_PROJECT, LF_BACKPROJECT, LF_ISRA, LF_RL, LF_RL_MASKED } lf_operation;

static inline lks_lightfield_method lf_method_of(lf_operation operation)
{
    return operation < LF_ISRA ? LKS_LIGHTFIELD_ISRA : (lks_lightfield_method)(operation - LF_ISRA);
}

typedef struct {
    lks_lightfield_options options;
    float *psf, *psf_adjoint, *volume, *image;
    int64_t iterations;
} lf_scene;

/* Makes a plan, does the operation into `out`, which is on the host, and keeps the plan's summary. */
typedef lks_status lf_runner(const lf_scene *scene, lf_operation operation, float *out, const char **summary);

/* With a generated PSF, a signed volume and an image with a few negative pixels. */
lf_scene lf_make_scene(int64_t frames, int64_t planes, int64_t height, int64_t width, int64_t n, int64_t side,
                       bool symmetric);
/* Returns the summary. */
const char *lf_assert_right(lf_runner *run, const lf_scene *scene, lf_operation operation);

void lf_test_shapes(lf_runner *run, lks_lightfield_kernel kernel);
/* Lowers the limit until no plan fits. Returns the summaries, a line each. */
const char *lf_test_memory_limits(lf_runner *run, lks_lightfield_kernel kernel);
void lf_test_dark_frames(lf_runner *run, lks_lightfield_kernel kernel);
void lf_test_mask(lf_runner *run, lks_lightfield_kernel kernel);
void lf_test_psf_inspection(lf_runner *run);

#endif
