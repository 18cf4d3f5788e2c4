/* New values for an input, made where it lies. Memory bounds it, so it costs about what a copy does. */
#include "accel/runtime/each.cuh"
#include "accel/runtime/vary.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

namespace
{

/* A half is converted through float, which every toolkit can do. */
template <class T, class Through>
__global__ void lockstep_vary(int64_t count, variation v, T *to, const T *base)
{
    EACH_INDEX (i, count) {
        double value = varied_value(v.kind, &v, i, base ? double(Through(base[i])) : 0);
        to[i] = T(Through(std::is_integral<T>::value ? rint(value) : value));
    }
}

template <class T, class Through = T>
cudaError_t launch(const variation &v, void *to, const void *base, cudaStream_t stream)
{
    lks_status status = launch_each(lockstep_vary<T, Through>, v.scalars, stream, v, static_cast<T *>(to),
                                    static_cast<const T *>(base));
    return status.code ? cudaErrorLaunchFailure : cudaSuccess;
}

} // namespace

cudaError_t launch_variation(const variation &v, void *to, const void *base, cudaStream_t stream)
{
    switch (v.type) {
    case LKS_U8:
        return launch<uint8_t>(v, to, base, stream);
    case LKS_I8:
        return launch<int8_t>(v, to, base, stream);
    case LKS_U16:
        return launch<uint16_t>(v, to, base, stream);
    case LKS_I16:
        return launch<int16_t>(v, to, base, stream);
    case LKS_U32:
        return launch<uint32_t>(v, to, base, stream);
    case LKS_I32:
        return launch<int32_t>(v, to, base, stream);
    case LKS_U64:
        return launch<uint64_t>(v, to, base, stream);
    case LKS_I64:
        return launch<int64_t>(v, to, base, stream);
    case LKS_F16:
        return launch<__half, float>(v, to, base, stream);
    case LKS_BF16:
        return launch<__nv_bfloat16, float>(v, to, base, stream);
    case LKS_F32:
    case LKS_C64:
        return launch<float>(v, to, base, stream);
    case LKS_F64:
    case LKS_C128:
        return launch<double>(v, to, base, stream);
    default:
        return cudaErrorInvalidValue;
    }
}
