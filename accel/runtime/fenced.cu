#include "accel/runtime/fenced.cuh"

#include "accel/runtime/cuda_status.cuh"

#include <cuda.h>

namespace
{

/* Fetched at run time: linking libcuda would stop the program from starting with no driver. */
struct {
    decltype(&cuMemGetAllocationGranularity) granularity;
    decltype(&cuMemAddressReserve) reserve;
    decltype(&cuMemAddressFree) unreserve;
    decltype(&cuMemCreate) create;
    decltype(&cuMemRelease) release;
    decltype(&cuMemMap) map;
    decltype(&cuMemUnmap) unmap;
    decltype(&cuMemSetAccess) set_access;
} driver;

CUmemAllocationProp properties;
size_t granule; /* 0 where the device has no virtual memory management, and so no fences */
const size_t granules_a_fence = 32;

template <class Function>
bool fetch(const char *name, Function *function)
{
    void **address = reinterpret_cast<void **>(function);
#if CUDART_VERSION >= 12050
    cudaError_t error = cudaGetDriverEntryPointByVersion(name, address, 12000, cudaEnableDefault);
#else
    cudaError_t error = cudaGetDriverEntryPoint(name, address, cudaEnableDefault);
#endif
    return error == cudaSuccess && *address;
}

CUresult back_with_memory(CUdeviceptr address, size_t bytes)
{
    CUmemGenericAllocationHandle handle;
    CUresult result = driver.create(&handle, bytes, &properties, 0);
    if (result != CUDA_SUCCESS)
        return result;
    result = driver.map(address, bytes, 0, handle, 0);
    driver.release(handle); /* the mapping keeps the memory alive */
    if (result != CUDA_SUCCESS)
        return result;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    result = driver.set_access(address, bytes, &access, 1);
    if (result != CUDA_SUCCESS)
        driver.unmap(address, bytes);
    return result;
}

/* Some drivers, in virtual machines above all, have every function and refuse only when one is used. */
bool can_fence()
{
    device_region region;
    lks_code code = fenced_map(1, &region).code;
    if (code == LKS_OK)
        fenced_unmap(region);
    return code != LKS_ERROR_FAILED;
}

} // namespace

lks_status fenced_open(void)
{
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUDA_TRY(cudaGetDevice(&properties.location.id), "opening the GPU");
    bool fetched = fetch("cuMemGetAllocationGranularity", &driver.granularity) &&
                   fetch("cuMemAddressReserve", &driver.reserve) &&
                   fetch("cuMemAddressFree", &driver.unreserve) && fetch("cuMemCreate", &driver.create) &&
                   fetch("cuMemRelease", &driver.release) && fetch("cuMemMap", &driver.map) &&
                   fetch("cuMemUnmap", &driver.unmap) && fetch("cuMemSetAccess", &driver.set_access);
    if (!fetched ||
        driver.granularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS ||
        !can_fence()) {
        cudaGetLastError();
        granule = 0;
        fputs("warning: this GPU can't map memory between fences, so reads out of bounds may go unseen\n",
              stderr);
    }
    return success();
}

lks_status fenced_map(size_t bytes, device_region *region)
{
    if (!granule) {
        region->bytes = bytes;
        return cuda_status(cudaMalloc(&region->base, bytes), "placing a buffer");
    }
    size_t fence = granules_a_fence * granule, mapped = (bytes + granule - 1) / granule * granule;
    CUdeviceptr start;
    CUresult result = driver.reserve(&start, mapped + 2 * fence, 0, 0, 0);
    if (result == CUDA_SUCCESS) {
        result = back_with_memory(start + fence, mapped);
        if (result != CUDA_SUCCESS)
            driver.unreserve(start, mapped + 2 * fence);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return failure(LKS_ERROR_MEMORY, "out of GPU memory for a buffer of %zu bytes", bytes);
    if (result != CUDA_SUCCESS)
        return failure(LKS_ERROR_FAILED, "CUDA driver error %d while placing a buffer",
                       static_cast<int>(result));
    *region = {reinterpret_cast<char *>(start + fence), mapped}; // NOLINT(performance-no-int-to-ptr)
    return success();
}

void fenced_unmap(device_region region)
{
    if (!granule) {
        cudaFree(region.base);
        return;
    }
    size_t fence = granules_a_fence * granule;
    CUdeviceptr address = reinterpret_cast<CUdeviceptr>(region.base);
    driver.unmap(address, region.bytes);
    driver.unreserve(address - fence, region.bytes + 2 * fence);
}
