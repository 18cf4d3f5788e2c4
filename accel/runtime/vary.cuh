#ifndef ACCEL_RUNTIME_VARY_CUH
#define ACCEL_RUNTIME_VARY_CUH

#include "common/variation.h"

#include <cuda_runtime.h>

cudaError_t launch_variation(const variation &v, void *to, const void *base, cudaStream_t stream);

#endif
