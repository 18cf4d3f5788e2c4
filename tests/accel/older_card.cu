/* Makes a recent GPU answer as an older one, for ci/test-older-card. The linker's --wrap sends the CUDA
 * runtime's calls here. With NO_VIRTUAL_MEMORY set, the driver also refuses to manage virtual memory. */
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>

namespace
{

constexpr int capability = __CUDA_ARCH_LIST__ / 10;
/* The most shared memory that a block may ask for, from the CUDA Programming Guide's table of capabilities.
 */
constexpr int shared_kib = capability < 70    ? 48
                           : capability == 70 ? 96
                           : capability == 75 ? 64
                           : capability == 80 ? 163
                                              : 99;

CUresult refuse()
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

cudaError_t without_virtual_memory(cudaError_t error, const char *name, void **function)
{
    if (getenv("NO_VIRTUAL_MEMORY") && strcmp(name, "cuMemCreate") == 0)
        *function = reinterpret_cast<void *>(refuse);
    return error;
}

} // namespace

/* Some of the runtime's names are macros, for names with a version. */
#define TEXT_OF(name) #name
#define WRAP(name, ...)                                                                                      \
    cudaError_t real_##name(__VA_ARGS__) asm("__real_" TEXT_OF(name));                                       \
    cudaError_t wrap_##name(__VA_ARGS__) asm("__wrap_" TEXT_OF(name));                                       \
    cudaError_t wrap_##name(__VA_ARGS__)

WRAP(cudaDeviceGetAttribute, int *value, cudaDeviceAttr attribute, int device)
{
    cudaError_t error = real_cudaDeviceGetAttribute(value, attribute, device);
    if (attribute == cudaDevAttrComputeCapabilityMajor)
        *value = capability / 10;
    if (attribute == cudaDevAttrComputeCapabilityMinor)
        *value = capability % 10;
    if (attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ||
        attribute == cudaDevAttrMaxSharedMemoryPerMultiprocessor)
        *value = shared_kib << 10;
    return error;
}

WRAP(cudaGetDeviceProperties, cudaDeviceProp *gpu, int device)
{
    cudaError_t error = real_cudaGetDeviceProperties(gpu, device);
    gpu->major = capability / 10;
    gpu->minor = capability % 10;
    gpu->sharedMemPerBlockOptin = gpu->sharedMemPerMultiprocessor = shared_kib << 10;
    return error;
}

WRAP(cudaFuncSetAttribute, const void *kernel, cudaFuncAttribute attribute, int value)
{
    cudaFuncAttributes built = {};
    cudaFuncGetAttributes(&built, kernel);
    bool too_much = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
                    value + built.sharedSizeBytes > shared_kib << 10;
    return too_much ? cudaErrorInvalidValue : real_cudaFuncSetAttribute(kernel, attribute, value);
}

#if CUDART_VERSION >= 12050
WRAP(cudaGetDriverEntryPointByVersion, const char *name, void **function, unsigned version,
     unsigned long long flags, cudaDriverEntryPointQueryResult *found)
{
    return without_virtual_memory(
        real_cudaGetDriverEntryPointByVersion(name, function, version, flags, found), name, function);
}
#else
WRAP(cudaGetDriverEntryPoint, const char *name, void **function, unsigned long long flags,
     cudaDriverEntryPointQueryResult *found)
{
    return without_virtual_memory(real_cudaGetDriverEntryPoint(name, function, flags, found), name, function);
}
#endif
