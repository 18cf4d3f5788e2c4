#include "accel/runtime/absent.h"

#include <lockstep/gemm.h>

lks_status lks_gemm_cuda_create(const lks_gemm_options *options, lks_gemm_cuda **plan)
{
    (void)options;
    if (plan)
        *plan = NULL;
    return cuda_is_absent();
}

lks_status lks_gemm_cuda_run(lks_gemm_cuda *plan, const void *a, int64_t lda, const void *b, int64_t ldb,
                             const void *c, int64_t ldc, void *out, int64_t ldout, void *stream)
{
    (void)plan, (void)a, (void)lda, (void)b, (void)ldb, (void)c, (void)ldc, (void)out, (void)ldout,
        (void)stream;
    return cuda_is_absent();
}

void lks_gemm_cuda_destroy(lks_gemm_cuda *plan)
{
    (void)plan;
}
