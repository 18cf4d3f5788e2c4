/* A camera's frames: rectifying them, and noticing when they have not been. */
#include "tests/support/arrays.h"
#include "tests/support/support.h"

#include <math.h>

enum { N = 7, S = 2 * N + 1, SIDE = 10 * N };

/* A round pupil under each lenslet, with a soft edge. */
static double pupil(double y, double x, double period)
{
    double radius = hypot(remainder(y, period), remainder(x, period)) / period;
    return fmin(fmax((0.5 - radius) * 8, 0), 1);
}

/* Light from the neighbouring lenslets leaves little contrast, as in a real PSF. */
static void save_psf(void)
{
    static double psf[N][N][S][S];
    for (int i = 0; i < N * N * N * N; i++) {
        int b = i / (N * N * N), a = i / (N * N) % N, y = i / N % N, x = i % N;
        psf[b][a][N + y - b][N + x - a] = 0.8 + pupil(y - (N - 1) / 2.0, x - (N - 1) / 2.0, N);
    }
    save_scratch_array("psf.npy", LKS_F32, LKS_SHAPE(1, N, N, S, S), ***psf);
}

/* The camera's dark level is five times the signal, and the scene brightens to the right. */
static const char *said_of(double centre_y, double centre_x, double period)
{
    static double frame[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            frame[y][x] = 500 + (60 + x) * pupil(y - centre_y, x - centre_x, period);
    save_scratch_array("y.npy", LKS_U16, LKS_SHAPE(SIDE, SIDE), *frame);
    return shell_exits(0, "cd $SCRATCH && lockstep run lf-backproject image=y.npy psf=psf.npy volume=v.npy");
}

Test(lightfield_frames, a_frame_off_the_grid_is_noticed_until_it_is_rectified)
{
    save_psf();
    assert_lacks(said_of(3.5, 2.6, N), "warning");
    assert_has(said_of(1, 6, N), "about +3 pixels in x and -2 in y");
    assert_has(said_of(4.2, 1.5, 9.3), "about 9.3 pixels apart, and the PSF's 7");
    assert_lacks(
        shell_exits(
            0, "cd $SCRATCH && lockstep run lf-rectify raw=y.npy center_y=4.2 center_x=1.5 period=9.3 "
               "lenslet=7 image=r.npy && lockstep run lf-backproject image=r.npy psf=psf.npy volume=v.npy"),
        "warning");
}

/* Bilinear sampling is exact on a ramp, so each pixel says where it was taken from. */
Test(lightfield_frames, rectifying_keeps_every_whole_lenslet)
{
    enum { FRAMES = 2, HEIGHT = 21, WIDTH = 30 };
    static double raw[FRAMES][HEIGHT][WIDTH];
    for (int f = 0; f < FRAMES; f++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                raw[f][y][x] = 5000 * f + 100 * y + x;
    save_scratch_array("raw.npy", LKS_U16, LKS_SHAPE(FRAMES, HEIGHT, WIDTH), **raw);
    /* The rows' centres are 1.4 to 18.2, and the first sample is on the edge. The columns' are 4.9 to 25.9.
     */
    shell_exits(
        0,
        "cd $SCRATCH && lockstep run lf-rectify raw=raw.npy center_y=9.8 center_x=17.5 period=4.2 lenslet=3 "
        "image=r.npy --part 1");
    const double *got = load_scratch_array("r.npy", LKS_F32, LKS_SHAPE(FRAMES, 15, 18));
    for (int f = 0; f < FRAMES; f++)
        for (int y = 0; y < 15; y++)
            for (int x = 0; x < 18; x++)
                cr_assert_lt(fabs(got[(f * 15 + y) * 18 + x] - (5000 * f + 140 * y + 3.5 + 1.4 * x)), 2e-3);
    assert_has(
        shell_exits(
            2,
            "cd $SCRATCH && lockstep run lf-rectify raw=raw.npy center_y=9 center_x=9 lenslet=3 image=r.npy"),
        "needs period");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep run lf-rectify raw=raw.npy center_y=9 center_x=9 "
                              "period=50 lenslet=3 image=r.npy"),
               "no whole lenslet");
}
