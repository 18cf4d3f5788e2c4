#include "accel/runtime/absent.h"
#include "accel/peers/npp.h"

lks_status npp_resize(const lks_resize_options *options, const void *src, int64_t src_pitch, void *dst,
                      int64_t dst_pitch, void *stream)
{
    (void)options, (void)src, (void)src_pitch, (void)dst, (void)dst_pitch, (void)stream;
    return failure(LKS_ERROR_UNAVAILABLE, "this Lockstep was built without NPP's headers");
}
