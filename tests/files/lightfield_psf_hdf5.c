/* From a microscope's optics to its PSF's file, and on to a volume. */
#include "compare/files/lightfield/psf_file.h"
#include "tests/files/samples.h"
#include "tests/support/arrays.h"

#include <hdf5.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static void read_variable(const char *path, const char *name, double *values)
{
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), set = H5Dopen2(file, name, H5P_DEFAULT);
    cr_assert_geq(H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0, "%s", name);
    cr_assert_gt(H5Aexists(set, "MATLAB_class"), 0);
    H5Dclose(set);
    H5Fclose(file);
}

Test(lightfield_psf_files, a_computed_psf_is_matlabs_and_gives_its_volumes_their_size)
{
    enum { Z = 3, N = 5, S = 31, SIDE = 20 };
    need_format(".tif");
    const char *said = shell_exits(
        0, "cd $SCRATCH && lockstep run lf-psf lenslet=5 magnification=20 depths=0..35:17.5 psf=p.mat");
    assert_has(said, "taken to have aperture=0.5");
    cr_assert_str_eq(shell_exits(0, "head -c 19 $SCRATCH/p.mat; tail -c +126 $SCRATCH/p.mat | head -c 3"),
                     "MATLAB 7.3 MAT-file\2IM");
    static double ranges[2][Z], taps[Z][N][N][S][S];
    static float computed[Z][N][N][S][S];
    read_variable(scratch_path("p.mat"), "CAindex", *ranges);
    cr_assert_arr_eq(ranges, ((double[]){6, 6, 1, 26, 26, 31}), sizeof ranges);
    read_variable(scratch_path("p.mat"), "H", ****taps);
    lks_lightfield_optics o = {sizeof o, 20, 0.5, 125, 3125, 0.52, 1.33, N, Z, 3};
    ASSERT_OK(lks_lightfield_cpu_psf(&o, (double[]){0, 17.5, 35}, (float *)computed));
    for (size_t i = 0; i < sizeof taps / sizeof(double); i++)
        cr_assert(fabs(((double *)taps)[i] - ((float *)computed)[i]) < 1e-7);

    save_scratch_array("y.npy", LKS_F32, LKS_SHAPE(SIDE, SIDE), NULL);
    shell_exits(0, "cd $SCRATCH && lockstep run lf-backproject image=y.npy psf=p.mat volume=exact.tif && "
                   "lockstep run lf-backproject image=y.npy psf=p.mat adjoint=stored volume=stored.tif");
    array exact = loaded(scratch_path("exact.tif")), stored = loaded(scratch_path("stored.tif"));
    for (int64_t i = 0; i < array_scalars(&exact); i++)
        cr_assert(fabsl(array_at(&exact, i) - array_at(&stored, i)) < 1e-4);
    /* 125 / (5 * 20) is 1.25 micrometres, or 0.8 pixels to one. */
    array file = bytes_of(scratch_path("exact.tif"));
    static const char described[] = "unit=micron\nspacing=17.5\n";
    cr_assert(memmem(file.data, array_bytes(&file), described, sizeof described - 1));
    cr_assert(memmem(file.data, array_bytes(&file), (uint32_t[]){800000, 1000000}, 8));
}

Test(lightfield_psf_files, bad_depths_are_named_and_leave_no_output)
{
    static const char *const faults[][2] = {{"depths=-60..60", "'-60..60' is no file, number or range"},
                                            {"depths=0..1:1e-9", "32768 depths at most"},
                                            {"depths=z.csv reach=2", "depths[1] is not finite"},
                                            {"depths=5 wavelength=520", "micrometres"}};
    write_scratch("z.csv", "0\nnan\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_has(shell_exits(2, "cd $SCRATCH && lockstep run lf-psf psf=p.mat %s", faults[i][0]),
                   faults[i][1]);
    assert_lacks(shell_exits(0, "ls -A $SCRATCH"), "p.mat");
}

/* Its last plane, at 60 micrometres, is the one that CAindex leaves whole. */
Test(lightfield_psf_files, the_psf_is_fast_light_fields)
{
    const char *path = "../shared/data/lightfield-psf.mat";
    if (access(path, R_OK) != 0)
        cr_skip_test("%s is not here", path);
    array theirs;
    voxel_size voxel;
    ASSERT_OK(lf_read_psf_file(path, "H", &theirs, &voxel));
    cr_assert(fabs(voxel.width - 0.296056) < 1e-6 && fabs(voxel.depth - 30) < 1e-9);
    int64_t taps = array_scalars(&theirs) / 3;
    float *ours = until_the_end(theirs.data);
    lks_lightfield_optics o = {sizeof o, 22.222, 0.5, 125, 3125, 0.52, 1.33, 19, 1, 5};
    ASSERT_OK(lks_lightfield_cpu_psf(&o, &(double){60}, ours));
    double error = 0, energy = 0;
    for (int64_t i = 0; i < taps; i++) {
        error += pow(ours[i] - ours[2 * taps + i], 2);
        energy += pow(ours[2 * taps + i], 2);
    }
    cr_assert_lt(sqrt(error / energy), 1e-6);
}
