#include "accel/runtime/absent.h"

#include <lockstep/tomography.h>

lks_status lks_ct_cuda_create(const lks_ct_options *options, lks_ct_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_ct_cuda_run(lks_ct_cuda *plan, const float *in, const double *theta, float *out, void *stream)
{
    (void)plan, (void)in, (void)theta, (void)out, (void)stream;
    return cuda_is_absent();
}

void lks_ct_cuda_destroy(lks_ct_cuda *plan)
{
}
