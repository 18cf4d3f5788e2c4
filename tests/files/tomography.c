/* The tomography cases on the command line. */
#include "tests/support/tomography.h"

#include "compare/files/files.h"

#include <math.h>

static void save(const char *name, lks_type type, lks_shape shape, const void *data)
{
    ASSERT_OK(array_save(scratch_path(name), &(array){.type = type, .shape = shape, .data = (void *)data}));
}

static float *load(const char *name, const char *shape)
{
    array a;
    ASSERT_OK(array_load(scratch_path(name), &a));
    cr_assert_str_eq(shape_as_text(&a.shape).text, shape);
    return until_the_end(a.data);
}

static const char *lockstep(int status, const char *words)
{
    return shell_exits(status, "cd $SCRATCH && lockstep %s", words);
}

Test(tomography_files, sizes_and_the_axis_follow_the_files)
{
    const float *slices = ct_random(2L * 9 * 9, 1);
    save("one.npy", LKS_F32, LKS_SHAPE(9, 9), slices);
    save("stack.npy", LKS_F32, LKS_SHAPE(1, 9, 9), slices);
    lockstep(0, "run ct-project slice=one.npy angles=5 sinogram=a.npy");
    lks_ct_options o = ct_options(LKS_CT_PROJECT, 1, 9, 5, 9);
    const float *expected = ct_on_cpu(&o, slices, NULL), *actual = load("a.npy", "5x9");
    for (int i = 0; i < 5 * 9; i++)
        cr_assert_float_eq(actual[i], expected[i], 1e-5);
    lockstep(0, "run ct-project slice=stack.npy angles=5 bins=14 sinogram=b.npy");
    lockstep(0, "run ct-backproject sinogram=b.npy slice=c.npy");
    load("c.npy", "1x14x14");
    lockstep(0, "run ct-reconstruct sinogram=a.npy size=3 method=sart slice=d.npy");
    load("d.npy", "3x3");
}

Test(tomography_files, uneven_angles_and_full_turns_are_reconstructed)
{
    lks_ct_options o = ct_options(LKS_CT_FBP, 1, 80, 91, 96);
    o.center = 51.6;
    const double *theta = ct_angles(o.angles, 180, 0.5);
    save("theta.npy", LKS_F64, LKS_SHAPE(o.angles), theta);
    save("uneven.npy", LKS_F32, LKS_SHAPE(o.angles, o.bins), ct_phantom_sinogram(&o, theta));
    save("full.npy", LKS_F32, LKS_SHAPE(o.angles, o.bins),
         ct_phantom_sinogram(&o, ct_angles(o.angles, 360, 0)));
    lockstep(0, "run ct-reconstruct sinogram=uneven.npy theta=theta.npy size=80 center=auto method=sirt "
                "iterations=100 relax=1.8 slice=a.npy");
    lockstep(0, "run ct-reconstruct sinogram=full.npy arc=360 size=80 center=auto slice=b.npy");
    cr_assert_lt(ct_phantom_error(80, load("a.npy", "80x80")), 0.007);
    cr_assert_lt(ct_phantom_error(80, load("b.npy", "80x80")), 0.007);
}

/* Large enough to be streamed in parts, the last of them short. */
Test(tomography_files, a_long_stack_keeps_its_order)
{
    lks_ct_options o = ct_options(LKS_CT_BACKPROJECT, 1001, 3, 2, 6000);
    const float *sinograms = ct_random(o.batch * o.angles * o.bins, 2),
                *expected = ct_on_cpu(&o, sinograms, NULL);
    save("in.npy", LKS_F32, LKS_SHAPE(o.batch, o.angles, o.bins), sinograms);
    lockstep(0, "run ct-backproject sinogram=in.npy size=3 slice=out.npy");
    const float *actual = load("out.npy", "1001x3x3");
    for (int i = 0; i < 1001 * 9; i++)
        cr_assert_float_eq(actual[i], expected[i], 1e-6);
}

Test(tomography_files, bad_input_is_refused_or_pointed_out)
{
    float *sinogram = ct_random(12L * 10, 1);
    save("in.npy", LKS_F32, LKS_SHAPE(12, 10), sinogram);
    sinogram[17] = NAN;
    save("nan.npy", LKS_F32, LKS_SHAPE(12, 10), sinogram);
    double *theta = ct_angles(12, M_PI, 0);
    save("radians.npy", LKS_F64, LKS_SHAPE(12), theta);
    save("few.npy", LKS_F64, LKS_SHAPE(11), theta);
    theta[3] = INFINITY;
    save("inf.npy", LKS_F64, LKS_SHAPE(12), theta);
    static const struct {
        int status;
        const char *words, *message;
    } commands[] = {{2, "sinogram=nan.npy", "NaN or infinity"},
                    {2, "sinogram=in.npy theta=inf.npy", "theta[3] is inf"},
                    {2, "sinogram=in.npy theta=few.npy", "theta is 11"},
                    {2, "sinogram=in.npy theta=few.npy center=auto", "one angle for each"},
                    {2, "sinogram=in.npy theta=radians.npy arc=360", "not both"},
                    {2, "sinogram=in.npy batch=2", "no stack"},
                    {2, "sinogram=in.npy method=sirt relax=3", "diverges"},
                    {2, "sinogram=- center=auto <in.npy", "read twice"},
                    {0, "sinogram=in.npy method=sirt filter=hann", "does not use"},
                    {0, "sinogram=in.npy weights=offset", "needs a full turn"},
                    {0, "sinogram=in.npy theta=radians.npy", "radians"},
                    {0, "sinogram=in.npy center=12", "off the detector"}};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_has(lockstep(commands[i].status,
                            until_the_end(text_of("run ct-reconstruct slice=out.npy %s", commands[i].words))),
                   commands[i].message);
}

Test(tomography_files, a_note_says_when_the_axis_or_the_arc_is_not_the_default)
{
    enum { VIEWS = 180, WIDTH = 100 };
    static const struct {
        double center, arc;
        const char *remedy;
    } scans[] = {{54, 180, "center=auto"}, {45, 180, "center=45"}, {49.5, 360, "arc=360"}};
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        double *theta = ct_angles(VIEWS, scans[i].arc, 0);
        float *sinogram = until_the_end(zeroed((size_t)VIEWS * WIDTH, sizeof *sinogram));
        for (int at = 0; at < VIEWS * WIDTH; at++) {
            double u = (double)(at % WIDTH) - scans[i].center - 10 * cos(theta[at / WIDTH] * M_PI / 180);
            sinogram[at] = (float)sqrt(fmax(20 * 20 - u * u, 0));
        }
        save("in.npy", LKS_F32, LKS_SHAPE(VIEWS, WIDTH), sinogram);
        static const char run[] = "cd $SCRATCH && lockstep run ct-reconstruct sinogram=in.npy slice=out.npy";
        assert_has(shell_exits(0, run), "don't mirror each other");
        assert_lacks(shell_exits(0, "%s %s", run, scans[i].remedy), "don't mirror each other");
    }
}

/* Each fault draws the note that names its option, and with that option there is nothing more to say. */
Test(tomography_files, a_note_points_to_the_option_that_a_scan_needs)
{
    static const struct {
        int64_t bins;
        double center, arc;
        int dead_bin;
        const char *words, *option, *shape;
    } scans[] = {{80, 39.5, 230, 0, "", "weights=gaps", "80x80"},
                 {50, 9.5, 360, 0, "", "weights=offset", "80x80"},
                 {30, 14.5, 180, 0, "", "padding=edge", "30x30"},
                 {80, 39.5, 180, 33, "", "bad_columns=mend", "80x80"},
                 {80, 39.5, 180, 0, "method=sart iterations=1", "shuffle=yes", "80x80"}};
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        lks_ct_options o = ct_options(LKS_CT_FBP, 1, 80, 180, scans[i].bins);
        o.center = scans[i].center;
        float *sinogram = ct_phantom_sinogram(&o, ct_angles(o.angles, scans[i].arc, 0));
        for (int64_t angle = 0; scans[i].dead_bin && angle < o.angles; angle++)
            sinogram[angle * o.bins + scans[i].dead_bin] = 0;
        save("in.npy", LKS_F32, LKS_SHAPE(o.angles, o.bins), sinogram);
        char *words =
            until_the_end(text_of("run ct-reconstruct sinogram=in.npy slice=out.npy center=%g arc=%g %s ",
                                  o.center, scans[i].arc, scans[i].words));
        assert_has(lockstep(0, words), scans[i].option);
        assert_lacks(lockstep(0, until_the_end(text_of("%s %s", words, scans[i].option))), "note:");
        const float *slice = load("out.npy", scans[i].shape);
        cr_assert(o.bins < 40 || ct_phantom_error(80, slice) < 0.02, "%s", scans[i].option);
    }
}

Test(tomography_files, angles_are_taken_from_a_log_by_their_columns_name)
{
    save("in.npy", LKS_F32, LKS_SHAPE(3, 8), ct_random(3L * 8, 1));
    write_scratch("plain.csv", "0\n50.5\n120\n");
    write_scratch(
        "log.csv",
        "frame,time,Angle (deg),current\n1,10:02:11,0,300.2\n2,10:02:12,50.5,300.1\n3,10:02:13,120,300\n");
    lockstep(0, "run ct-backproject/reference sinogram=in.npy theta=plain.csv slice=a.npy");
    lockstep(0, "run ct-backproject/reference sinogram=in.npy theta=log.csv slice=b.npy && cmp a.npy b.npy");
}
