/* Compiling and loading a user's file. */
#include "tests/support/plugins.h"
#include "common/system.h"

#include <lockstep/check.h>
#include <stdlib.h>

Test(plugins, compiler_errors_come_through)
{
    write_plugin("p.c", "int broken = ;", USUAL);
    const char *output = shell_exits(2, IN_SCRATCH "lockstep check p.c");
    assert_has(output, "p.c:1:");
    assert_has(output, "p.c does not compile");
}

Test(plugins, a_comment_names_sources_and_flags_and_no_shell_reads_it)
{
    write_scratch("more one.c", "int step(void) { return BASE + 1; }\nint main(void) { return 0; }\n");
    write_plugin("p.c",
                 "// lockstep-sources: \"more one.c\"\r\n/* lockstep-flags: -D BASE=1 '-DTEXT=\"$(touch "
                 "a);`touch b`\"' */\n"
                 "int step(void);\nint main(void) { return 1; }\n#define FACTOR step()",
                 USUAL);
    shell_exits(0, IN_SCRATCH "cd / && lockstep check $SCRATCH/p.c && cd $SCRATCH && test ! -e a -a ! -e b");
    write_plugin("q.c", "// lockstep-sources: gone.c", USUAL);
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check q.c"), "gone.c: No such file");
}

Test(plugins, a_library_of_the_users_own_making_is_loaded)
{
    write_plugin("p.c", "", USUAL);
    write_scratch("empty.c", "int nothing;");
    shell_exits(0, IN_SCRATCH "cc -std=c11 -Wall -Wextra -Wpedantic -Wno-misleading-indentation -Werror "
                              "-shared -fPIC -I$BUILD/include "
                              "p.c -o p.so && lockstep check p.so");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check empty.c"), "has no LKS_PLUGIN");
    assert_has(shell_exits(2, IN_SCRATCH "echo text >text.so; lockstep check text.so"), "can't be loaded");
}

Test(plugins, mistakes_in_registering_exit_2)
{
    static const char *const mistakes[][2] = {
        {"", "adds no case"},
        {"lks_find_case(registry, \"nope\");", "no case 'nope'"},
        {USUAL "lks_add_size(c, \"m\", 5, 2);", "range of 'm'"},
        {"lks_add_case(registry, \"c\", describe, reference);", "no parameter 'n'"},
        {"__builtin_trap();", "while it was being loaded"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_plugin("p.c", "", mistakes[i][0]);
        assert_has(shell_exits(2, IN_SCRATCH "lockstep check p.c"), mistakes[i][1]);
    }
}

Test(plugins, its_case_shadows_a_built_in_one)
{
    write_plugin("p.c", "", CASE("\"gemm\"") "lks_add_variant(c, \"port\", LKS_HOST, port);");
    assert_has(shell_exits(0, IN_SCRATCH "lockstep check p.c"), "2 passed, 0 failed, 0 skipped");
}

Test(plugins, a_reference_alone_shows_nothing)
{
    write_plugin("p.c", "", CASE("\"alone\""));
    assert_has(shell_exits(3, IN_SCRATCH "lockstep check p.c"), "nothing could be checked");
}

Test(plugins, a_variant_added_to_gemm_meets_its_oracle_and_peers_on_default_options)
{
    write_scratch("p.c",
                  "#include <lockstep.h>\n"
                  "static int mine(lks_problem *p) { int64_t m = lks_int(p, \"m\"), n = lks_int(p, \"n\"), k "
                  "= lks_int(p, \"k\");\n"
                  "  float *a = lks_data(p, \"a\"), *b = lks_data(p, \"b\"), *out = lks_data(p, \"out\");\n"
                  "  for (int64_t i = 0; i < m * n; i++) { out[i] = 0; for (int64_t j = 0; j < k; j++) "
                  "out[i] += a[i / n * k + j] * b[j * n + i % n]; }\n"
                  "  return 0; }\n"
                  "LKS_PLUGIN(registry) { lks_add_variant(lks_find_case(registry, \"gemm\"), \"mine\", "
                  "LKS_HOST, mine); }\n");
    const char *output = shell_exits(0, IN_SCRATCH "lockstep check p.c m=5 n=7 k=9 transa=no,yes");
    assert_has(output, "of the outputs' size; 1 skipped (it does not take transa=yes)");
    assert_has(output, "gemm/cublas ");
    assert_lacks(output, "gemm/tiled");
}

Test(plugins, every_tuning_is_judged_and_a_sweep_names_the_fastest_that_passes)
{
    write_plugin("p.c", "#define FACTOR (lks_int(p, \"block\") == 64 ? 2 : 3)",
                 CASE("\"twice\"") "lks_add_tuning(lks_add_variant(c, \"port\", LKS_HOST, port), \"block\", "
                                   "\"32..128\");");
    const char *output = shell_exits(1, IN_SCRATCH "lockstep sweep p.c n=8");
    assert_has(output, "FAIL    twice/port block=32");
    assert_has(output, "FAIL    twice/port block=128");
    assert_has(output, "The fastest that passes is twice/port block=64");
    shell_exits(0, IN_SCRATCH "lockstep check p.c block=64");
}

Test(plugins, names_stay_text_in_junit_and_in_the_replay)
{
    write_plugin("p.c", "#define FACTOR 3",
                 CASE("\"<a&b>\"") "lks_add_variant(c, \"$(touch x) \\\"']]>\", LKS_HOST, port); "
                                   "lks_add_variant(c, \"gpu\", LKS_CUDA, port);");
    shell_exits(1, IN_SCRATCH "CUDA_VISIBLE_DEVICES= lockstep check p.c --junit j.xml >out");
    const char *junit = read_whole(scratch_path("j.xml"));
    assert_has(junit, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    assert_has(junit, "classname=\"&#60;a&#38;b&#62;\"");
    assert_lacks(junit, "]]>");
    assert_has(shell_exits(1, IN_SCRATCH "sed -n 's/^ *replay *//p' out | sh"), "1 of 1 problem failed");
    shell_exits(0, IN_SCRATCH "test ! -e x");
}

Test(plugins, new_writes_a_working_start_and_never_overwrites)
{
    shell_exits(0, IN_SCRATCH "lockstep new mine.c && lockstep check mine.c n=1,1000,70000");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep new mine.c"), "File exists");
    shell_exits(0, IN_SCRATCH "lockstep new other && lockstep check other.c* n=100");
}

Test(plugins, cuda_sources_compile_without_a_gpu_or_say_that_nvcc_is_missing)
{
    shell_exits(0, IN_SCRATCH
                "mkdir \"it's; here\" && lockstep new \"it's; here/mine.cu\" && cp */mine.cu '`touch x`.cu'");
    assert_has(shell_exits(3, IN_SCRATCH "NVCC=none lockstep list */mine.cu"), "needs nvcc");
    need_command("nvcc");
    assert_has(shell_exits(0, IN_SCRATCH "lockstep list */mine.cu"), "variant   cuda");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep list '`touch x`.cu'"), "would let a shell expand");
}

Test(plugins, lks_check_judges_from_inside_a_test)
{
    setenv("LOCKSTEP", until_the_end(find_beside_program("lockstep")), 1);
    setenv("LOCKSTEP_CACHE", scratch_path("cache"), 1);
    write_plugin("right.c", "", USUAL);
    write_plugin("wrong.c", "#define FACTOR -2", USUAL);
    ASSERT_OK(lks_check(scratch_path("right.c"), NULL, NULL));
    ASSERT_FAILS(lks_check(scratch_path("wrong.c"), (const char *[]){"n=9", NULL}, NULL), LKS_ERROR_FAILED,
                 "the sign is reversed");
    ASSERT_FAILS(lks_check("nothing", NULL, NULL), LKS_ERROR_ARGUMENT, "nothing is called");
    setenv("LOCKSTEP", "/no/such/program", 1);
    ASSERT_FAILS(lks_check("gemm", NULL, NULL), LKS_ERROR_UNAVAILABLE, "/no/such/program");
}

Test(gpu_plugins, the_sanitizer_finds_a_race_that_gives_right_answers)
{
    need_gpu();
    need_command("compute-sanitizer");
    shell_exits(0, "lockstep check tests/faults/hazard.cu copy/unsynchronised n=64");
    assert_has(shell_exits(1, "lockstep check tests/faults/hazard.cu copy/unsynchronised n=64 --sanitize"),
               "compute-sanitizer's racecheck");
    shell_exits(0, "lockstep check tests/faults/hazard.cu copy/direct n=64 --sanitize");
}
