#ifndef ACCEL_GEMM_TILED_CUH
#define ACCEL_GEMM_TILED_CUH

#include "common/gemm/arguments.h"

#include <cuda_runtime.h>

lks_status gemm_tiled(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream);

#endif
