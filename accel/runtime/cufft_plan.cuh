/* Ownership of a cuFFT plan, with errors as an lks_status. */
#ifndef ACCEL_RUNTIME_CUFFT_PLAN_CUH
#define ACCEL_RUNTIME_CUFFT_PLAN_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/fft/shape.h"
#include "common/fft/sizes.h"

#include <cufftXt.h>

static inline lks_status cufft_status(cufftResult result, const char *doing)
{
    if (result == CUFFT_SUCCESS)
        return success();
    if (result == CUFFT_ALLOC_FAILED)
        return cuda_status(cudaErrorMemoryAllocation, doing);
    CUDA_TRY(cudaFree(nullptr), doing); /* cuFFT calls a missing GPU an internal error */
    return failure(LKS_ERROR_FAILED, "cuFFT error %d while %s", static_cast<int>(result), doing);
}

class CufftPlan
{
  public:
    CufftPlan() = default;
    CufftPlan(const CufftPlan &) = delete;
    CufftPlan &operator=(const CufftPlan &) = delete;
    ~CufftPlan()
    {
        if (made)
            cufftDestroy(handle);
    }

    /* Once only. Without `own_work_area`, the caller lends work_bytes() through set_work_area. */
    lks_status create(const fft_shape &shape, bool own_work_area = true)
    {
        const char *doing = "planning an FFT";
        TRY(cufft_status(cufftCreate(&handle), doing));
        made = true;
        direction =
            shape.kind == FFT_FORWARD || shape.kind == FFT_REAL_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE;
        TRY(cufft_status(cufftSetAutoAllocation(handle, own_work_area), doing));
        fft_side in = fft_side_of(&shape, false), out = fft_side_of(&shape, true);
        long long n[3], in_extent[3], out_extent[3];
        for (int axis = 0; axis < shape.rank; axis++) {
            n[axis] = shape.n[axis];
            in_extent[axis] = in.extent[axis];
            out_extent[axis] = out.extent[axis];
        }
        cudaDataType real = shape.type == LKS_F32 ? CUDA_R_32F : CUDA_R_64F;
        cudaDataType complex = shape.type == LKS_F32 ? CUDA_C_32F : CUDA_C_64F;
        return cufft_status(cufftXtMakePlanMany(handle, shape.rank, n, in_extent, in.stride, in.distance,
                                                shape.kind == FFT_REAL_FORWARD ? real : complex, out_extent,
                                                out.stride, out.distance,
                                                shape.kind == FFT_REAL_INVERSE ? real : complex,
                                                GREATER(shape.batch, 1), &work, complex),
                            doing);
    }

    size_t work_bytes() const
    {
        return work;
    }

    lks_status set_work_area(void *memory) const
    {
        return cufft_status(cufftSetWorkArea(handle, memory), "planning an FFT");
    }

    /* Both arrays, real ones too, are aligned to a complex element. */
    lks_status run(void *in, void *out, cudaStream_t stream) const
    {
        TRY(cufft_status(cufftSetStream(handle, stream), "starting an FFT"));
        return cufft_status(cufftXtExec(handle, in, out, direction), "starting an FFT");
    }

  private:
    cufftHandle handle = 0;
    bool made = false;
    int direction = CUFFT_FORWARD;
    size_t work = 0;
};

#endif
