#include "accel/runtime/absent.h"

#include <lockstep/resize.h>

lks_status lks_resize_cuda_create(const lks_resize_options *options, lks_resize_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_resize_cuda_run(lks_resize_cuda *plan, const void *src, int64_t src_pitch, void *dst,
                               int64_t dst_pitch, void *stream)
{
    (void)plan, (void)src, (void)src_pitch, (void)dst, (void)dst_pitch, (void)stream;
    return cuda_is_absent();
}

void lks_resize_cuda_destroy(lks_resize_cuda *plan)
{
}
