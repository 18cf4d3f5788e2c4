/* CUDA errors as an lks_status, and ownership of device memory. */
#ifndef ACCEL_RUNTIME_CUDA_STATUS_CUH
#define ACCEL_RUNTIME_CUDA_STATUS_CUH

#include "common/status.h"

#include <cuda_runtime.h>

/* The card or its driver can't run the code at all, which says nothing of whether the code is right. */
constexpr cudaError_t limits_of_machine[] = {
    cudaErrorNoKernelImageForDevice, cudaErrorUnsupportedPtxVersion,      cudaErrorJitCompilerNotFound,
    cudaErrorJitCompilationDisabled, cudaErrorCallRequiresNewerDriver,    cudaErrorInsufficientDriver,
    cudaErrorSystemDriverMismatch,   cudaErrorCompatNotSupportedOnDevice, cudaErrorDevicesUnavailable};

static inline lks_status cuda_status(cudaError_t error, const char *doing)
{
    if (error == cudaSuccess)
        return success();
    cudaGetLastError(); /* reported here, so not to be blamed on the next launch */
    if (error == cudaErrorMemoryAllocation)
        return failure(LKS_ERROR_MEMORY, "out of GPU memory while %s", doing);
    if (error == cudaErrorNoDevice)
        return failure(LKS_ERROR_UNAVAILABLE, "no CUDA GPU was found");
    if (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary)
        return failure(LKS_ERROR_UNAVAILABLE, "no GPU: there is no NVIDIA driver for CUDA %d",
                       CUDART_VERSION / 1000);
    lks_code code = LKS_ERROR_FAILED;
    for (cudaError_t limit : limits_of_machine)
        code = error == limit ? LKS_ERROR_UNAVAILABLE : code;
    return failure(code, "CUDA error while %s: %s", doing, cudaGetErrorString(error));
}

#define CUDA_TRY(call, doing) TRY(cuda_status(call, doing))

class DeviceMemory
{
  public:
    DeviceMemory() = default;
    DeviceMemory(const DeviceMemory &) = delete;
    DeviceMemory &operator=(const DeviceMemory &) = delete;
    ~DeviceMemory()
    {
        if (memory)
            cudaFree(memory);
    }

    lks_status allocate(size_t bytes)
    {
        return cuda_status(cudaMalloc(&memory, bytes), "making a plan");
    }

    /* A copy from pageable memory may return before it lands, and a plan may run on any stream: so wait. */
    lks_status upload(const void *host, size_t bytes)
    {
        TRY(allocate(bytes));
        CUDA_TRY(cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
                 "making a plan");
        return cuda_status(cudaStreamSynchronize(cudaStreamPerThread), "making a plan");
    }

    template <class T>
    T *as() const
    {
        return static_cast<T *>(memory);
    }

  private:
    void *memory = nullptr;
};

#endif
