/* Each folder's absent.c stands in for its CUDA code in a build without nvcc, and answers with this. */
#ifndef ACCEL_RUNTIME_ABSENT_H
#define ACCEL_RUNTIME_ABSENT_H

#include "common/status.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static inline lks_status cuda_is_absent(void)
{
    return failure(LKS_ERROR_UNAVAILABLE, "no GPU: this Lockstep was built without nvcc");
}

#endif
