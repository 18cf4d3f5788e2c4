#include "tests/support/lightfield.h"

#include "fixtures/lightfield/synthetic.h"

#include <math.h>
#include <string.h>

static lks_status on_cpu(const lf_scene *s, lf_operation operation, float *out, const char **summary)
{
    lks_lightfield_cpu *plan;
    int64_t frames = s->options.frames;
    TRY(lks_lightfield_cpu_create(&s->options, s->psf, s->psf_adjoint, &plan));
    *summary = until_the_end(text_of("%s", lks_lightfield_cpu_summary(plan)));
    lks_lightfield_method method = lf_method_of(operation);
    lks_status status =
        operation == LF_PROJECT ? lks_lightfield_cpu_project(plan, frames, s->volume, out)
        : operation == LF_BACKPROJECT
            ? lks_lightfield_cpu_backproject(plan, frames, s->image, out)
            : lks_lightfield_cpu_deconvolve(plan, method, s->iterations, frames, s->image, out);
    lks_lightfield_cpu_destroy(plan);
    return status;
}

Test(lightfield, the_oracle_projects_a_point_to_its_kernel)
{
    lf_scene s = lf_make_scene(1, 2, 9, 12, 3, 5, false);
    lf_definition d = {2, 9, 12, 3, 5, s.psf, NULL, 0};
    float volume[2][9][12] = {[1][4][8] = 2};
    const float(*psf)[3][3][5][5] = (const void *)s.psf;
    for (int p = 0; p < 9; p++)
        for (int q = 0; q < 12; q++) {
            bool lit = abs(p - 4) <= 2 && abs(q - 8) <= 2;
            cr_assert_eq(lf_project_oracle(&d, volume[0][0], p * 12 + q),
                         lit ? 2 * psf[1][1][2][p - 2][q - 6] : 0);
        }
}

Test(lightfield, the_oracles_are_adjoint)
{
    lf_scene s = lf_make_scene(1, 3, 14, 11, 5, 9, false);
    lf_definition d = {3, 14, 11, 5, 9, s.psf, NULL, 0};
    double forward = 0, back = 0;
    for (int i = 0; i < 14 * 11; i++)
        forward += lf_project_oracle(&d, s.volume, i) * s.image[i];
    for (int i = 0; i < 3 * 14 * 11; i++)
        back += lf_backproject_oracle(&d, s.image, i) * s.volume[i];
    cr_assert_lt(fabs(forward - back), 1e-12 * fabs(back));
}

Test(lightfield, the_generated_psf_has_the_benchmarks_supports)
{
    lks_lightfield_options o = {.planes = 25, .lenslet = 19, .side = 191};
    int planes_with[192] = {0};
    for (int z = 0; z < 25; z++)
        planes_with[lf_synthetic_side(&o, z)]++;
    cr_assert(planes_with[77] == 9 && planes_with[115] == 6 && planes_with[153] == 4 &&
              planes_with[191] == 6);
}

Test(lightfield, agrees_with_the_oracle)
{
    lf_test_shapes(on_cpu, LKS_LIGHTFIELD_KERNEL_BEST);
}

Test(lightfield, memory_limits_change_the_plan_and_not_the_answer)
{
    const char *summaries = lf_test_memory_limits(on_cpu, LKS_LIGHTFIELD_KERNEL_BEST);
    assert_has(summaries, "3 frames at a time");
    assert_has(summaries, "1 frame and 1 plane at a time");
}

Test(lightfield, dark_frames_stay_finite_and_not_negative)
{
    lf_test_dark_frames(on_cpu, LKS_LIGHTFIELD_KERNEL_BEST);
}

Test(lightfield, the_mask_leaves_out_the_lenslets_corners)
{
    lf_test_mask(on_cpu, LKS_LIGHTFIELD_KERNEL_BEST);
}

Test(lightfield, the_psf_is_inspected)
{
    lf_test_psf_inspection(on_cpu);
}

Test(lightfield, rl_keeps_the_total_light)
{
    lf_scene s = lf_make_scene(1, 3, 30, 30, 5, 11, true);
    float volume[3 * 30 * 30], image[30 * 30];
    const char *summary;
    ASSERT_OK(on_cpu(&s, LF_RL, volume, &summary));
    s.volume = volume;
    ASSERT_OK(on_cpu(&s, LF_PROJECT, image, &summary));
    double measured = 0, explained = 0;
    for (int i = 0; i < 30 * 30; i++) {
        measured += fmax(s.image[i], 0);
        explained += image[i];
    }
    cr_assert_float_eq(explained, measured, 1e-5 * measured);
}

Test(lightfield, bad_arguments_are_named)
{
    lf_scene s = lf_make_scene(2, 1, 6, 7, 3, 3, true), bad = s;
    float out[2 * 6 * 7];
    const char *summary;
    bad.options.lenslet = 4;
    ASSERT_FAILS(on_cpu(&bad, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT, "N, is 4; it must be odd");
    bad = s;
    bad.options.side = 2;
    ASSERT_FAILS(on_cpu(&bad, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT, "S, is 2; it must be odd");
    bad = s;
    bad.options.frames = INT64_MAX;
    ASSERT_FAILS(on_cpu(&bad, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT, "overflows");
    bad = s;
    bad.options.projections_only = 1;
    ASSERT_FAILS(on_cpu(&bad, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT, "projections_only");
    bad = s;
    bad.iterations = -1;
    ASSERT_FAILS(on_cpu(&bad, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT, "iterations is -1");
    ASSERT_FAILS(on_cpu(&s, LF_ISRA, s.image + 1, &summary), LKS_ERROR_ARGUMENT, "overlap");
    ASSERT_FAILS(on_cpu(&s, LF_ISRA, NULL, &summary), LKS_ERROR_ARGUMENT, "NULL");
    s.image[6 * 7 + 2 * 7 + 5] = NAN;
    ASSERT_FAILS(on_cpu(&s, LF_ISRA, out, &summary), LKS_ERROR_ARGUMENT,
                 "NaN in frame 1, at row 2 and column 5");
}
