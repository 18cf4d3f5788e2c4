#include "accel/runtime/occupancy.h"

#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>
#include <math.h>

enum { MAX_GPUS = 64 };

static struct cudaOccDeviceProp limits[MAX_GPUS];

void occupancy_prepare(void)
{
    int count = 0;
    cudaGetDeviceCount(&count);
    struct cudaDeviceProp gpu;
    for (int i = 0; i < count && i < MAX_GPUS && cudaGetDeviceProperties(&gpu, i) == cudaSuccess; i++)
        limits[i] = (struct cudaOccDeviceProp){.computeMajor = gpu.major,
                                               .computeMinor = gpu.minor,
                                               .maxThreadsPerBlock = gpu.maxThreadsPerBlock,
                                               .maxThreadsPerMultiprocessor = gpu.maxThreadsPerMultiProcessor,
                                               .regsPerBlock = gpu.regsPerBlock,
                                               .regsPerMultiprocessor = gpu.regsPerMultiprocessor,
                                               .warpSize = gpu.warpSize,
                                               .sharedMemPerBlock = gpu.sharedMemPerBlock,
                                               .sharedMemPerMultiprocessor = gpu.sharedMemPerMultiprocessor,
                                               .numSms = gpu.multiProcessorCount,
                                               .sharedMemPerBlockOptin = gpu.sharedMemPerBlockOptin,
                                               .reservedSharedMemPerBlock = gpu.reservedSharedMemPerBlock};
}

void occupancy_find(unsigned gpu, launch_shape *launch)
{
    launch->occupancy = NAN;
    launch->limit = "";
    if (gpu >= MAX_GPUS)
        return;
    const struct cudaOccDeviceProp *of = &limits[gpu];
    int threads = launch->block[0] * launch->block[1] * launch->block[2];
    struct cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = threads,
                                           .numRegs = launch->registers,
                                           .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                           .maxDynamicSharedSizeBytes = launch->shared_bytes,
                                           .numBlockBarriers = 1};
    struct cudaOccDeviceState state = {CACHE_PREFER_NONE, SHAREDMEM_CARVEOUT_DEFAULT};
    struct cudaOccResult fit;
    launch->multiprocessors = of->numSms;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&fit, of, &kernel, &state, threads, launch->shared_bytes))
        return;
    int warps = (threads + of->warpSize - 1) / of->warpSize * fit.activeBlocksPerMultiprocessor;
    launch->occupancy = (double)warps * of->warpSize / of->maxThreadsPerMultiprocessor;
    if (launch->occupancy < 1)
        launch->limit = fit.limitingFactors & OCC_LIMIT_REGISTERS       ? "registers"
                        : fit.limitingFactors & OCC_LIMIT_SHARED_MEMORY ? "shared memory"
                                                                        : "block size";
}
