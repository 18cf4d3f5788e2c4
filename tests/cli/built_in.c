/* Every built-in variant against its oracle, on the problems of a plain check. */
#include "tests/support/support.h"

/* Under the sanitizers, a share of every case's problems reaches the same code in a fraction of the time. */
#ifdef __SANITIZE_ADDRESS__
#define SHARE " --shard 1/12 -o $SCRATCH/share.jsonl"
#else
#define SHARE ""
#endif

Test(built_in, references_agree_with_their_oracles)
{
    assert_has(shell_exits(0, "lockstep check '*/reference' --timeout 300" SHARE), " 0 failed, 0 skipped");
}

Test(gpu_built_in, variants_agree_with_their_oracles)
{
    need_gpu();
    assert_has(shell_exits(0, "lockstep check --require-gpu"), "pass    resize/tuned");
}

Test(built_in, a_reference_beyond_its_oracle_is_not_said_to_be_checked)
{
    assert_has(
        shell_exits(3, "lockstep check lf-deconvolve/reference height=width=64 planes=2 lenslet=3 side=9"),
        "with no oracle");
}
