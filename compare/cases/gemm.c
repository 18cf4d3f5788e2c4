#include "compare/cases/cases.h"

#include "reference/gemm/oracle.h"

#include <lockstep/gemm.h>

static lks_gemm_options options_of(const lks_problem *p)
{
    return (lks_gemm_options){.size = sizeof(lks_gemm_options),
                              .m = lks_int(p, "m"),
                              .n = lks_int(p, "n"),
                              .k = lks_int(p, "k"),
                              .alpha = lks_real(p, "alpha"),
                              .beta = lks_real(p, "beta"),
                              .type = lks_type_of(p, "type"),
                              .transa = (int32_t)lks_int(p, "transa"),
                              .transb = (int32_t)lks_int(p, "transb")};
}

static void describe(lks_problem *p)
{
    lks_gemm_options o = options_of(p);
    lks_allow_pitch(lks_input(p, "a", o.type, o.transa ? LKS_SHAPE(o.k, o.m) : LKS_SHAPE(o.m, o.k)), 0);
    lks_allow_pitch(lks_input(p, "b", o.type, o.transb ? LKS_SHAPE(o.n, o.k) : LKS_SHAPE(o.k, o.n)), 0);
    lks_buffer *c = lks_input(p, "c", o.type, LKS_SHAPE(o.m, o.n));
    lks_allow_pitch(c, 0);
    if (o.beta == 0)
        lks_set_unread(c);
    lks_allow_pitch(lks_output(p, "out", o.type, LKS_SHAPE(o.m, o.n)), 0);
    lks_set_work(p, 2.0 * (double)o.m * (double)o.n * (double)o.k, 0);
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lks_gemm_options o = options_of(p);
    const void *a = lks_data(p, "a"), *b = lks_data(p, "b"), *c = lks_data(p, "c");
#pragma omp parallel for if (count * o.k > 65536)
    for (int64_t i = 0; i < count; i++)
        value[i] = gemm_oracle(&o, a, b, c, index[i] / o.n, index[i] % o.n);
    return 0;
}

static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    lks_gemm_options o = options_of(p);
    bool random = !lks_given(p, "a") && !lks_given(p, "b");
    return lks_forward(p, gemm_error_bound(&o, lks_data(p, "a"), lks_data(p, "b"), lks_data(p, "c"),
                                           lks_declared_roundoff(p), random, bound));
}

#define OPERAND(p, name) lks_data(p, name), lks_pitch(p, name)
#define OPERANDS(p) OPERAND(p, "a"), OPERAND(p, "b"), OPERAND(p, "c"), OPERAND(p, "out")

static int cpu_setup(lks_problem *p)
{
    lks_gemm_options o = options_of(p);
    lks_gemm_cpu *plan = NULL;
    int status = lks_forward(p, lks_gemm_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    return lks_forward(p, lks_gemm_cpu_run(lks_state(p), OPERANDS(p)));
}

static int cpu_teardown(lks_problem *p)
{
    lks_gemm_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_gemm_options o = options_of(p);
    lks_gemm_cuda *plan = NULL;
    o.kernel = *(const lks_gemm_kernel *)lks_user(p);
    int status = lks_forward(p, lks_gemm_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    return lks_forward(p, lks_gemm_cuda_run(lks_state(p), OPERANDS(p), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_gemm_cuda_destroy(lks_state(p));
    return 0;
}

static lks_variant *add_cuda_variant(lks_case *c, const char *name, lks_gemm_kernel *kernel, unsigned flags)
{
    lks_variant *v = lks_add_variant(c, name, LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_set_user(v, kernel);
    lks_add_flags(v, flags);
    return v;
}

BUILT_IN(registry)
{
    lks_case *c = lks_add_case(registry, "gemm", describe, cpu_run);
    static const char *const sizes[] = {"m", "n", "k"};
    for (int i = 0; i < 3; i++) {
        lks_add_size(c, sizes[i], 1, 4096);
        lks_set_default(c, sizes[i], 512);
    }
    lks_add_choice(c, "type", "f32,f64");
    lks_add_choice(c, "transa", "no,yes");
    lks_add_choice(c, "transb", "no,yes");
    lks_add_real(c, "alpha", "1,-0.7");
    lks_add_real(c, "beta", "0,1,0.3");
    lks_promise_alignment(c, 1);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);
    lks_add_check(c, "m=n=3 k=65536 type=f32,f64");
    lks_add_check(c, "m=256 n=100 k=784 type=f64");
    lks_add_sweep(c, "m=n=k=32..1024 type=f32,f64");
    lks_add_sweep(c, "m=256 n=100 k=784 type=f64");

    static lks_gemm_kernel cublas = LKS_GEMM_KERNEL_CUBLAS, tiled = LKS_GEMM_KERNEL_TILED,
                           tf32 = LKS_GEMM_KERNEL_CUBLAS_TF32, split = LKS_GEMM_KERNEL_SPLIT,
                           portable = LKS_GEMM_KERNEL_SPLIT_PORTABLE, modular = LKS_GEMM_KERNEL_MODULAR,
                           best = LKS_GEMM_KERNEL_BEST;
    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);
    add_cuda_variant(c, "tiled", &tiled, 0);
    lks_accept(add_cuda_variant(c, "split", &split, 0), "type", "f32");
    lks_accept(add_cuda_variant(c, "split-portable", &portable, 0), "type", "f32");
    lks_accept(add_cuda_variant(c, "modular", &modular, 0), "type", "f64");
    add_cuda_variant(c, "default", &best, LKS_PREFERRED);
    add_cuda_variant(c, "cublas", &cublas, LKS_PEER);
    lks_variant *v = add_cuda_variant(c, "cublas-tf32", &tf32, LKS_PEER);
    lks_accept(v, "type", "f32");
    lks_set_precision(v, LKS_PRECISION_TF32);
}
