/* The corpus of ports, each of which must get the verdict that its name gives. LOCKSTEP_CORPUS_SEEDS says how
 * many seeds each meets. */
#include "common/lists.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static void judge_file(const char *file)
{
    const char *wanted = getenv("LOCKSTEP_CORPUS_SEEDS");
    for (long seed = 1, seeds = wanted ? strtol(wanted, NULL, 10) : 1; seed <= seeds; seed++) {
        const char *output = shell("lockstep check tests/ports/%s --seed %ld", file, seed).output;
        text_list lines = split_text(output, "\n");
        int ports = 0;
        for (int i = 0; i + 1 < lines.count; i++) {
            const char *line = lines.at[i];
            bool fragile = strstr(line, "/fragile-"), right = fragile || strstr(line, "/ok-");
            if (*line == ' ' || !(right || strstr(line, "/bad-")))
                continue;
            ports++;
            cr_expect_eq(!strncmp(line, "pass ", 5), right, "%s\n%s", line, output);
            cr_expect(!fragile || strstr(lines.at[i + 1], "  fragile  "), "%s", output);
        }
        texts_free(&lines);
        cr_assert_gt(ports, 0, "%s", output);
        assert_has(output, " 0 skipped (seed");
    }
}

/* On this seed, only Poisson's matrix shows it: there any move of the inputs moves the error too. */
Test(ports, a_wrong_answer_to_an_ill_conditioned_problem_is_not_fragile)
{
    shell_exits(1, "lockstep check tests/ports/plain/tridiagonal.c tridiagonal/bad-five-steps --seed 4");
}

Test(ports, a_residual_is_not_held_to_data_on_which_the_reference_underflows)
{
    assert_has(shell_exits(0, "lockstep check tests/ports/declared/cg.c cg/ok-jacobi n=9 --seed 6"),
               "set aside");
}

#define PORTS(folder, name)                                                                                  \
    Test(folder##_ports, name)                                                                               \
    {                                                                                                        \
        judge_file(#folder "/" #name ".c");                                                                  \
    }
#define GPU_PORTS(name)                                                                                      \
    Test(gpu_ports, name)                                                                                    \
    {                                                                                                        \
        need_gpu();                                                                                          \
        judge_file("gpu/" #name ".cu");                                                                      \
    }

/* clang-format off */
PORTS(plain, adam) PORTS(plain, argmax) PORTS(plain, argmax_ties)
PORTS(plain, attention) PORTS(plain, batchnorm) PORTS(plain, bf16_accumulator)
PORTS(plain, biased_variance) PORTS(plain, column_stride) PORTS(plain, compact)
PORTS(plain, cross_entropy) PORTS(plain, cubic_constant) PORTS(plain, deposit)
PORTS(plain, dot_mixed) PORTS(plain, fft) PORTS(plain, gelu)
PORTS(plain, gelu_overflow) PORTS(plain, gemv_bf16) PORTS(plain, grid_65535)
PORTS(plain, half_pixel) PORTS(plain, histogram_top_edge) PORTS(plain, kmeans)
PORTS(plain, late_drift) PORTS(plain, lu) PORTS(plain, mandelbrot)
PORTS(plain, max_identity) PORTS(plain, quantise) PORTS(plain, rmsnorm)
PORTS(plain, rope) PORTS(plain, scan) PORTS(plain, scatter_add)
PORTS(plain, softmax_no_max) PORTS(plain, sort_1024) PORTS(plain, sort_pairs)
PORTS(plain, spmv) PORTS(plain, swiglu) PORTS(plain, tridiagonal)
PORTS(declared, aliased_cross) PORTS(declared, argmin_infinity) PORTS(declared, beta_zero)
PORTS(declared, black_scholes) PORTS(declared, cg) PORTS(declared, compact_unordered)
PORTS(declared, eigen) PORTS(declared, empty_inner) PORTS(declared, flush_subnormals)
PORTS(declared, masked_softmax) PORTS(declared, monte_carlo) PORTS(declared, particles)
PORTS(declared, search) PORTS(declared, topk)
GPU_PORTS(rows) GPU_PORTS(elements)
    /* clang-format on */
