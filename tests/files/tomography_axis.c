#include "compare/files/tomography/axis.h"

#include "tests/support/tomography.h"

#include <math.h>

enum { BINS = 256 };

typedef struct {
    int64_t side, angles;
    double center, arc, jitter;
    double noise, background; /* against a peak near side / 2 */
    int dead_bin;
    const char *evidence;
    double slope; /* of the background, across the detector */
} scan;

static lks_status find(scan s, rotation_axis *axis)
{
    lks_ct_options o = ct_options(LKS_CT_FBP, 1, s.side, s.angles, BINS);
    o.center = s.center;
    const double *theta = ct_angles(s.angles, s.arc, s.jitter);
    const float *clean = ct_phantom_sinogram(&o, theta), *noise = ct_random(s.angles * BINS, 2);
    double *sinogram = until_the_end(zeroed(s.angles * BINS, sizeof *sinogram));
    for (int64_t i = 0; i < s.angles * BINS; i++)
        sinogram[i] = s.dead_bin && i % BINS == s.dead_bin ? 1000
                                                           : clean[i] + s.noise * noise[i] + s.background +
                                                                 s.slope * (double)(i % BINS) / BINS;
    return find_axis(sinogram, theta, s.angles, BINS, axis);
}

Test(axis, is_found_within_half_a_bin)
{
    static const scan scans[] = {{200, 180, 127.5, 180, 0, 0, 0, 0, "mass", 0},
                                 {160, 90, 101.3, 180, 0.5, 0, 0, 0, "mass", 0},
                                 {160, 200, 150.8, -360, 20, 4, 0, 0, "mass", 0.4},
                                 {180, 120, 120.2, 120, 0, 1, 0.5, 30, "mass", 0.1},
                                 {3, 60, 90.4, 180, 0, 0, 0, 0, "mass", 0},
                                 {400, 180, 140.6, 180, 0, 0, 0, 0, "opposite", 0},
                                 {400, 360, 118.1, 180, 0.3, 1, 0, 77, "opposite", 0.1},
                                 {400, 181, 51.7, 360, 0, 2, 0, 0, "opposite", 0.2},
                                 {160, 180, 109.9, 180, 0, 1, 20, 0, "opposite", 0.1},
                                 {160, 180, 109.9, 180, 0, 1, 0, 0, "opposite", 20},
                                 {400, 180, 140.6, 180, 0, 1, 5, 0, "opposite", -40},
                                 {400, 181, 51.7, 360, 0, 2, 0, 0, "opposite", 60}};
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        rotation_axis axis;
        ASSERT_OK(find(scans[i], &axis));
        cr_expect_float_eq(axis.center, scans[i].center, 0.5, "scan %zu: %g", i, axis.center);
        assert_has(axis.evidence, scans[i].evidence);
    }
}

Test(axis, is_not_guessed_where_the_data_cannot_tell)
{
    rotation_axis axis;
    static const double blank[4 * BINS], theta[] = {0, 60, 120, 180};
    ASSERT_FAILS(find_axis(blank, theta, 4, BINS, &axis), LKS_ERROR_ARGUMENT, "blank");
    ASSERT_FAILS(find_axis(blank, theta, 1, BINS, &axis), LKS_ERROR_ARGUMENT, "at least 2 angles");
    ASSERT_FAILS(find((scan){.side = 160, .angles = 50, .center = 120, .arc = 20}, &axis), LKS_ERROR_ARGUMENT,
                 "span too little");
    ASSERT_FAILS(find((scan){.side = 400, .angles = 50, .center = 120, .arc = 120}, &axis),
                 LKS_ERROR_ARGUMENT, "past the detector");
    ASSERT_FAILS(find((scan){.side = 1, .angles = 90, .center = -50, .arc = 180, .noise = 1}, &axis),
                 LKS_ERROR_ARGUMENT, "no two opposite");
}
