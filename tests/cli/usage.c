/* Bad words get one line that names the cause, and the fixed exit status. */
#include "tests/support/support.h"

#include <string.h>

Test(usage, mistakes_are_named_in_one_line)
{
    static const struct {
        const char *words, *message;
    } mistakes[] = {{"chekc", "no command 'chekc'"},
                    {"check gem", "nothing is called 'gem'"},
                    {"check gemm/fast", "variants are reference,"},
                    {"check gemm q=1", "no parameter or buffer 'q'"},
                    {"check gemm m=0", "a size must be at least 1"},
                    {"check gemm m=-4", "a size must be at least 1"},
                    {"check gemm m=1.5", "not a whole number"},
                    {"check gemm m=abc", "'abc' is not a number"},
                    {"check gemm m=", "is not NAME=VALUE"},
                    {"check gemm m=99999999999999999999", "too large"},
                    {"check gemm m=n=4000000000000", "overflows"},
                    {"check gemm m=4 m=5", "given twice"},
                    {"check gemm m=z=4", "no parameter 'z'"},
                    {"check gemm type=f16", "not one of f32, f64"},
                    {"check gemm alpha=nan", "not a number"},
                    {"sweep gemm m=64..8", "runs backwards"},
                    {"sweep gemm m=1..8:0", "step must be above 0"},
                    {"sweep gemm m=1..999:1 n=1..999:1", "more than 100000 problems"},
                    {"check resize channels=5", "from 1 to 4"},
                    {"check gemm out=x.npy", "only lockstep run writes"},
                    {"check gemm --seed -1", "--seed"},
                    {"check gemm --seed 1.5", "whole number"},
                    {"check gemm --timeout 0", "--timeout"},
                    {"check gemm --fast", "no option --fast"},
                    {"check gemm -o", "needs a value"},
                    {"check gemm m=4 -o /no/such/folder/r.jsonl", "can't write"},
                    {"check missing.cu", "can't read missing.cu"},
                    {"check gemm --shard 2/2 -o r", "I from 0 to N-1"},
                    {"check gemm --resume", "needs -o"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome result = shell("cd $SCRATCH; lockstep %s", mistakes[i].words);
        cr_assert_eq(result.status, 2, "%s: %s", mistakes[i].words, result.output);
        assert_has(result.output, mistakes[i].message);
        cr_assert_str_eq(strchr(result.output, '\n'), "\n", "%s", result.output);
    }
}

Test(usage, more_memory_than_there_is_exits_3)
{
    assert_has(shell_exits(3, "lockstep check gemm/reference m=n=k=3000000"),
               "lockstep: gemm/reference: out of memory");
}

Test(usage, a_missing_gpu_is_a_visible_skip_unless_it_is_required)
{
    const char *output = shell_exits(0, "CUDA_VISIBLE_DEVICES= lockstep check gemm m=n=k=8");
    assert_has(output, "skip    gemm/cublas ");
    assert_has(output, "1 passed, 0 failed");
    assert_has(shell_exits(3, "CUDA_VISIBLE_DEVICES= lockstep check gemm m=n=k=8 --require-gpu"), "GPU");
    assert_has(shell_exits(3, "CUDA_VISIBLE_DEVICES= lockstep check gemm/cublas"),
               "nothing could be checked");
}

Test(usage, list_shows_defaults_buffers_variants_and_devices)
{
    const char *output = shell_exits(0, "lockstep list 'resi*'");
    static const char *const expected[] = {"method=bilinear", "output    dst", "variant   tuned", "devices"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_has(output, expected[i]);
    assert_lacks(output, "gemm");
}

Test(usage, help_goes_with_success_only_when_it_is_asked_for)
{
    assert_has(shell_exits(0, "lockstep --help"), "lockstep sweep");
    assert_has(shell_exits(0, "lockstep check --help"), "--junit FILE");
    shell_exits(2, "lockstep");
}

Test(usage, the_program_loads_neither_openmp_nor_cuda)
{
    const char *libraries = shell_exits(0, "ldd $BUILD/lockstep");
    assert_lacks(libraries, "gomp");
    assert_lacks(libraries, "libcu");
}
