#include "compare/files/files.h"
#include "tests/support/support.h"

#include <math.h>

static void save(const char *name, lks_shape shape, double *values)
{
    ASSERT_OK(array_save(scratch_path(name), &(array){.type = LKS_F64, .shape = shape, .data = values}));
}

static void assert_y_is(lks_shape shape, const double *expected)
{
    array y;
    ASSERT_OK(array_load(scratch_path("y.npy"), &y));
    cr_assert(y.type == LKS_F64 && shapes_equal(&y.shape, &shape), "y is %s", shape_as_text(&y.shape).text);
    for (int64_t i = 0; i < shape.extent[0] * shape.extent[1] * shape.extent[2]; i++)
        cr_assert_float_eq(array_at(&y, i), expected[i], 1e-10);
    array_free(&y);
}

#define RUN "cd $SCRATCH && lockstep run fftconv x=x.npy h=h.npy y=y.npy"

Test(fftconv_case, files_give_the_rank_and_the_sizes)
{
    double x[] = {1, 2, 3, 4, 5, 6}, h[] = {1, 10};
    save("x.npy", LKS_SHAPE(6), x);
    save("h.npy", LKS_SHAPE(2), h);
    shell_exits(0, RUN);
    assert_y_is(LKS_SHAPE(7), (double[]){1, 12, 23, 34, 45, 56, 60});
    save("x.npy", LKS_SHAPE(2, 3), x);
    save("h.npy", LKS_SHAPE(2, 1), h);
    shell_exits(0, RUN " mode=valid");
    assert_y_is(LKS_SHAPE(1, 3), (double[]){14, 25, 36});
    save("x.npy", LKS_SHAPE(3, 1, 2), x);
    save("h.npy", LKS_SHAPE(2, 1, 1), h);
    shell_exits(0, RUN " mode=same");
    assert_y_is(LKS_SHAPE(3, 1, 2), (double[]){1, 2, 13, 24, 35, 46});
    save("x.npy", LKS_SHAPE(2, 3), x);
    save("h.npy", LKS_SHAPE(3, 2), x);
    assert_has(shell_exits(2, RUN " mode=valid"), "at least as long");
}

Test(fftconv_case, a_warning_says_where_an_input_is_not_finite)
{
    save("x.npy", LKS_SHAPE(2, 3), (double[]){1, 2, 3, 4, NAN, INFINITY});
    save("h.npy", LKS_SHAPE(1, 2), (double[]){1, -INFINITY});
    const char *output = shell_exits(0, RUN);
    assert_has(output, "x[1][1] is NaN (2 of its values");
    assert_has(output, "h[0][1] is infinite");
}

Test(fftconv_case, the_reference_passes_its_check)
{
    shell_exits(
        0,
        "lockstep check fftconv/reference height=37 width=50 kernel_width=4,61 mode=full,same type=f32,f64");
}

Test(fftconv_case, a_colour_image_is_convolved_channel_by_channel)
{
    save("x.npy", LKS_SHAPE(2, 2, 3), (double[]){1, 0, 5, 2, 0, 6, 3, 0, 7, 4, 0, 8});
    save("h.npy", LKS_SHAPE(2, 2), (double[]){1, 10, 100, 1000});
    assert_has(shell_exits(0, RUN " mode=valid"), "channel by channel");
    assert_y_is(LKS_SHAPE(1, 1, 3), (double[]){1234, 0, 5678});
    save("h.npy", LKS_SHAPE(2), (double[]){1, 10});
    shell_exits(0, RUN " mode=valid");
    assert_y_is(LKS_SHAPE(2, 1, 3), (double[]){12, 0, 56, 34, 0, 78});
    write_scratch("column.csv", "1\n10\n");
    shell_exits(0, "cd $SCRATCH && lockstep run fftconv x=x.npy h=column.csv mode=valid y=y.npy");
    assert_y_is(LKS_SHAPE(1, 2, 3), (double[]){13, 0, 57, 24, 0, 68});
    save("h.npy", LKS_SHAPE(1, 1, 2), (double[]){1, 10});
    assert_lacks(shell_exits(0, RUN " mode=valid"), "channel by channel");
    assert_y_is(LKS_SHAPE(2, 2, 2), (double[]){10, 5, 20, 6, 30, 7, 40, 8});
    write_scratch("h.ppm", "P6 1 1 255\nabc");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep run fftconv x=x.npy h=h.ppm y=no.npy"),
               "must be grey");
}
