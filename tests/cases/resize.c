#include "tests/support/arrays.h"
#include "tests/support/support.h"

#define RUN "cd $SCRATCH && lockstep run resize "

static void assert_saved(const char *name, lks_shape shape, const double *expected)
{
    const double *values = load_scratch_array(name, LKS_U8, shape);
    for (int64_t i = 0; i < shape_elements(&shape); i++)
        cr_assert(values[i] == expected[i], "element %ld is %g, not %g", (long)i, values[i], expected[i]);
}

Test(resize_case, a_stack_keeps_its_axes_whole_or_in_parts)
{
    const double pixels[] = {1, 3, 5, 7, 9, 11, 20, 40, 60, 80, 100, 120};
    save_scratch_array("grey.npy", LKS_U8, LKS_SHAPE(2, 1, 6), pixels);
    save_scratch_array("colour.npy", LKS_U8, LKS_SHAPE(2, 1, 2, 3), pixels);
    for (int part = 1; part <= 2; part++) {
        shell_exits(0, RUN "src=grey.npy width=3 height=1 dst=out.npy --part %d", part);
        assert_saved("out.npy", LKS_SHAPE(2, 1, 3), (double[]){2, 6, 10, 30, 70, 110});
        shell_exits(0, RUN "src=colour.npy width=1 height=1 dst=out.npy --part %d", part);
        assert_saved("out.npy", LKS_SHAPE(2, 1, 1, 3), (double[]){4, 6, 8, 50, 70, 90});
    }
    shell_exits(0, RUN "src=grey.npy width=3 height=1 dst=narrow.npy && " RUN
                       "src=narrow.npy batch=2 width=1 height=1 dst=out.npy");
    assert_saved("out.npy", LKS_SHAPE(2, 1, 1), (double[]){6, 70});
}

Test(resize_case, narrow_files_or_pages_are_no_colour_image)
{
    save_scratch_array("t1.npy", LKS_U8, LKS_SHAPE(1, 2), (double[]){1, 3});
    save_scratch_array("t2.npy", LKS_U8, LKS_SHAPE(1, 2), (double[]){20, 40});
    shell_exits(0, RUN "'src=t?.npy' width=height=1 dst=out.npy");
    assert_saved("out.npy", LKS_SHAPE(2, 1, 1), (double[]){2, 30});
    if (shell(RUN "'src=t?.npy' width=2 height=1 dst=pages.tif").status == 3)
        cr_skip_test("this build has no TIFF");
    shell_exits(0, RUN "src=pages.tif width=height=1 dst=out.npy");
    assert_saved("out.npy", LKS_SHAPE(2, 1, 1), (double[]){2, 30});
}

Test(resize_case, axes_beyond_a_stacks_are_dropped_if_they_have_length_1_and_else_refused)
{
    const double pixels[24] = {1, 3, 5, 7, 9, 11};
    save_scratch_array("one.npy", LKS_U8, LKS_SHAPE(1, 1, 1, 6), pixels);
    shell_exits(0, RUN "src=one.npy width=3 height=1 dst=out.npy");
    assert_saved("out.npy", LKS_SHAPE(1, 3), (double[]){2, 6, 10});
    save_scratch_array("many.npy", LKS_U8, LKS_SHAPE(2, 2, 1, 6), pixels);
    assert_has(shell_exits(2, RUN "src=many.npy dst=no.npy"), "one image or one stack");
    assert_has(shell_exits(2, RUN "src=one.npy batch=2 dst=no.npy"), "batch must be 1");
}

Test(resize_case, auto_keeps_the_proportions)
{
    save_scratch_array("a.npy", LKS_U8, LKS_SHAPE(2, 4, 6), (double[48]){0});
    assert_lacks(shell_exits(0, RUN "src=a.npy width=10 height=auto dst=out.npy"), "default");
    assert_saved("out.npy", LKS_SHAPE(2, 7, 10), (double[140]){0});
    shell_exits(0, RUN "src=a.npy width=auto height=2 dst=out.npy");
    assert_saved("out.npy", LKS_SHAPE(2, 2, 3), (double[12]){0});
    assert_has(shell_exits(0, RUN "src=a.npy width=3 dst=out.npy"), "height=auto");
    assert_has(shell_exits(2, RUN "src=a.npy width=height=auto dst=no.npy"), "needs one number for width");
}

Test(resize_case, a_hidden_colour_stays_hidden_where_alpha_is_premultiplied)
{
    save_scratch_array("a.npy", LKS_U8, LKS_SHAPE(1, 2, 4), (double[]){200, 10, 0, 100, 0, 0, 250, 0});
    assert_has(shell_exits(0, RUN "src=a.npy width=height=1 dst=out.npy"), "alpha=premultiply");
    assert_saved("out.npy", LKS_SHAPE(1, 1, 4), (double[]){100, 5, 125, 50});
    assert_lacks(shell_exits(0, RUN "src=a.npy width=height=1 alpha=premultiply dst=out.npy"), "bleed");
    assert_saved("out.npy", LKS_SHAPE(1, 1, 4), (double[]){200, 10, 0, 50});
}

Test(resize_case, the_reference_passes_its_check_on_stacks_with_alpha)
{
    shell_exits(
        0, "lockstep check resize/reference src_width=9 src_height=7 width=13 height=4 batch=3 channels=4 "
           "method=bilinear,cubic,area type=u8,f32 alpha=independent,premultiply");
}
