/* A false alarm costs as much trust as a miss. LOCKSTEP_SEEDS says how many seeds each port meets. */
#include "tests/support/support.h"

#include <stdlib.h>

#define OTHER_MEANS "'*/[!ro]*' softmax/online dft/radix_2"

/* Seeds first, first + step, ...; the first in any case. */
static void pass_on_seeds(const char *targets, int ports, long first, long step)
{
    const char *wanted = getenv("LOCKSTEP_SEEDS"),
               *summary = until_the_end(text_of("\n%d passed, 0 failed, 0 skipped", ports));
    for (long seed = first, seeds = wanted ? strtol(wanted, NULL, 10) : 0; seed == first || seed < seeds;
         seed += step)
        assert_has(shell_exits(0, "lockstep check %s --seed %ld", targets, seed), summary);
}

static void pass_on_every_seed(const char *targets, int ports)
{
    pass_on_seeds(targets, ports, 0, 1);
}

/* The three references share the seeds. */
Test(right_ports, sums_in_any_order_against_a_sequential_reference)
{
    pass_on_seeds("tests/plugins/sums.c 'sequential/right_*'", 6, 0, 3);
}

Test(right_ports, sums_in_any_order_against_a_pairwise_reference)
{
    pass_on_seeds("tests/plugins/sums.c 'pairwise/right_*'", 6, 1, 3);
}

Test(right_ports, sums_in_any_order_against_a_reference_in_double)
{
    pass_on_seeds("tests/plugins/sums.c 'double/right_*'", 6, 2, 3);
}

Test(right_ports, a_float_sum_of_millions_of_terms)
{
    assert_has(shell_exits(0, "lockstep check tests/plugins/sums.c double/right_forwards "
                              "sequential/right_double rows=1 n=4194304"),
               "2 passed");
}

Test(right_ports, a_dropped_term_is_caught_against_each_reference)
{
    assert_has(shell_exits(1, "lockstep check tests/plugins/sums.c '*/drops_a_term'"), "0 passed, 3 failed");
}

Test(right_ports, a_dropped_term_is_caught_where_only_a_large_size_is_named)
{
    shell_exits(1, "lockstep check tests/plugins/sums.c sequential/drops_a_term rows=1 n=4194304");
}

Test(right_ports, by_other_means)
{
    pass_on_every_seed("tests/plugins/right.c " OTHER_MEANS, 11);
}

/* On this seed the reference's mean of two close values is exact all along the first line that noise is
 * measured on. */
Test(right_ports, noise_that_one_measurement_misses)
{
    shell_exits(0, "lockstep check tests/plugins/right.c layer-norm/welford rows=64 n=2 --seed 50");
}

Test(right_ports, a_one_pass_variance_is_reported_as_cancellation)
{
    const char *output = shell_exits(1, "lockstep check tests/plugins/right.c layer-norm/one_pass --seed 1");
    assert_has(output, "cancel");
    assert_has(output, "every larger size passed");
}

Test(right_ports, the_host_examples)
{
    assert_has(shell_exits(0, "lockstep check examples/simd.c"), "5 passed");
    assert_has(shell_exits(0, "lockstep check examples/wrapped.c"), "pass    smooth/blocks");
}

Test(gpu_right_ports, by_other_means)
{
    need_gpu();
    pass_on_every_seed("tests/plugins/right.cu " OTHER_MEANS, 11);
}

Test(gpu_right_ports, on_any_stream)
{
    need_gpu();
    pass_on_every_seed("tests/plugins/streams.cu 'map/[!r]*'", 4);
}

#define EXAMPLE(name, targets, ports)                                                                        \
    Test(gpu_right_ports, name)                                                                              \
    {                                                                                                        \
        need_gpu();                                                                                          \
        pass_on_every_seed("examples/" targets, ports);                                                      \
    }

/* clang-format off */
EXAMPLE(axpy, "axpy.cu", 2)
EXAMPLE(reduction, "reduction.cu", 7)
EXAMPLE(tutorial, "tutorial.cu transpose/mended transpose/tiled warps=4", 2)
EXAMPLE(separate, "separate.cu", 2)
EXAMPLE(stencil, "stencil.cu", 2)
EXAMPLE(my_gemm, "my_gemm.cu gemm/mine", 1)
EXAMPLE(layer_norm, "habits/layer_norm.cu", 2)
EXAMPLE(histogram, "habits/histogram.cu", 2)
EXAMPLE(jacobi, "habits/jacobi.cu", 2)
/* clang-format on */
