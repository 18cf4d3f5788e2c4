/* cuBLAS errors as an lks_status. */
#ifndef ACCEL_RUNTIME_CUBLAS_STATUS_CUH
#define ACCEL_RUNTIME_CUBLAS_STATUS_CUH

#include "common/status.h"

#include <cublas_v2.h>

static inline lks_status cublas_status(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return success();
    return failure(status == CUBLAS_STATUS_ALLOC_FAILED    ? LKS_ERROR_MEMORY
                   : status == CUBLAS_STATUS_NOT_SUPPORTED ? LKS_ERROR_UNAVAILABLE
                                                           : LKS_ERROR_FAILED,
                   "cuBLAS: %s", cublasGetStatusString(status));
}

#endif
