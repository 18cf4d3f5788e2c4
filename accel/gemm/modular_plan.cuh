#ifndef ACCEL_GEMM_MODULAR_PLAN_CUH
#define ACCEL_GEMM_MODULAR_PLAN_CUH

#include "accel/gemm/modular.cuh"
#include "common/gemm/arguments.h"

class ModularPlan
{
  public:
    /* Whether the modular product is expected to beat cuBLAS on the current device. */
    static bool wins(const lks_gemm_options &o);

    lks_status prepare(const lks_gemm_options &o);
    lks_status run(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream) const;

  private:
    modular::Product product = {}; /* all but the caller's matrices */
    int blocks = 0;
    DeviceMemory workspace;
};

#endif
