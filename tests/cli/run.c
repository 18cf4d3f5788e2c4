#include "tests/support/arrays.h"
#include "tests/support/support.h"

#include <math.h>

#define IN_SCRATCH "ROOT=$PWD; cd $SCRATCH; "
#define STACK "lockstep run $ROOT/tests/plugins/stack."

Test(run, multiplies_matrices_whose_sizes_and_types_come_from_the_files)
{
    save_scratch_array("a.npy", LKS_F32, LKS_SHAPE(2, 3), (double[]){1, 2, 3, 4, 5, 6});
    save_scratch_array("b.npy", LKS_F64, LKS_SHAPE(3, 2), (double[]){7, 8, 9, 10, 11, 12});
    assert_has(shell_exits(0, IN_SCRATCH "lockstep run gemm a=a.npy b=b.npy out=out.npy"), "to compute");
    cr_assert_arr_eq(load_scratch_array("out.npy", LKS_F64, LKS_SHAPE(2, 2)), ((double[]){58, 64, 139, 154}),
                     4 * sizeof(double));

    shell_exits(0, IN_SCRATCH "lockstep run gemm a=a.npy b=a.npy transb=yes alpha=2 out=out.npy");
    cr_assert_arr_eq(load_scratch_array("out.npy", LKS_F32, LKS_SHAPE(2, 2)), ((double[]){28, 64, 64, 154}),
                     4 * sizeof(double));
    assert_has(shell_exits(0, IN_SCRATCH "lockstep run gemm a=a.npy b=b.npy type=f32 out=out.npy"),
               "b is narrowed from f64 to f32");
}

Test(run, resizes_an_image_whose_name_has_spaces_and_an_equals_sign)
{
    save_scratch_array("é a=b.pgm", LKS_U8, LKS_SHAPE(1, 2), (double[]){0, 200});
    shell_exits(0, IN_SCRATCH "lockstep run resize 'src=é a=b.pgm' width=4 height=1 dst=OUT.NPY");
    cr_assert_arr_eq(load_scratch_array("OUT.NPY", LKS_U8, LKS_SHAPE(1, 4)), ((double[]){0, 50, 150, 200}),
                     4 * sizeof(double));
}

Test(run, bad_input_gets_one_line_and_leaves_an_earlier_output_whole)
{
    static const struct {
        int status;
        const char *words, *message;
    } mistakes[] = {{2, "gemm a=a.npy b=a.npy", "b is 2x3, but"},
                    {2, "gemm a=deep.npy b=a.npy", "more axes than gemm takes"},
                    {2, "gemm a=a.npy", "needs a file for its input b"},
                    {2, "gemm a=a.npy b=a.npy transb=yes beta=1", "needs a file for its input c"},
                    {2, "gemm a=missing.npy b=a.npy", "missing.npy: No such file"},
                    {2, "gemm a=cut.npy b=a.npy", "cut.npy"},
                    {2, "gemm a=a.npy b=a.npy transb=yes m=5", "a is 2x3, but"},
                    {2, "gemm a=a.npy b=a.npy transb=no,yes", "one value for each"},
                    {2, "gemm a=a.npy b=a.npy colour=red", "no parameter or buffer 'colour'"}};
    save_scratch_array("a.npy", LKS_F32, LKS_SHAPE(2, 3), NULL);
    save_scratch_array("deep.npy", LKS_F32, LKS_SHAPE(2, 3, 4), NULL);
    write_scratch("out.npy", "earlier");
    shell_exits(0, IN_SCRATCH "head -c -4 a.npy >cut.npy");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *output =
            shell_exits(mistakes[i].status, IN_SCRATCH "lockstep run %s out=out.npy", mistakes[i].words);
        assert_has(output, mistakes[i].message);
        assert_lacks(output, "\nlockstep:");
    }
    assert_has(
        shell_exits(3, IN_SCRATCH "lockstep run resize src=a.npy width=3000000 height=3000000 dst=out.npy"),
        "out of memory");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep run resize src=a.npy"), "add dst=FILE");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep run resize src=a.npy dst=no/such/folder.npy"),
               "can't write");
    cr_assert_str_eq(read_whole(scratch_path("out.npy")), "earlier");
    cr_assert_str_eq(shell_exits(0, IN_SCRATCH "ls -A"), "a.npy\ncut.npy\ndeep.npy\nout.npy\n");
}

static void check_stack(const char *command)
{
    enum { ROWS = 23, N = 5 };
    const double gains[N] = {1, 2, 3, 4, 5};
    save_scratch_array("x.npy", LKS_U16, LKS_SHAPE(ROWS, N), NULL);
    save_scratch_array("gains.npy", LKS_F32, LKS_SHAPE(N), gains);
    assert_has(shell_exits(0,
                           IN_SCRATCH
                           "%s gains=gains.npy y=y.npy total=total.npy --part 4 --depth 3 --trace t.json",
                           command),
               "6 parts, 3 at a time");
    const double *y = load_scratch_array("y.npy", LKS_F32, LKS_SHAPE(ROWS, N));
    double total[N] = {0};
    for (int i = 0; i < ROWS * N; i++) {
        cr_assert_eq(y[i], gains[i % N] * (7 * i % 11));
        total[i % N] += y[i];
    }
    cr_assert_arr_eq(load_scratch_array("total.npy", LKS_F32, LKS_SHAPE(N)), total, sizeof total);
    assert_has(read_whole(scratch_path("t.json")), "wait for");
}

Test(run, a_stack_goes_in_parts_with_a_shorter_last_one)
{
    check_stack(STACK "c stack/port x=x.npy");
}

Test(run, a_stack_comes_through_a_pipe)
{
    check_stack("cat x.npy | " STACK "c stack/port x=-");
}

Test(gpu_run, a_stack_goes_in_parts_on_several_streams)
{
    need_gpu();
    check_stack(STACK "cu x=x.npy");
}

Test(gpu_run, the_photograph_comes_out_as_on_the_cpu)
{
    need_gpu();
    const char *words = "src=$ROOT/fixtures/samples/cat.png width=1999 height=1003";
    assert_has(shell_exits(0, IN_SCRATCH "lockstep run resize %s dst=gpu.png", words), "resize/tuned");
    shell_exits(0, IN_SCRATCH "lockstep run resize/reference %s dst=cpu.png && cmp cpu.png gpu.png", words);
}

Test(run, a_refusal_in_a_late_part_says_where_and_leaves_no_file)
{
    double x[20] = {[13] = NAN};
    save_scratch_array("x.npy", LKS_F32, LKS_SHAPE(10, 2), x);
    assert_has(shell_exits(2, IN_SCRATCH STACK "c x=x.npy y=y.npy --part 4"),
               "row 2 holds a NaN (counting from rows 4)");
    cr_assert_str_eq(shell_exits(0, IN_SCRATCH "ls -A"), "x.npy\n");
}

Test(run, a_crash_leaves_no_file)
{
    save_scratch_array("x.npy", LKS_F32, LKS_SHAPE(20), NULL);
    assert_has(
        shell_exits(1, IN_SCRATCH "lockstep run $ROOT/tests/faults/state.c map/crashes x=x.npy y=y.npy"),
        "SIGSEGV");
    assert_has(shell_exits(1, IN_SCRATCH "lockstep run $ROOT/tests/faults/state.c map/exits x=x.npy y=y.npy"),
               "exit(0)");
    cr_assert_str_eq(shell_exits(0, IN_SCRATCH "ls -A"), "x.npy\n");
}

Test(run, lower_precision_is_used_only_when_it_is_named)
{
    save_scratch_array("x.npy", LKS_F32, LKS_SHAPE(3), (double[]){1, 2, 3});
    assert_has(shell_exits(0, IN_SCRATCH "lockstep run $ROOT/tests/plugins/right.c stretch x=x.npy y=y.npy"),
               "stretch/reference on");
    shell_exits(0, IN_SCRATCH "lockstep run $ROOT/tests/plugins/right.c stretch/in_bfloat16 x=x.npy y=y.npy");
    cr_assert_eq(load_scratch_array("y.npy", LKS_F32, LKS_SHAPE(3))[0], 1.46875);
}
