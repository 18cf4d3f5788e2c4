/* DataExchange scans through `lockstep run`. */
#include "tests/support/tomography.h"

#include "compare/files/files.h"
#include "compare/files/tomography/sinograms.h"

#include <hdf5.h>
#include <math.h>

enum { ANGLES = 90, ROWS = 3, BINS = 80 };
static const double center = 37.3, attenuation = 0.03;

typedef struct {
    float data[ANGLES][ROWS][BINS], white[2][ROWS][BINS], dark[2][ROWS][BINS];
    double theta[ANGLES];
    const float *sinogram;
} readings;

/* Row r sees the phantom r + 1 times as dense, in an uneven beam. */
static readings *new_scan(void)
{
    readings *s = until_the_end(zeroed(1, sizeof *s));
    lks_ct_options o = ct_options(LKS_CT_FBP, 1, BINS, ANGLES, BINS);
    o.center = center;
    for (int angle = 0; angle < ANGLES; angle++)
        s->theta[angle] = 200 - 2 * angle;
    s->sinogram = ct_phantom_sinogram(&o, s->theta);
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < BINS; k++) {
            float dark = (float)(100 + k % 7 + row), beam = (float)(50000 + 70 * k + 900 * row);
            for (int frame = 0; frame < 2; frame++) {
                s->dark[frame][row][k] = dark + (frame ? 20.0F : -20.0F);
                s->white[frame][row][k] = dark + beam + (frame ? 500.0F : -500.0F);
            }
            for (int angle = 0; angle < ANGLES; angle++)
                s->data[angle][row][k] =
                    (float)(dark + beam * exp(-attenuation * (row + 1) * s->sinogram[angle * BINS + k]));
        }
    return s;
}

static hid_t new_file(void)
{
    hid_t file = H5Fcreate(scratch_path("scan.h5"), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Gclose(H5Gcreate2(file, "exchange", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    return file;
}

/* With no data, the dataset holds zeros, and takes no room on the disk. */
static void add_frames(hid_t file, const char *name, hid_t type, const hsize_t *extent, const void *data)
{
    hid_t space = H5Screate_simple(3, extent, NULL), properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    H5Pclose(properties);
    cr_assert(!data || H5Dwrite(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0);
    H5Dclose(set);
    H5Sclose(space);
}

static void add_theta(hid_t file, const double *theta, hsize_t count, const char *units)
{
    hid_t space = H5Screate_simple(1, &count, NULL), scalar = H5Screate(H5S_SCALAR), text = H5Tcopy(H5T_C_S1);
    hid_t set =
        H5Dcreate2(file, "exchange/theta", H5T_IEEE_F64LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, theta);
    H5Tset_size(text, H5T_VARIABLE);
    hid_t attribute = H5Acreate2(set, "units", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, text, &units);
    hid_t opened[] = {attribute, set, text, scalar, space};
    for (size_t i = 0; i < COUNT_OF(opened); i++)
        H5Idec_ref(opened[i]);
}

static void save_scan(const readings *s, hid_t type, const char *units)
{
    hid_t file = new_file();
    add_frames(file, "exchange/data", type, (hsize_t[]){ANGLES, ROWS, BINS}, s->data);
    add_frames(file, "exchange/data_white", type, (hsize_t[]){2, ROWS, BINS}, s->white);
    add_frames(file, "exchange/data_dark", type, (hsize_t[]){2, ROWS, BINS}, s->dark);
    add_theta(file, s->theta, ANGLES, units);
    H5Fclose(file);
}

static const char *reconstruct(int status, const char *words)
{
    return shell_exits(status, "cd $SCRATCH && lockstep run ct-reconstruct sinogram=scan.h5 slice=out.npy %s",
                       words);
}

static array_source open_sinograms(void)
{
    scan *s = NULL;
    array_source source;
    ASSERT_OK(scan_open(&(scan_words){.sinogram = scratch_path("scan.h5")}, &s));
    ASSERT_OK(sinograms_open(s, whole_range(s->rows), true, &source));
    return source;
}

static void assert_slices_show_the_phantom(void)
{
    array slices;
    ASSERT_OK(array_load(scratch_path("out.npy"), &slices));
    cr_assert_str_eq(shape_as_text(&slices.shape).text, "3x80x80");
    for (int row = 0; row < ROWS; row++) {
        float *slice = (float *)slices.data + row * BINS * BINS;
        for (int i = 0; i < BINS * BINS; i++)
            slice[i] /= (float)(attenuation * (row + 1));
        cr_assert_lt(ct_phantom_error(BINS, slice), 0.007, "row %d", row);
    }
    array_free(&slices);
}

Test(tomography_hdf5, a_scan_is_corrected_and_reconstructed)
{
    readings *s = new_scan();
    save_scan(s, H5T_STD_U16BE, "degrees");
    assert_lacks(reconstruct(0, "center=37.3"), "dead");
    assert_slices_show_the_phantom();

    for (int angle = 0; angle < ANGLES; angle++)
        s->theta[angle] *= M_PI / 180;
    save_scan(s, H5T_IEEE_F32LE, "rad");
    assert_has(reconstruct(0, "center=auto method=dfi"), "center=37.3");
    assert_slices_show_the_phantom();
}

Test(tomography_hdf5, dead_pixels_are_counted_and_give_no_nan)
{
    readings *s = new_scan();
    for (int frame = 0; frame < 2; frame++) {
        s->white[frame][0][10] = s->dark[frame][0][10];
        s->white[frame][2][40] = 0;
    }
    s->data[5][1][7] = s->data[6][1][7] = s->data[7][1][7] = 0;
    s->data[8][0][3] = NAN;
    save_scan(s, H5T_IEEE_F32LE, "degrees");
    const char *output = reconstruct(0, "center=auto");
    assert_has(output, "2 dead pixels");
    assert_has(output, "3 dead readings");
    assert_has(output, "1 reading of NaN");

    array_source source = open_sinograms();
    array sinograms;
    ASSERT_OK(source_load(&source, &sinograms));
    const float(*values)[ANGLES][BINS] = sinograms.data;
    cr_assert(values[0][0][10] == 0 && values[2][50][40] == 0 && values[0][8][3] == 0);
    cr_assert_float_eq(values[1][5][7], 6 * M_LN10, 1e-5);
    cr_assert_float_eq(values[2][50][41], 3 * attenuation * s->sinogram[50 * BINS + 41], 1e-5);
    array_free(&sinograms);
}

/* Two rows fill a band here, so the third comes from another. */
Test(tomography_hdf5, rows_keep_their_order_from_band_to_band)
{
    enum { FRAMES = 1400, WIDE = 8000 };
    float *white = until_the_end(zeroed(3L * WIDE, sizeof *white)),
          *row = until_the_end(zeroed(FRAMES * WIDE, sizeof *row));
    for (int i = 0; i < 3 * WIDE; i++)
        white[i] = i / WIDE == 1 ? 0 : 1;
    hid_t file = new_file();
    add_frames(file, "exchange/data", H5T_STD_U8LE, (hsize_t[]){FRAMES, 3, WIDE}, NULL);
    add_frames(file, "exchange/data_white", H5T_STD_U8LE, (hsize_t[]){1, 3, WIDE}, white);
    H5Fclose(file);
    array_source source = open_sinograms();
    int64_t got = 0;
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(source.read(&source, 1, row, &got));
        cr_assert(got == (i < 3));
        cr_assert_float_eq(row[FRAMES * WIDE - 1], i == 1 ? 0 : 6 * M_LN10, 1e-5);
    }
    const char *remark = until_the_end(source.remark(&source));
    assert_has(remark, "8000 dead pixels");
    source.close(&source);
    assert_has(reconstruct(0, "rows=0 size=1"), "no dark frames");
}

Test(tomography_hdf5, a_faulty_scan_is_refused_and_earlier_output_kept)
{
    const readings *s = new_scan();
    write_scratch("out.npy", "earlier");
    static const char *const complaints[] = {"has no /exchange/data,", "has no /exchange/data_white",
                                             "are 3x79, but the data's are 3x80",
                                             "89 angles for 90 projections"};
    for (int parts = 0; parts < 4; parts++) {
        hid_t file = new_file();
        if (parts > 0)
            add_frames(file, "exchange/data", H5T_IEEE_F32LE, (hsize_t[]){ANGLES, ROWS, BINS}, s->data);
        if (parts > 1)
            add_frames(file, "exchange/data_white", H5T_IEEE_F32LE, (hsize_t[]){1, ROWS, BINS - (parts == 2)},
                       s->white);
        add_theta(file, s->theta, ANGLES - 1, "deg");
        H5Fclose(file);
        assert_has(reconstruct(2, ""), complaints[parts]);
    }
    shell_exits(0, "truncate -s 3000 $SCRATCH/scan.h5");
    const char *output = reconstruct(2, "");
    assert_has(output, "damaged or cut short");
    assert_lacks(output, "HDF5-DIAG");
    cr_assert_str_eq(read_whole(scratch_path("out.npy")), "earlier");
}
