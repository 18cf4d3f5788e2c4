/* The argument checks that the CPU and CUDA products share. */
#ifndef COMMON_GEMM_ARGUMENTS_H
#define COMMON_GEMM_ARGUMENTS_H

#include <lockstep/gemm.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const void *a, *b, *c;
    void *out;
    int64_t lda, ldb, ldc, ldout;
} gemm_operands;

lks_status gemm_check_options(const lks_gemm_options *options);
/* Also replaces a leading dimension of 0 with the dense one. */
lks_status gemm_check_operands(const lks_gemm_options *o, gemm_operands *x);

static inline int64_t gemm_element_size(const lks_gemm_options *options)
{
    return options->type == LKS_F32 ? 4 : 8;
}

#ifdef __cplusplus
}
#endif

#endif
