#include "accel/runtime/absent.h"

#include "common/radio/frequencies.h"

lks_status lks_correlate_cuda_create(const lks_correlate_options *options, lks_correlate_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_correlate_cuda_run(lks_correlate_cuda *plan, const uint8_t *voltages, int32_t *visibilities,
                                  void *stream)
{
    (void)plan, (void)voltages, (void)visibilities, (void)stream;
    return cuda_is_absent();
}

void lks_correlate_cuda_destroy(lks_correlate_cuda *plan)
{
    (void)plan;
}

lks_status lks_sky_image_cuda_create(const lks_sky_image_options *options, lks_sky_image_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

void sky_cuda_use_frequencies(lks_sky_image_cuda *plan, const double *frequencies)
{
    (void)plan, (void)frequencies;
}

lks_status lks_sky_image_cuda_run(lks_sky_image_cuda *plan, const uint8_t *voltages, const double *positions,
                                  const float *gains, const float *taps, float *image, void *stream)
{
    (void)plan, (void)voltages, (void)positions, (void)gains, (void)taps, (void)image, (void)stream;
    return cuda_is_absent();
}

void lks_sky_image_cuda_destroy(lks_sky_image_cuda *plan)
{
    (void)plan;
}
