/* Each option against the fault that it is there to mend. */
#include "tests/support/tomography.h"

#include <math.h>

enum { SIDE = 80 };

/* The error against the phantom, without an option and then with it. */
static void assert_mends(ct_runner *run, lks_ct_options plain, lks_ct_options mended, const float *sinogram,
                         const double *theta, double above, double below)
{
    double before = ct_phantom_error(plain.side, run(&plain, sinogram, theta)),
           after = ct_phantom_error(plain.side, run(&mended, sinogram, theta));
    cr_expect(before > above && after < below,
              "method %d: off by %g, and then by %g, where %g and %g are the limits", (int)plain.operation,
              before, after, above, below);
}

static void assert_geometry_is_mended(ct_runner *run, lks_ct_operation method)
{
    lks_ct_options plain = ct_options(method, 1, SIDE, 130, SIDE), mended = plain;
    const double *theta = ct_angles(plain.angles, 230, 0.4);
    mended.weights = LKS_CT_WEIGHTS_GAPS;
    assert_mends(run, plain, mended, ct_phantom_sinogram(&plain, theta), theta, 0.03, 0.007);

    for (int side = 0; side < 2; side++) {
        plain = ct_options(method, 1, SIDE, 331, 50);
        plain.center = side ? 39.7 : 9.2;
        theta = ct_angles(plain.angles, side ? 400 : -360, 0);
        mended = plain;
        mended.weights = LKS_CT_WEIGHTS_OFFSET;
        assert_mends(run, plain, mended, ct_phantom_sinogram(&plain, theta), theta, 0.1, 0.007);
    }
}

/* The middle of a uniform cylinder that is twice as wide as the view. */
static void assert_padding_lowers_the_rim(ct_runner *run, lks_ct_operation method)
{
    enum { BINS = 41, MIDDLE = BINS / 2, ANGLES = 64 };
    float sinogram[ANGLES * BINS];
    for (int i = 0; i < ANGLES * BINS; i++)
        sinogram[i] = (float)(2 * sqrt(BINS * BINS - pow(i % BINS - MIDDLE, 2)));
    lks_ct_options o = ct_options(method, 1, BINS, ANGLES, BINS);
    const float *bowl = run(&o, sinogram, NULL) + MIDDLE * BINS;
    o.padding = LKS_CT_PADDING_EDGE;
    const float *level = run(&o, sinogram, NULL) + MIDDLE * BINS;
    cr_expect_gt(bowl[2], 2);
    for (int column = 2; column < BINS - 2; column++)
        cr_expect_float_eq(level[column], 1, 0.25, "column %d is %g", column, level[column]);
}

static void assert_stripes_are_removed(ct_runner *run)
{
    enum { WIDE = 200 };
    lks_ct_options plain = ct_options(LKS_CT_DFI, 1, WIDE, 90, WIDE), mended = plain;
    const double *theta = ct_angles(plain.angles, 180, 0);
    float *offsets = ct_phantom_sinogram(&plain, theta), *dead = ct_phantom_sinogram(&plain, theta);
    for (int64_t i = 0; i < plain.angles * WIDE; i++) {
        offsets[i] += i % WIDE % 13 == 3 ? 4.0F : 0;
        dead[i] = i % WIDE == 0 || i % WIDE == 70 || i % WIDE == 71 ? 200 : dead[i];
    }
    mended.rings = 5;
    assert_mends(run, plain, mended, offsets, theta, 0.1, 0.04);
    mended = plain;
    mended.mend_columns = 1;
    assert_mends(run, plain, mended, dead, theta, 0.5, 0.01);
}

static void assert_iterations_gain(ct_runner *run)
{
    lks_ct_options plain = ct_options(LKS_CT_SART, 1, SIDE, 90, SIDE);
    const double *theta = ct_angles(plain.angles, 180, 0);
    plain.iterations = 1;
    lks_ct_options mended = plain;
    mended.shuffle = 1;
    assert_mends(run, plain, mended, ct_phantom_sinogram(&plain, theta), theta, 0.1, 0.02);

    /* From few views, a floor at each step does more than one at the end. */
    plain.angles = 6;
    plain.iterations = 30;
    mended = plain;
    mended.nonnegative = 1;
    theta = ct_angles(plain.angles, 180, 0);
    const float *sinogram = ct_phantom_sinogram(&plain, theta), *floored = run(&mended, sinogram, theta);
    float *clipped = run(&plain, sinogram, theta);
    for (int i = 0; i < SIDE * SIDE; i++) {
        cr_assert_geq(floored[i], 0);
        clipped[i] = fmaxf(clipped[i], 0);
    }
    double gain = ct_phantom_error(SIDE, clipped) / ct_phantom_error(SIDE, floored);
    cr_expect_gt(gain, 1.1, "%g", gain);
}

/* The response to a point is the filter's kernel. These are the textbooks' closed forms. */
static double ramp_kernel(double t)
{
    double x = M_PI * t;
    return t == 0 ? 0.25 : sin(x) / (2 * x) - pow(sin(x / 2) / x, 2);
}

static void assert_windows_have_their_kernels(ct_runner *run)
{
    enum { BINS = 65, MIDDLE = BINS / 2 };
    float point[BINS] = {[MIDDLE] = 1};
    for (lks_ct_filter filter = LKS_CT_FILTER_RAMP; filter <= LKS_CT_FILTER_HANN; filter++) {
        lks_ct_options o = ct_options(LKS_CT_FBP, 1, BINS, 1, BINS);
        o.filter = filter;
        const float *slice = run(&o, point, NULL);
        for (int k = -8; k <= 8; k++) {
            double own = ramp_kernel(k), beside = ramp_kernel(k - 1) + ramp_kernel(k + 1);
            double kernels[] = {own, 2 / (M_PI * M_PI * (1 - 4 * k * k)),
                                (ramp_kernel(k - 0.5) + ramp_kernel(k + 0.5)) / 2, 0.54 * own + 0.23 * beside,
                                0.5 * own + 0.25 * beside};
            cr_expect_float_eq(slice[MIDDLE + k] / M_PI, kernels[filter], 2e-5, "filter %d at %d",
                               (int)filter, k);
        }
    }
}

void assert_ct_options_do_their_work(ct_runner *run)
{
    for (lks_ct_operation method = LKS_CT_FBP; method <= LKS_CT_DFI; method++) {
        assert_geometry_is_mended(run, method);
        assert_padding_lowers_the_rim(run, method);
    }
    assert_stripes_are_removed(run);
    assert_iterations_gain(run);
    assert_windows_have_their_kernels(run);
}
