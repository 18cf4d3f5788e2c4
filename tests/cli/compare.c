#include "tests/support/arrays.h"
#include "tests/support/support.h"

#include <math.h>

enum { ROWS = 40, COLUMNS = 30, COUNT = ROWS * COLUMNS };

static double truth(int i)
{
    return sin(0.37 * i * i) + 0.1;
}

static const char *compare_with(int status, lks_type type, double (*actual)(int), const char *options)
{
    double expected[COUNT], values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        expected[i] = truth(i);
        values[i] = actual(i);
    }
    save_scratch_array("a.npy", LKS_F64, LKS_SHAPE(ROWS, COLUMNS), expected);
    save_scratch_array("b.npy", type, LKS_SHAPE(ROWS, COLUMNS), values);
    return shell_exits(status, "cd $SCRATCH; lockstep compare a.npy b.npy %s", options);
}

#define ACTUAL(name, formula)                                                                                \
    static double name(int i)                                                                                \
    {                                                                                                        \
        return formula;                                                                                      \
    }

/* clang-format off */
ACTUAL(shifted, truth(i + 1))
ACTUAL(scaled, truth(i) / COUNT)
ACTUAL(cut_short, i < COUNT - 3 ? truth(i) : 0)
ACTUAL(one_nan, i == 65 ? NAN : truth(i))
ACTUAL(rough, truth(i) * (1 + 4e-4 * sin(i)))
/* clang-format on */

Test(compare, rounding_to_a_narrower_type_passes)
{
    assert_has(compare_with(0, LKS_F64, truth, ""), "all equal");
    assert_has(compare_with(0, LKS_F32, truth, ""), "of the rounding allowance");
    compare_with(0, LKS_F16, truth, "");
}

Test(compare, names_the_pattern_of_the_errors)
{
    assert_has(compare_with(1, LKS_F32, shifted, ""), "shifted by one along axis 1");
    assert_has(compare_with(1, LKS_F32, scaled, ""), "scaled by 1/N, with N = 1200");
    assert_has(compare_with(1, LKS_F32, cut_short, ""), "the last 3 elements");
    assert_has(compare_with(1, LKS_F32, one_nan, ""), "[2][5] is nan");
    assert_has(compare_with(1, LKS_F32, rough, ""), "fit no known pattern (relative L2 2.8e-04)");
}

Test(compare, a_tolerance_can_be_given_but_never_excuses_nan_or_passes_vacuously)
{
    assert_has(compare_with(0, LKS_F32, rough, "--rtol 1e-3"), "user's allowance");
    compare_with(1, LKS_F32, one_nan, "--atol 1e9");
    assert_has(compare_with(3, LKS_F32, scaled, "--atol 10"), "vacuous");
}

Test(compare, shapes_that_differ_are_bad_input_but_extents_of_one_are_not)
{
    save_scratch_array("a.npy", LKS_I32, LKS_SHAPE(6, 4), NULL);
    save_scratch_array("b.npy", LKS_I32, LKS_SHAPE(4, 6), NULL);
    save_scratch_array("c.npy", LKS_U8, LKS_SHAPE(6, 4, 1), NULL);
    assert_has(shell_exits(2, "cd $SCRATCH; lockstep compare a.npy b.npy"), "the axes are reversed");
    shell_exits(0, "cd $SCRATCH; lockstep compare a.npy c.npy");
    shell_exits(2, "cd $SCRATCH; lockstep compare a.npy");
    assert_has(shell_exits(2, "cd $SCRATCH; lockstep compare a.npy none.npy"), "none.npy");
}
