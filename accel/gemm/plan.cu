/* The CUDA product's plan, and its calls to cuBLAS. */
#include "accel/gemm/modular_plan.cuh"
#include "accel/gemm/split_plan.cuh"
#include "accel/gemm/tiled.cuh"
#include "accel/runtime/cublas_status.cuh"
#include "accel/runtime/cuda_status.cuh"
#include "common/options.h"

#include <cublas_v2.h>
#include <new>

struct lks_gemm_cuda {
    lks_gemm_options options = {};
    SplitPlan split;
    ModularPlan modular;
    cublasHandle_t cublas = nullptr;
    DeviceMemory workspace;
};

namespace
{

const size_t workspace_bytes = size_t(32) << 20; /* what cuBLAS asks for on Hopper, and ample before it */

lks_status prepare(lks_gemm_cuda *plan)
{
    lks_gemm_options &o = plan->options;
    CUDA_TRY(cudaFree(nullptr), "opening the GPU");
    if (o.kernel == LKS_GEMM_KERNEL_TILED)
        return success();
    if (o.kernel == LKS_GEMM_KERNEL_SPLIT || o.kernel == LKS_GEMM_KERNEL_SPLIT_PORTABLE)
        return plan->split.prepare(o);
    if (o.kernel == LKS_GEMM_KERNEL_MODULAR)
        return plan->modular.prepare(o);
    /* cuBLAS also serves when there is no room for their copies of the operands. */
    if (o.kernel == LKS_GEMM_KERNEL_BEST && ((SplitPlan::wins(o) && !plan->split.prepare(o).code) ||
                                             (ModularPlan::wins(o) && !plan->modular.prepare(o).code)))
        return success();
    TRY(plan->workspace.allocate(workspace_bytes));
    TRY(cublas_status(cublasCreate(&plan->cublas)));
    bool tf32 = o.kernel == LKS_GEMM_KERNEL_CUBLAS_TF32;
    return cublas_status(
        cublasSetMathMode(plan->cublas, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
}

/* cuBLAS is column-major, so it is given the transposed problem: out' = op(b)' op(a)'. */
template <class T, class Gemm>
lks_status call_cublas(Gemm gemm, const lks_gemm_cuda *plan, const gemm_operands &x)
{
    const lks_gemm_options &o = plan->options;
    T alpha = T(o.alpha), beta = T(o.beta);
    return cublas_status(gemm(plan->cublas, o.transb ? CUBLAS_OP_T : CUBLAS_OP_N,
                              o.transa ? CUBLAS_OP_T : CUBLAS_OP_N, o.n, o.m, o.k, &alpha,
                              static_cast<const T *>(x.b), x.ldb, static_cast<const T *>(x.a), x.lda, &beta,
                              static_cast<T *>(x.out), x.ldout));
}

lks_status gemm_cublas(const lks_gemm_cuda *plan, const gemm_operands &x, cudaStream_t stream)
{
    const lks_gemm_options &o = plan->options;
    size_t element = gemm_element_size(&o);
    if (o.beta != 0 && x.c != x.out)
        CUDA_TRY(cudaMemcpy2DAsync(x.out, x.ldout * element, x.c, x.ldc * element, o.n * element, o.m,
                                   cudaMemcpyDeviceToDevice, stream),
                 "copying c");
    TRY(cublas_status(cublasSetStream(plan->cublas, stream))); /* this forgets the workspace */
    TRY(cublas_status(cublasSetWorkspace(plan->cublas, plan->workspace.as<void>(), workspace_bytes)));
    return o.type == LKS_F32 ? call_cublas<float>(cublasSgemm_64, plan, x)
                             : call_cublas<double>(cublasDgemm_64, plan, x);
}

} // namespace

lks_status lks_gemm_cuda_create(const lks_gemm_options *options, lks_gemm_cuda **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = nullptr;
    TAKE_OPTIONS(lks_gemm_options, options);
    TRY(gemm_check_options(options));
    auto *plan = new (std::nothrow) lks_gemm_cuda;
    if (!plan)
        return out_of_memory("the gemm plan");
    plan->options = *options;
    lks_status status = prepare(plan);
    if (status.code)
        lks_gemm_cuda_destroy(plan);
    else
        *result = plan;
    return status;
}

lks_status lks_gemm_cuda_run(lks_gemm_cuda *plan, const void *a, int64_t lda, const void *b, int64_t ldb,
                             const void *c, int64_t ldc, void *out, int64_t ldout, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    gemm_operands x = {a, b, c, out, lda, ldb, ldc, ldout};
    TRY(gemm_check_operands(&plan->options, &x));
    auto *queue = static_cast<cudaStream_t>(stream);
    if (plan->options.kernel == LKS_GEMM_KERNEL_TILED)
        return gemm_tiled(plan->options, x, queue);
    if (plan->cublas)
        return gemm_cublas(plan, x, queue);
    return plan->options.type == LKS_F32 ? plan->split.run(plan->options, x, queue)
                                         : plan->modular.run(plan->options, x, queue);
}

void lks_gemm_cuda_destroy(lks_gemm_cuda *plan)
{
    if (plan && plan->cublas)
        cublasDestroy(plan->cublas);
    delete plan;
}
