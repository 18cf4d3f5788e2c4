#include "accel/runtime/absent.h"

#include "common/lightfield/rectify.h"

lks_status lks_lightfield_cuda_create(const lks_lightfield_options *options, const float *psf,
                                      const float *psf_adjoint, lks_lightfield_cuda **plan)
{
    (void)options, (void)psf, (void)psf_adjoint;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_lightfield_cuda_project(lks_lightfield_cuda *plan, int64_t frames, const float *volume,
                                       float *image, void *stream)
{
    (void)plan, (void)frames, (void)volume, (void)image, (void)stream;
    return cuda_is_absent();
}

lks_status lks_lightfield_cuda_backproject(lks_lightfield_cuda *plan, int64_t frames, const float *image,
                                           float *volume, void *stream)
{
    (void)plan, (void)frames, (void)image, (void)volume, (void)stream;
    return cuda_is_absent();
}

lks_status lks_lightfield_cuda_deconvolve(lks_lightfield_cuda *plan, lks_lightfield_method method,
                                          int64_t iterations, int64_t frames, const float *image,
                                          float *volume, int64_t *non_finite, void *stream)
{
    (void)plan, (void)method, (void)iterations, (void)frames, (void)image, (void)volume, (void)non_finite,
        (void)stream;
    return cuda_is_absent();
}

const char *lks_lightfield_cuda_summary(const lks_lightfield_cuda *plan)
{
    (void)plan;
    return "";
}

void lks_lightfield_cuda_destroy(lks_lightfield_cuda *plan)
{
    (void)plan;
}

lks_status lks_lightfield_cuda_psf(const lks_lightfield_optics *optics, const double *depths, float *psf,
                                   void *stream)
{
    (void)optics, (void)depths, (void)psf, (void)stream;
    return cuda_is_absent();
}

lks_status lf_cuda_rectify(const lf_rectification *r, const float *raw, float *image, void *stream)
{
    (void)r, (void)raw, (void)image, (void)stream;
    return cuda_is_absent();
}
