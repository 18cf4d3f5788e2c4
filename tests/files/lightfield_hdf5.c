/* lockstep run on a microscope's files. */
#include "compare/files/files.h"
#include "compare/files/lightfield/psf_file.h"
#include "tests/support/lightfield.h"

#include <hdf5.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { Z = 2, N = 5, S = 11, FRAMES = 5, Y = 18, X = 21 };
typedef float psf_array[Z][N][N][S][S];

typedef struct {
    bool from_matlab;
    double nnum, ranges[Z][2];
    int planes;
} psf_file;

static const psf_file matlab = {true, N, {{3, 9}, {1, 11}}, Z}, reduced = {false, N, {{3, 9}, {1, 11}}, Z};

static void put_dataset(hid_t file, const char *name, hid_t stored, hid_t held, int rank,
                        const hsize_t *extent, const void *data)
{
    hid_t space = rank ? H5Screate_simple(rank, extent, NULL) : H5Screate(H5S_SCALAR);
    hid_t set = H5Dcreate2(file, name, stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    cr_assert_geq(H5Dwrite(set, held, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), 0);
    H5Dclose(set);
    H5Sclose(space);
}

static void put_psf(hid_t file, const char *name, const psf_file *how, const float *psf)
{
    static psf_array packed;
    const hsize_t n = how->from_matlab ? N : (N + 1) / 2, extent[] = {how->planes, n, n, S, S};
    for (hsize_t i = 0; i < Z * n * n; i++)
        memcpy((float *)packed + i * S * S, psf + ((i / n / n * N + i / n % n) * N + i % n) * S * S,
               sizeof ***packed);
    bool flat = how->planes == 1; /* MATLAB drops that axis */
    put_dataset(file, name, how->from_matlab ? H5T_IEEE_F64LE : H5T_IEEE_F32LE, H5T_NATIVE_FLOAT, 5 - flat,
                extent + flat, packed);
}

static const char *write_psf(const psf_file *how, const lf_scene *s)
{
    const char *path = scratch_path("PSFmatrix.mat");
    hid_t header = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(header, how->from_matlab ? 512 : 0);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, header, H5P_DEFAULT);
    put_psf(file, "H", how, s->psf);
    if (s->psf_adjoint)
        put_psf(file, "Ht", how, s->psf_adjoint);
    if (how->from_matlab) {
        double ranges[2 * Z];
        for (int i = 0; i < 2 * how->planes; i++)
            ranges[i] = how->ranges[i % how->planes][i / how->planes];
        put_dataset(file, "CAindex", H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, 2, (hsize_t[]){2, how->planes},
                    ranges);
        put_dataset(file, "Nnum", H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, 2, (hsize_t[]){1, 1}, &how->nnum);
    } else {
        hid_t flag = H5Tenum_create(H5T_NATIVE_INT8);
        H5Tenum_insert(flag, "FALSE", &(int8_t){0});
        H5Tenum_insert(flag, "TRUE", &(int8_t){1});
        put_dataset(file, "CAindex", H5T_STD_I64LE, H5T_NATIVE_DOUBLE, 2, (hsize_t[]){how->planes, 2},
                    how->ranges);
        put_dataset(file, "Nnum", H5T_STD_I64LE, H5T_NATIVE_DOUBLE, 0, NULL, &how->nnum);
        put_dataset(file, "ReducedMatrix", flag, flag, 0, NULL, &(int8_t){1});
        H5Tclose(flag);
    }
    H5Fclose(file);
    H5Pclose(header);
    return path;
}

Test(lightfield_files, both_kinds_of_psf_file_give_the_same_array)
{
    lf_scene s = lf_make_scene(1, Z, Y, X, N, S, true);
    psf_file kinds[] = {matlab, reduced, matlab};
    kinds[2].planes = 1;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        array psf;
        ASSERT_OK(lf_read_psf_file(write_psf(&kinds[k], &s), "H", &psf, NULL));
        lks_shape shape = LKS_SHAPE(kinds[k].planes, N, N, S, S);
        cr_assert(shapes_equal(&psf.shape, &shape));
        for (int i = 0; i < kinds[k].planes * N * N * S * S; i++) {
            bool cut = i < N * N * S * S && (abs(i % S - S / 2) > 3 || abs(i / S % S - S / 2) > 3);
            cr_assert_eq(array_at(&psf, i), cut ? 0 : s.psf[i], "kind %zu, tap %d", k, i);
        }
        array_free(&psf);
    }
}

Test(lightfield_files, kernels_that_were_never_stored_are_refused)
{
    lf_scene s = lf_make_scene(1, Z, Y, X, N, S, true);
    const char *path = write_psf(&matlab, &s);
    hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT),
          space = H5Screate_simple(5, (hsize_t[]){Z, N, N, 2001, 2001}, NULL);
    H5Dclose(H5Dcreate2(file, "Ht", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(space);
    H5Fclose(file);
    array psf;
    ASSERT_FAILS(lf_read_psf_file(path, "Ht", &psf, NULL), LKS_ERROR_ARGUMENT, "more than the file holds");
}

static void save(const char *name, lks_type type, lks_shape shape, float *values)
{
    array converted;
    ASSERT_OK(array_convert(&(array){.type = LKS_F32, .shape = shape, .data = values}, type, &converted));
    lks_status status = array_save(scratch_path(name), &converted);
    array_free(&converted);
    if (status.code == LKS_ERROR_UNAVAILABLE)
        cr_skip_test("%s", status.message);
    ASSERT_OK(status);
}

static const char *words;

static lks_status by_command(const lf_scene *s, lf_operation operation, float *out, const char **summary)
{
    array result;
    *summary = shell_exits(0, "cd $SCRATCH && lockstep run %s psf=PSFmatrix.mat %s=out.tif", words,
                           operation == LF_PROJECT ? "image" : "volume");
    TRY(array_load(scratch_path("out.tif"), &result));
    cr_assert(result.type == LKS_F32 &&
              result.shape.rank == 2 + (operation != LF_PROJECT) + (s->options.frames > 1));
    cr_assert_eq(array_scalars(&result), s->options.frames * Y * X * (operation == LF_PROJECT ? 1 : Z));
    memcpy(out, result.data, array_bytes(&result));
    array_free(&result);
    return success();
}

Test(lightfield_files, a_stack_of_frames_becomes_a_hyperstack)
{
    lf_scene s = lf_make_scene(FRAMES, Z, Y, X, N, S, true);
    psf_file whole = reduced;
    whole.ranges[0][0] = 1;
    whole.ranges[0][1] = S;
    for (int i = 0; i < FRAMES * Y * X; i++)
        s.image[i] = roundf(fabsf(s.image[i]) * 250);
    save("frames.tif", LKS_U16, LKS_SHAPE(FRAMES, Y, X), s.image);
    save("frame.tif", LKS_U8, LKS_SHAPE(Y, X), s.image);
    save("volume.npy", LKS_F32, LKS_SHAPE(Z, Y, X), s.volume);
    s.psf_adjoint = s.psf; /* which is far from the exact adjoint */
    write_psf(&whole, &s);
    words = "lf-deconvolve image=frames.tif iterations=2 adjoint=stored --part 2";
    assert_has(lf_assert_right(by_command, &s, LF_ISRA), " symmetric PSF");
    shell_exits(0, "grep -a -q hyperstack=true $SCRATCH/out.tif && grep -a -q frames=5 $SCRATCH/out.tif");

    s.psf_adjoint = NULL;
    s.options.frames = 1;
    words = "lf-deconvolve image=frame.tif iterations=2 method=rl";
    lf_assert_right(by_command, &s, LF_RL);
    words = "lf-backproject image=frame.tif";
    lf_assert_right(by_command, &s, LF_BACKPROJECT);
    words = "lf-project volume=volume.npy";
    lf_assert_right(by_command, &s, LF_PROJECT);
}

static void assert_refused(int status, const char *more, const char *message)
{
    assert_has(shell_exits(status, "cd $SCRATCH && lockstep run lf-deconvolve volume=out.npy %s", more),
               message);
    assert_lacks(shell_exits(0, "ls -A $SCRATCH"), "out.npy");
}

Test(lightfield_files, bad_files_are_named_and_leave_no_output)
{
    const char *usual = "image=frames.npy psf=PSFmatrix.mat";
    lf_scene s = lf_make_scene(FRAMES, Z, Y, X, N, S, true);
    save("frames.npy", LKS_F32, LKS_SHAPE(FRAMES, Y, X), s.image);
    struct {
        psf_file file;
        const char *message;
    } bad[] = {{{true, 7, {{1, 11}, {1, 11}}, Z}, "H is 2x5x5x11x11, but Nnum = 7"},
               {{false, 3, {{1, 11}, {1, 11}}, Z}, "Nnum = 3 with ReducedMatrix"},
               {{true, 4, {{1, 11}, {1, 11}}, Z}, "Nnum is 4"},
               {{true, N, {{1, 11}, {1, 13}}, Z}, "CAindex gives plane 1 the range 1 to 13"},
               {{false, N, {{0, 10}, {1, 11}}, Z}, "CAindex gives plane 0 the range 0 to 10"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        write_psf(&bad[i].file, &s);
        assert_refused(2, usual, bad[i].message);
    }
    write_scratch("old.mat", "MATLAB 5.0 MAT-file");
    assert_refused(2, "image=frames.npy psf=old.mat", "-v7.3");
    save("even.npy", LKS_F32, LKS_SHAPE(1, 4, 4, 3, 3), s.psf);
    assert_refused(2, "image=frames.npy psf=even.npy", "N, is 4; it must be odd");
    save("colour.ppm", LKS_U8, LKS_SHAPE(Y, X, 3), s.image);
    assert_refused(2, "image=colour.ppm psf=even.npy", "3 channels");

    write_psf(&matlab, &s);
    assert_refused(2, "image=frames.npy psf=PSFmatrix.mat adjoint=stored", "no array Ht");
    assert_refused(3, "image=frames.npy psf=PSFmatrix.mat memory_gb=1e-6", "needs at least");
    s.image[(3 * Y + 7) * X + 9] = NAN;
    save("nan.npy", LKS_F32, LKS_SHAPE(FRAMES, Y, X), s.image);
    assert_refused(2, "image=nan.npy psf=PSFmatrix.mat", "image[3][7][9] is NaN");
    assert_refused(2, "image=nan.npy psf=PSFmatrix.mat --part 2", "image[1][7][9] is NaN");
    s.psf[S * S / 2] = INFINITY;
    write_psf(&matlab, &s);
    assert_refused(2, usual, "psf[0][0][0][5][5] is infinite");
}
