#ifndef ACCEL_PEERS_NPP_CONTEXT_CUH
#define ACCEL_PEERS_NPP_CONTEXT_CUH

#include "accel/runtime/cuda_status.cuh"

#include <nppdefs.h>

/* Looked up once, since NPP's users would not pay for it at each call either. */
inline lks_status npp_context(cudaStream_t stream, NppStreamContext *result)
{
    static NppStreamContext context;
    if (!context.nMultiProcessorCount) {
        cudaDeviceProp gpu;
        CUDA_TRY(cudaGetDevice(&context.nCudaDeviceId), "preparing NPP");
        CUDA_TRY(cudaGetDeviceProperties(&gpu, context.nCudaDeviceId), "preparing NPP");
        context.nMultiProcessorCount = gpu.multiProcessorCount;
        context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
        context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
        context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
        context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
        context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
    }
    *result = context;
    result->hStream = stream;
    return success();
}

#endif
