#ifndef ACCEL_GEMM_SPLIT_PLAN_CUH
#define ACCEL_GEMM_SPLIT_PLAN_CUH

#include "accel/gemm/split.cuh"
#include "common/gemm/arguments.h"

class SplitPlan
{
  public:
    /* Whether the split is expected to beat cuBLAS on the current device. */
    static bool wins(const lks_gemm_options &o);

    lks_status prepare(const lks_gemm_options &o);
    lks_status run(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream) const;

  private:
    lks_status prepare_skinny(int count);

    split::Product product = {}; /* all but the caller's matrices */
    split::Multiplier multiplier = {};
    int blocks = 0;
    DeviceMemory workspace;
};

#endif
