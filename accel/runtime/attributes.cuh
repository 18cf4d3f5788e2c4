/* Facts about the current device, for plans that choose by them. */
#ifndef ACCEL_RUNTIME_ATTRIBUTES_CUH
#define ACCEL_RUNTIME_ATTRIBUTES_CUH

#include <cuda_runtime.h>

/* 0 if it can't be read; the plan's other calls then report why. */
inline int device_attribute(cudaDeviceAttr attribute)
{
    int device = 0, value = 0;
    if (cudaGetDevice(&device) == cudaSuccess)
        cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

inline bool on_hopper()
{
    return device_attribute(cudaDevAttrComputeCapabilityMajor) == 9;
}

#endif
