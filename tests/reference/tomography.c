#include "tests/support/tomography.h"

#include "common/tomography/conditioning.h"
#include "fixtures/tomography/phantom.h"
#include "reference/tomography/oracle.h"

#include <math.h>

static double oracle_at(const lks_ct_options *o, const float *in, const double *theta, int64_t index)
{
    double value = NAN;
    ASSERT_OK(ct_oracle(o, in, theta, 1, &index, &value));
    return value;
}

Test(tomography, the_oracle_gives_values_worked_by_hand)
{
    /* Columns from the left; rows from the bottom; and at 45 degrees, the main diagonal in the middle bin. */
    const float slice[] = {1, 2, 3, 4, 5, 6, 7, 8, 10};
    const double theta[] = {0, 90, 45}, far = M_SQRT2 - 1, near = 1 - far;
    const double expected[] = {
        12, 15, 19, 25, 15, 6, M_SQRT2 * (12 * near + 7 * far), M_SQRT2 * 16, M_SQRT2 * (8 * near + 3 * far)};
    lks_ct_options o = ct_options(LKS_CT_PROJECT, 1, 3, 3, 3);
    for (int i = 0; i < 9; i++)
        cr_assert_float_eq(oracle_at(&o, slice, theta, i), expected[i], 1e-12, "ray %d", i);

    /* One view spreads each ray evenly along its column, and half of the rest comes with each step. */
    o = ct_options(LKS_CT_SIRT, 1, 3, 1, 3);
    o.relax = 0.5;
    cr_assert_float_eq(oracle_at(&o, slice, theta, 5), 0.75, 1e-12);
    /* SART then makes the top row's sum, 2, into 6. */
    o = ct_options(LKS_CT_SART, 1, 3, 2, 3);
    o.iterations = 1;
    cr_assert_float_eq(oracle_at(&o, slice, theta, 0), 1.0 / 3 + 4.0 / 3, 1e-12);
}

/* At 0 degrees each pixel lands on a bin, where DFI's interpolation is exact too. */
Test(tomography, the_oracle_filters_by_plain_convolution)
{
    enum { BINS = 16 };
    const float *sinogram = ct_random(BINS, 3);
    for (lks_ct_operation method = LKS_CT_FBP; method <= LKS_CT_DFI; method++)
        for (int column = 0; column < BINS; column++) {
            lks_ct_options o = ct_options(method, 1, BINS, 1, BINS);
            double sum = sinogram[column] / 4.0;
            for (int k = 0; k < BINS; k++)
                sum -= (k + column) % 2 ? sinogram[k] / pow(M_PI * (k - column), 2) : 0;
            cr_assert_float_eq(oracle_at(&o, sinogram, (double[]){0}, 3 * BINS + column), M_PI * sum, 1e-12);
        }
}

Test(tomography, every_operation_matches_the_oracle)
{
    for (lks_ct_operation operation = LKS_CT_PROJECT; operation <= LKS_CT_SART; operation++)
        assert_ct_shapes_match_oracle(ct_on_cpu, operation, LKS_CT_KERNEL_BEST);
}

Test(tomography, every_option_matches_the_oracle)
{
    for (lks_ct_operation operation = LKS_CT_BACKPROJECT; operation <= LKS_CT_SART; operation++)
        assert_ct_options_match_oracle(ct_on_cpu, operation, LKS_CT_KERNEL_BEST);
}

Test(tomography, every_option_mends_its_fault)
{
    assert_ct_options_do_their_work(ct_on_cpu);
}

/* 350 is 170, and 180 is the same view as 0. */
Test(tomography, angles_are_weighed_by_their_gaps)
{
    const double theta[] = {30, 0, 350, 180, -90}, shares[] = {45, 10, 45, 10, 70};
    ct_ranked_angle scratch[5];
    float weights[5];
    ct_angle_weights(theta, 5, 180, scratch, weights);
    for (int i = 0; i < 5; i++)
        cr_assert_float_eq(weights[i], shares[i] / 36, 1e-6);
}

Test(tomography, back_projection_is_the_adjoint)
{
    assert_ct_is_adjoint(ct_on_cpu);
}

Test(tomography, all_four_methods_recover_the_phantom)
{
    assert_ct_recovers_phantom(ct_on_cpu);
}

Test(tomography, a_spoilt_slice_leaves_the_others_alone)
{
    assert_ct_slices_are_independent(ct_on_cpu);
}

Test(tomography, projection_gives_the_phantoms_line_integrals)
{
    enum { SIDE = 128 };
    static float slice[SIDE * SIDE];
    lks_ct_options o = ct_options(LKS_CT_PROJECT, 1, SIDE, 25, 140);
    o.center = 72.4;
    const double *theta = ct_angles(o.angles, 360, 0.5);
    phantom_slice(SIDE, slice);
    const float *projected = ct_on_cpu(&o, slice, theta), *analytic = ct_phantom_sinogram(&o, theta);
    for (int64_t i = 0; i < o.angles * o.bins; i++) /* of a peak near 65 */
        cr_assert_float_eq(projected[i], analytic[i], 0.15);
}

/* With too short a period, a point at one end of the detector would come back near the other. */
Test(tomography, dfi_does_not_wrap_around)
{
    enum { BINS = 64 };
    float sinogram[BINS] = {1};
    for (int side = BINS; side <= 5 * BINS; side += 4 * BINS) {
        lks_ct_options o = ct_options(LKS_CT_DFI, 1, side, 1, BINS);
        const float *slice = ct_on_cpu(&o, sinogram, NULL);
        for (int column = 0; column < side; column++) {
            int k = column - (side - BINS) / 2;
            cr_assert_float_eq(slice[column],
                               k == 0  ? M_PI / 4
                               : k % 2 ? -1 / (M_PI * k * k)
                                       : 0,
                               5e-5, "bin %d", k);
        }
    }
}

/* The bound holds the reference, and is tight enough to show one angle lost from 64. */
Test(tomography, the_error_bound_tells_right_from_wrong)
{
    enum { SIDE = 64, PIXELS = SIDE * SIDE };
    static double bound[PIXELS], truth[PIXELS];
    static int64_t index[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        index[i] = i;
    for (lks_ct_operation operation = LKS_CT_PROJECT; operation <= LKS_CT_SART; operation++) {
        lks_ct_options o = ct_options(operation, 1, SIDE, SIDE, SIDE);
        const double *theta = ct_angles(SIDE, 180, 0);
        float *in = ct_random(PIXELS, 9);
        ASSERT_OK(ct_oracle(&o, in, theta, PIXELS, index, truth));
        ASSERT_OK(ct_error_bound(&o, in, theta, 0, false, bound));
        const float *right = ct_on_cpu(&o, in, theta);
        for (int k = 0; k < SIDE; k++)
            in[20 * SIDE + k] = 0;
        const float *wrong = ct_on_cpu(&o, in, theta);
        int caught = 0;
        for (int i = 0; i < PIXELS; i++) {
            cr_assert(fabs(right[i] - truth[i]) <= bound[i]);
            caught += fabs(wrong[i] - truth[i]) > bound[i];
        }
        cr_assert(caught > PIXELS / 2, "operation %d: %d", (int)operation, caught);
    }
}

#define ASSERT_REFUSED(field, value, words)                                                                  \
    do {                                                                                                     \
        lks_ct_options changed = o;                                                                          \
        changed.field = value;                                                                               \
        ASSERT_FAILS(lks_ct_cpu_create(&changed, &plan), LKS_ERROR_ARGUMENT, words);                         \
    } while (0)

Test(tomography, bad_arguments_are_refused)
{
    lks_ct_options o = ct_options(LKS_CT_SIRT, 1, 2, 2, 2);
    lks_ct_cpu *plan = NULL;
    ASSERT_REFUSED(size, 8, "options.size");
    ASSERT_REFUSED(side, 0, "side is 0");
    ASSERT_REFUSED(bins, 100001, "bins is 100001");
    ASSERT_REFUSED(angles, -1, "angles is -1");
    ASSERT_REFUSED(batch, INT64_MAX, "batch is");
    ASSERT_REFUSED(center, NAN, "center is");
    ASSERT_REFUSED(relax, 2.5, "diverges");
    ASSERT_REFUSED(iterations, 0, "iterations is 0");
    ASSERT_REFUSED(operation, 6, "unknown");
    ASSERT_REFUSED(kernel, LKS_CT_KERNEL_TEXTURE, "no kernel 1");
    ASSERT_REFUSED(rings, 20, "odd width");
    ASSERT_REFUSED(rings, -1, "odd width");
    ASSERT_REFUSED(rings, 257, "up to 255");
    o.operation = LKS_CT_FBP;
    o.center = -1;
    ASSERT_REFUSED(filter, 5, "filter 5");
    ASSERT_REFUSED(weights, LKS_CT_WEIGHTS_OFFSET, "axis on the detector");
    o.padding = LKS_CT_PADDING_EDGE;
    ASSERT_REFUSED(bins, 60000, "after padding is 120000");
    float data[8] = {0};
    ASSERT_OK(lks_ct_cpu_create(&o, &plan));
    ASSERT_FAILS(lks_ct_cpu_run(plan, NULL, NULL, data), LKS_ERROR_ARGUMENT, "in is NULL");
    ASSERT_FAILS(lks_ct_cpu_run(plan, data, NULL, data + 3), LKS_ERROR_ARGUMENT, "overlap");
    ASSERT_FAILS(lks_ct_cpu_run(plan, data, (double[]){0, INFINITY}, data + 4), LKS_ERROR_ARGUMENT,
                 "theta[1] is inf");
    lks_ct_cpu_destroy(plan);
}
