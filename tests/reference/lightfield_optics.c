#include "common/lightfield/optics.h"
#include "reference/lightfield/optics_oracle.h"
#include "tests/support/gpu_copy.h"

/* Two microscopes of fast-light-field's. */
static const lks_lightfield_optics water = {sizeof water, 22.222, 0.5, 125, 3125, 0.52, 1.33, 19, 1, 0},
                                   dry = {sizeof dry, 40, 0.95, 150, 3000, 0.52, 1, 15, 1, 0};

static int64_t reach_at(const lks_lightfield_optics *o, double z)
{
    int64_t reach = 0;
    ASSERT_OK(lks_lightfield_psf_reach(o, &z, &reach));
    return reach;
}

static int64_t taps_of(const lks_lightfield_optics *o)
{
    return o->planes * lf_plane_taps(o->lenslet, 2 * o->reach * o->lenslet + 1);
}

static float *on_cpu(const lks_lightfield_optics *o, const double *depths)
{
    float *psf = until_the_end(zeroed(taps_of(o), sizeof *psf));
    ASSERT_OK(lks_lightfield_cpu_psf(o, depths, psf));
    return psf;
}

static lks_lightfield_optics sized(lks_lightfield_optics o, int64_t planes, int64_t n, int64_t reach)
{
    o.planes = planes;
    o.lenslet = n;
    o.reach = reach;
    return o;
}

Test(lightfield_optics, kernels_are_as_large_as_fast_light_fields)
{
    cr_assert_eq(reach_at(&water, 60), 5);
    cr_assert_eq(reach_at(&dry, -24), 13);
    cr_assert_eq(reach_at(&water, 0), 1);
}

/* An even number of Fresnel zones leaves the axis dark. The disc is a little wider than its rays.
 */
Test(lightfield_optics, a_dark_centre_does_not_end_the_kernel)
{
    lks_lightfield_optics o = water;
    o.aperture = 0.2;
    double angle = asin(o.aperture / o.index), z = 8 * o.wavelength / (o.index * (1 - cos(angle)));
    double geometric = o.magnification * z * tan(angle) / o.pitch, reach = (double)reach_at(&o, z);
    cr_assert(reach >= geometric && reach < geometric + 3, "%g lenslets for %g", reach, geometric);
}

Test(lightfield_optics, agrees_with_the_oracle_to_rounding)
{
    const double depths[] = {-9, 0, 2.5};
    const lks_lightfield_optics microscopes[] = {sized(dry, 3, 3, 3), sized(water, 1, 5, 1)};
    for (const lks_lightfield_optics *o = microscopes; o < microscopes + COUNT_OF(microscopes); o++) {
        const float *psf = on_cpu(o, depths);
        double *truth = until_the_end(zeroed(taps_of(o), sizeof *truth));
        ASSERT_OK(lf_psf_oracle(o, depths, truth));
        for (int64_t i = 0; i < taps_of(o); i++)
            cr_assert(fabs(psf[i] - truth[i]) <= 7e-8 * truth[i], "tap %ld is %.9g, not %.9g", i, psf[i],
                      truth[i]);
    }
}

/* A ray that meets a lenslet x from the axis, from an image z M^2 / n away, lands f x n / (z M^2) off centre.
 */
Test(lightfield_optics, a_defocused_point_lights_each_lenslet_where_its_ray_lands)
{
    enum { N = 9, REACH = 4, S = 2 * REACH * N + 1 };
    lks_lightfield_optics o = sized(water, 2, N, REACH);
    const double depths[] = {-60, 60};
    const float(*psf)[N][N][S][S] = (const void *)on_cpu(&o, depths);
    for (int z = 0; z < 2; z++) {
        const float *row = &psf[z][N / 2][N / 2][S / 2][S / 2 + 2 * N];
        int brightest = 0;
        for (int x = -N / 2; x <= N / 2; x++)
            brightest = row[x] > row[brightest] ? x : brightest;
        double ray = o.focal_length * 2 * N * o.index / (depths[z] * o.magnification * o.magnification);
        cr_assert_lt(fabs(brightest - ray), 1, "%d, not %g", brightest, ray);
    }
}

Test(lightfield_optics, the_bound_tells_a_depth_that_is_slightly_out)
{
    lks_lightfield_optics o = sized(water, 1, 5, 2);
    double *bound = until_the_end(zeroed(taps_of(&o), sizeof *bound));
    ASSERT_OK(lf_psf_bound(&o, &(double){20.1}, 0, bound));
    const float *psf = on_cpu(&o, &(double){20.1}), *rounded = on_cpu(&o, &(double){20.1F}),
                *moved = on_cpu(&o, &(double){20.11});
    int64_t beyond = 0;
    for (int64_t i = 0; i < taps_of(&o); i++) {
        cr_assert(fabsf(rounded[i] - psf[i]) <= bound[i]);
        beyond += fabsf(moved[i] - psf[i]) > bound[i];
    }
    cr_assert_gt(beyond, 100);
}

Test(lightfield_optics, wrong_units_are_named)
{
    static const struct {
        size_t field;
        double value;
        const char *message;
    } faults[] = {
        {offsetof(lks_lightfield_optics, wavelength), 520, "wavelength is 520; it is in micrometres"},
        {offsetof(lks_lightfield_optics, focal_length), 3.125, "focal_length is 3.125"},
        {offsetof(lks_lightfield_optics, pitch), 125e-6, "pitch is 0.000125"},
        {offsetof(lks_lightfield_optics, aperture), 1.4, "less than the medium's index"},
        {offsetof(lks_lightfield_optics, magnification), NAN, "magnification is nan"}};
    int64_t reach = 0;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        lks_lightfield_optics o = water;
        *(double *)((char *)&o + faults[i].field) = faults[i].value;
        ASSERT_FAILS(lks_lightfield_psf_reach(&o, &(double){0}, &reach), LKS_ERROR_ARGUMENT,
                     faults[i].message);
    }
    ASSERT_FAILS(lks_lightfield_psf_reach(&water, &(double){60000}, &reach), LKS_ERROR_ARGUMENT,
                 "micrometres");
    ASSERT_FAILS(lks_lightfield_psf_reach(&water, &(double){NAN}, &reach), LKS_ERROR_ARGUMENT, "depths[0]");
}

Test(gpu_lightfield_optics, agrees_with_the_cpu_to_rounding, .init = need_gpu)
{
    const double depths[] = {-14, 0, 5};
    const lks_lightfield_optics microscopes[] = {sized(dry, 3, 7, 6), sized(water, 3, 1, 1),
                                                 sized(water, 2, 19, 2)};
    for (const lks_lightfield_optics *o = microscopes; o < microscopes + COUNT_OF(microscopes); o++) {
        const float *expected = on_cpu(o, depths);
        float *psf = until_the_end(zeroed(taps_of(o), sizeof *psf));
        gpu_copy copy = copy_to_gpu(psf, taps_of(o) * sizeof *psf);
        ASSERT_OK(lks_lightfield_cuda_psf(o, depths, copy.data, cuda_device()->stream()));
        take_from_gpu(copy, psf);
        int64_t i = 0;
        while (i < taps_of(o) && fabsf(psf[i] - expected[i]) <= 0x1p-23 * expected[i])
            i++;
        cr_assert(i == taps_of(o), "tap %ld is %.9g, not %.9g", i, psf[i], expected[i]);
    }
}
