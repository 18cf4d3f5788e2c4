/* Real scans, from the folder that LOCKSTEP_DATA names: Sarepy's neutron sinogram, and HTTomo's k11. */
#include "tests/support/tomography.h"

#include "compare/files/files.h"

#include <math.h>
#include <stdlib.h>

static const float *reconstruct(const char *words, const char *shape, const char *note)
{
    array slices;
    if (!getenv("LOCKSTEP_DATA"))
        cr_skip_test("LOCKSTEP_DATA names no folder of real files");
    const char *output = shell_exits(0,
                                     "lockstep run ct-reconstruct center=auto slice=$SCRATCH/out.npy "
                                     "sinogram=\"$LOCKSTEP_DATA\"/%s",
                                     words);
    assert_has(output, note);
    assert_lacks(output, "add ");
    ASSERT_OK(array_load(scratch_path("out.npy"), &slices));
    cr_assert_str_eq(shape_as_text(&slices.shape).text, shape);
    return until_the_end(slices.data);
}

/* The mean of a power of the pixels that lie between two distances from the middle. */
static double ring_mean(const float *slice, int side, double from, double to, int power)
{
    double sum = 0, count = 0, middle = (side - 1) / 2.0;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            if (hypot(row - middle, column - middle) >= from && hypot(row - middle, column - middle) < to) {
                sum += pow(slice[row * side + column], power);
                count++;
            }
    return sum / count;
}

Test(tomography_real, the_neutron_scan_has_no_streaks_in_the_air)
{
    const float *slice = reconstruct("sinogram_360_neutron_image.tif theta=0..360 air=0..29 bad_columns=mend",
                                     "503x503", "center=245.");
    cr_assert_lt(sqrt(ring_mean(slice, 503, 170, 240, 2)), 5e-4);
    cr_assert_gt(ring_mean(slice, 503, 70, 110, 1), 3e-3);
}

Test(tomography_real, the_diamond_scan_has_no_bright_rim)
{
    const float *slice = reconstruct("k11 rows=0..21:3 padding=edge", "8x26x26", "gts_theta_value");
    double rim = 0, inside = 0;
    for (int row = 0; row < 8; row++) {
        rim += ring_mean(slice + row * 26 * 26, 26, 11, 13, 1);
        inside += ring_mean(slice + row * 26 * 26, 26, 0, 8, 1);
    }
    cr_assert(inside > 0 && fabs(rim / inside - 1) < 0.5, "%g against %g", rim, inside);
}
