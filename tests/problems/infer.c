/* An axis of length 1 in a file keeps its meaning. */
#include "tests/support/arrays.h"
#include "tests/support/support.h"

Test(problems_infer, a_tables_column_stands_upright)
{
    write_scratch("column.csv", "1\n2\n3\n");
    write_scratch("row.csv", "10.0,20.0\n");
    shell_exits(0, "cd $SCRATCH && lockstep run gemm a=column.csv b=row.csv out=c.npy");
    cr_assert_arr_eq(load_scratch_array("c.npy", LKS_F64, LKS_SHAPE(3, 2)),
                     ((double[]){10, 20, 20, 40, 30, 60}), 6 * sizeof(double));
    assert_has(shell_exits(0, "cd $SCRATCH && lockstep check gemm/reference a=column.csv b=row.csv"),
               "1 passed");

    write_scratch("x.csv", "1.0,0.0\n0.0,0.0\n");
    shell_exits(0, "cd $SCRATCH && lockstep run fftconv x=x.csv h=column.csv mode=full y=y.npy");
    cr_assert_float_eq(load_scratch_array("y.npy", LKS_F64, LKS_SHAPE(4, 2))[4], 3, 1e-12);
}

Test(problems_infer, a_row_is_not_taken_for_a_column)
{
    save_scratch_array("a.npy", LKS_F32, LKS_SHAPE(2, 3), NULL);
    save_scratch_array("b.npy", LKS_F32, LKS_SHAPE(1, 3), NULL);
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep run gemm a=a.npy b=b.npy n=1 out=c.npy"), "b is 1x3");
    save_scratch_array("b.npy", LKS_F32, LKS_SHAPE(1, 3, 1), NULL);
    shell_exits(0, "cd $SCRATCH && lockstep run gemm a=a.npy b=b.npy n=1 out=c.npy");
}
