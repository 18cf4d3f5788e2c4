/* A number that changes when a PSF does. In a case the PSF is an input like any other, so each call must see
 * whether its plan still fits. The library's own callers have no need of this. */
#ifndef ACCEL_LIGHTFIELD_FINGERPRINT_H
#define ACCEL_LIGHTFIELD_FINGERPRINT_H

#include "common/lightfield/arguments.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The fingerprint is the sum of these. The factor is odd, so no change to one value goes unseen. */
LF_INLINE uint64_t lf_fingerprint_term(uint32_t bits, int64_t index)
{
    uint32_t factor = (uint32_t)index * 0x9E3779B9U;
    return (uint64_t)bits * ((factor ^ factor >> 15) | 1);
}

/* Of values on the device. It waits for the stream. */
lks_status lf_cuda_fingerprint(const float *values, int64_t count, void *stream, uint64_t *fingerprint);

#ifdef __cplusplus
}
#endif

#endif
