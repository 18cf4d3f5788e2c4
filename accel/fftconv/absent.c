#include "accel/runtime/absent.h"

#include <lockstep/fftconv.h>

lks_status lks_fftconv_cuda_create(const lks_fftconv_options *options, lks_fftconv_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_fftconv_cuda_keep_h(lks_fftconv_cuda *plan, const void *h, void *stream)
{
    (void)plan, (void)h, (void)stream;
    return cuda_is_absent();
}

lks_status lks_fftconv_cuda_run(lks_fftconv_cuda *plan, const void *x, const void *h, void *y, void *stream)
{
    (void)plan, (void)x, (void)h, (void)y, (void)stream;
    return cuda_is_absent();
}

void lks_fftconv_cuda_destroy(lks_fftconv_cuda *plan)
{
    (void)plan;
}
