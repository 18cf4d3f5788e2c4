/* NPP's resize, to be measured against. It is part of the program, not of the CUDA library. */
#ifndef ACCEL_PEERS_NPP_H
#define ACCEL_PEERS_NPP_H

#include <lockstep/resize.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pitches are in bytes. LKS_ERROR_UNAVAILABLE for what NPP can't do, and in a build without its headers. */
lks_status npp_resize(const lks_resize_options *options, const void *src, int64_t src_pitch, void *dst,
                      int64_t dst_pitch, void *stream);

#ifdef __cplusplus
}
#endif

#endif
