/* The matrix product on OpenBLAS. */
#include "common/gemm/arguments.h"
#include "common/options.h"
#include "common/status.h"

#include <cblas.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct lks_gemm_cpu {
    lks_gemm_options options;
};

lks_status lks_gemm_cpu_create(const lks_gemm_options *options, lks_gemm_cpu **plan)
{
    if (!plan)
        return bad_input("plan is NULL");
    *plan = NULL;
    TAKE_OPTIONS(lks_gemm_options, options);
    TRY(gemm_check_options(options));
    if (options->m > INT_MAX || options->n > INT_MAX || options->k > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "OpenBLAS takes m, n and k below 2^31");
    if (!(*plan = malloc(sizeof **plan)))
        return out_of_memory("the gemm plan");
    (*plan)->options = *options;
    return success();
}

static void copy_c_to_out(const lks_gemm_options *o, const gemm_operands *x)
{
    int64_t element = gemm_element_size(o);
#pragma omp parallel for if (o->m * o->n > 65536)
    for (int64_t i = 0; i < o->m; i++)
        memcpy((char *)x->out + i * x->ldout * element, (const char *)x->c + i * x->ldc * element,
               o->n * element);
}

lks_status lks_gemm_cpu_run(lks_gemm_cpu *plan, const void *a, int64_t lda, const void *b, int64_t ldb,
                            const void *c, int64_t ldc, void *out, int64_t ldout)
{
    if (!plan)
        return bad_input("plan is NULL");
    const lks_gemm_options *o = &plan->options;
    gemm_operands x = {a, b, c, out, lda, ldb, ldc, ldout};
    TRY(gemm_check_operands(o, &x));
    if (x.lda > INT_MAX || x.ldb > INT_MAX || x.ldout > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "OpenBLAS takes leading dimensions below 2^31");
    if (o->beta != 0 && c != out)
        copy_c_to_out(o, &x);
    enum CBLAS_TRANSPOSE ta = o->transa ? CblasTrans : CblasNoTrans,
                         tb = o->transb ? CblasTrans : CblasNoTrans;
    if (o->type == LKS_F32)
        cblas_sgemm(CblasRowMajor, ta, tb, (int)o->m, (int)o->n, (int)o->k, (float)o->alpha, a, (int)x.lda, b,
                    (int)x.ldb, (float)o->beta, out, (int)x.ldout);
    else
        cblas_dgemm(CblasRowMajor, ta, tb, (int)o->m, (int)o->n, (int)o->k, o->alpha, a, (int)x.lda, b,
                    (int)x.ldb, o->beta, out, (int)x.ldout);
    return success();
}

void lks_gemm_cpu_destroy(lks_gemm_cpu *plan)
{
    free(plan);
}
