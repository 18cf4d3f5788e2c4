#include "common/gemm/arguments.h"

#include "common/status.h"

#include <inttypes.h>

lks_status gemm_check_options(const lks_gemm_options *o)
{
    if (o->m < 1 || o->n < 1 || o->k < 1)
        return bad_input("m, n and k are %" PRId64 ", %" PRId64 " and %" PRId64 "; each must be at least 1",
                         o->m, o->n, o->k);
    if (o->type != LKS_F32 && o->type != LKS_F64)
        return bad_input("type must be LKS_F32 or LKS_F64");
    if ((unsigned)o->kernel > LKS_GEMM_KERNEL_MODULAR)
        return bad_input("kernel %d is unknown", (int)o->kernel);
    if (o->kernel == LKS_GEMM_KERNEL_MODULAR)
        return o->type == LKS_F64 ? success() : bad_input("the modular kernel takes LKS_F64 only");
    if (o->kernel >= LKS_GEMM_KERNEL_CUBLAS_TF32 && o->type != LKS_F32)
        return bad_input("the TF32 and split kernels take LKS_F32 only");
    return success();
}

static lks_status check_matrix(const lks_gemm_options *o, const char *name, const void *data, int64_t rows,
                               int64_t columns, int64_t *ld)
{
    int64_t element = gemm_element_size(o);
    if (!data || (uintptr_t)data % element)
        return bad_input("%s is NULL or not aligned to its elements", name);
    if (!*ld)
        *ld = columns;
    if (*ld < columns)
        return bad_input("ld%s is %" PRId64 ", less than a row of %" PRId64, name, *ld, columns);
    if (*ld > INT64_MAX / element / rows)
        return bad_input("the size of %s overflows", name);
    return success();
}

lks_status gemm_check_operands(const lks_gemm_options *o, gemm_operands *x)
{
    TRY(check_matrix(o, "a", x->a, o->transa ? o->k : o->m, o->transa ? o->m : o->k, &x->lda));
    TRY(check_matrix(o, "b", x->b, o->transb ? o->n : o->k, o->transb ? o->k : o->n, &x->ldb));
    TRY(check_matrix(o, "out", x->out, o->m, o->n, &x->ldout));
    if (x->out == x->a || x->out == x->b)
        return bad_input("out is the same matrix as a or b");
    if (o->beta == 0)
        return success();
    TRY(check_matrix(o, "c", x->c, o->m, o->n, &x->ldc));
    if (x->c == x->out && x->ldc != x->ldout)
        return bad_input("c is out, but ldc is not ldout");
    return success();
}
