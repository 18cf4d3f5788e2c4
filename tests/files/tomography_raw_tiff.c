/* Raw projections in TIFF stacks and folders, through `lockstep run`. */
#include "tests/support/tomography.h"

#include "compare/files/files.h"
#include "compare/files/tomography/frames.h"

#include <math.h>
#include <sys/stat.h>
#include <tiffio.h>

enum { ANGLES = 48, ROWS = 5, BINS = 40, PIXELS = ROWS * BINS };

typedef struct {
    lks_ct_options options;
    float absorbances[ROWS][ANGLES][BINS], by_row[ROWS][ANGLES][BINS], by_angle[ANGLES][ROWS][BINS];
    float flats[2][ROWS][BINS], dark[ROWS][BINS];
    const float *slices;
} readings;

static void save(const char *name, lks_shape shape, const float *data)
{
    ASSERT_OK(
        array_save(scratch_path(name), &(array){.type = LKS_F32, .shape = shape, .data = (void *)data}));
}

static readings *new_readings(void)
{
    readings *r = until_the_end(zeroed(1, sizeof *r));
    r->options = ct_options(LKS_CT_FBP, ROWS, 28, ANGLES, BINS);
    r->options.center = 21;
    const float *phantom = ct_phantom_sinogram(&r->options, ct_angles(ANGLES, 180, 0));
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < BINS; k++) {
            float beam = (float)(30000 + 200 * k + 900 * row), dark = r->dark[row][k] = (float)(90 + k + row);
            r->flats[0][row][k] = dark + beam + 64;
            r->flats[1][row][k] = dark + beam - 64;
            for (int angle = 0; angle < ANGLES; angle++) {
                float value = r->absorbances[row][angle][k] =
                    phantom[angle * BINS + k] * (float)(row + 1) / 40;
                r->by_row[row][angle][k] = r->by_angle[angle][row][k] = dark + beam * expf(-value);
            }
        }
    r->slices = ct_on_cpu(&r->options, r->absorbances[0][0], NULL);
    save("flats.tif", LKS_SHAPE(2, ROWS, BINS), r->flats[0][0]);
    save("dark.tif", LKS_SHAPE(ROWS, BINS), r->dark[0]);
    return r;
}

/* Compressed, in strips of two rows. */
static void save_frames(const char *name, const float *frames, int count, int photometric)
{
    TIFF *file = TIFFOpen(scratch_path(name), "w");
    for (int page = 0; page < count; page++) {
        TIFFSetField(file, TIFFTAG_IMAGEWIDTH, BINS);
        TIFFSetField(file, TIFFTAG_IMAGELENGTH, ROWS);
        TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 32);
        TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
        TIFFSetField(file, TIFFTAG_PHOTOMETRIC, photometric);
        TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, 2);
        TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        for (int row = 0; row < ROWS; row++)
            cr_assert(TIFFWriteScanline(file, (void *)(frames + page * PIXELS + row * BINS), row, 0) == 1);
        TIFFWriteDirectory(file);
    }
    TIFFClose(file);
}

/* File `unusual` is one that only the general reader takes. */
static void save_folder(const char *name, const readings *r, int pages, int unusual)
{
    mkdir(scratch_path(name), 0700);
    for (int i = 0; i < ANGLES / pages; i++)
        save_frames(until_the_end(text_of("%s/p%d.tif", name, i)), r->by_angle[i * pages][0], pages,
                    i == unusual ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
}

static const char *reconstruct(int status, const char *words)
{
    return shell_exits(status,
                       "cd $SCRATCH && rm -f out.npy && lockstep run ct-reconstruct size=28 slice=out.npy %s",
                       words);
}

static const char *assert_gives(const readings *r, const char *words, const char *shape, int first, int step)
{
    const char *output = reconstruct(0, words);
    array slices;
    ASSERT_OK(array_load(scratch_path("out.npy"), &slices));
    cr_assert_str_eq(shape_as_text(&slices.shape).text, shape);
    for (int64_t i = 0, pixels = ct_output_elements(&r->options); i < array_scalars(&slices); i++)
        cr_assert_float_eq(((float *)slices.data)[i],
                           r->slices[(first + i / pixels * step) * pixels + i % pixels], 1e-5, "%s", words);
    array_free(&slices);
    return output;
}

#define CORRECTED " flats=flats.tif darks=dark.tif center=21"

Test(tomography_raw, every_layout_gives_the_same_slices)
{
    const readings *r = new_readings();
    save("stack.tif", LKS_SHAPE(ANGLES, ROWS, BINS), r->by_angle[0][0]);
    save("stack.npy", LKS_SHAPE(ANGLES, ROWS, BINS), r->by_angle[0][0]);
    save("sinograms.tif", LKS_SHAPE(ROWS, ANGLES, BINS), r->by_row[0][0]);
    save("absorbances.npy", LKS_SHAPE(ROWS, ANGLES, BINS), r->absorbances[0][0]);
    save_folder("singles", r, 1, -1);
    save_folder("dozens", r, 12, 2);
    assert_lacks(assert_gives(r, "projections=stack.tif" CORRECTED, "5x28x28", 0, 1), "note:");
    assert_gives(r, "projections=stack.npy rows=1..4:3 theta=0..176.25" CORRECTED, "2x28x28", 1, 3);
    assert_has(assert_gives(r, "projections=singles rows=middle" CORRECTED, "1x28x28", 2, 1), "48 files");
    assert_gives(r, "'projections=dozens/p*' rows=3..4" CORRECTED, "2x28x28", 3, 1);
    assert_gives(r, "sinogram=sinograms.tif rows=0..4:2" CORRECTED, "3x28x28", 0, 2);
    assert_gives(r, "sinogram=absorbances.npy rows=4 center=21", "1x28x28", 4, 1);
    assert_has(reconstruct(0, "projections=dozens flats=flats.tif darks=dark.tif center=auto"),
               "center=21.0");
}

Test(tomography_raw, a_level_or_the_air_stands_in_for_flats)
{
    const readings *r = new_readings();
    static float steady[ANGLES][BINS], drifting[ANGLES][BINS];
    for (int angle = 0; angle < ANGLES; angle++)
        for (int k = 0; k < BINS; k++) {
            steady[angle][k] = 9000 * expf(-r->absorbances[3][angle][k]);
            drifting[angle][k] = 50 + steady[angle][k] * (float)(angle + 60) / 80;
        }
    save("steady.tif", LKS_SHAPE(ANGLES, BINS), steady[0]);
    save("drifting.tif", LKS_SHAPE(ANGLES, BINS), drifting[0]);
    assert_has(reconstruct(0, "sinogram=steady.tif"), "looks like raw counts");
    assert_lacks(assert_gives(r, "sinogram=steady.tif flats=9000 center=21", "28x28", 3, 1), "note:");
    assert_gives(r, "sinogram=drifting.tif air=0..2,39 darks=50 center=21", "28x28", 3, 1);
}

Test(tomography_raw, only_the_chosen_rows_are_decoded)
{
    const readings *r = new_readings();
    save_folder("scan", r, 1, -1);
    shell_exits(0, "printf spoilt | dd of=$SCRATCH/scan/p7.tif bs=1 seek=8 conv=notrunc");
    assert_gives(r, "projections=scan rows=2..4" CORRECTED, "3x28x28", 2, 1);
    assert_has(reconstruct(2, "projections=scan rows=1" CORRECTED),
               "p7.tif: it is a truncated or damaged TIFF");
}

Test(tomography_raw, rows_that_are_kept_no_longer_need_their_files)
{
    const readings *r = new_readings();
    save_folder("scan", r, 4, 5);
    frame_stack stack;
    static float rows[ANGLES][BINS];
    ASSERT_OK(frames_open(scratch_path("scan"), true, &stack));
    ASSERT_OK(stack.keep(&stack, (index_range){1, 2, 2}));
    shell_exits(0, "rm -r $SCRATCH/scan");
    for (int row = 1; row < 4; row += 2) {
        ASSERT_OK(stack.read(&stack, 0, ANGLES, (index_range){row, 1, 2}, rows[0]));
        for (int i = 0; i < ANGLES * BINS; i++)
            cr_assert_eq(rows[i / BINS][i % BINS], r->by_row[row][i / BINS][i % BINS]);
    }
    stack.close(&stack);
    free(stack.remark);
}

Test(tomography_raw, mistakes_are_named)
{
    const readings *r = new_readings();
    save("p.tif", LKS_SHAPE(ANGLES, ROWS, BINS), r->by_angle[0][0]);
    save("narrow.tif", LKS_SHAPE(ROWS, BINS - 1), r->dark[0]);
    save_folder("ragged", r, 12, -1);
    save_frames("ragged/p1.tif", r->by_angle[0][0], 13, PHOTOMETRIC_MINISBLACK);
    static const char *const mistakes[][2] = {
        {"projections=p.tif rows=5", "only 0..4"},
        {"projections=p.tif rows=3..1", "rising range"},
        {"projections=p.tif air=0..9x", "air is '0..9x'"},
        {"projections=p.tif flats=narrow.tif", "are 5x39, but the data's are 5x40"},
        {"projections=p.tif flats=dark.tif darks=flats.tif", "swapped"},
        {"projections=p.tif flats=0", "not above dark"},
        {"projections=p.tif darks=dark.tif", "without flats"},
        {"projections=p.tif flats=none.tif", "none.tif"},
        {"projections=p.tif sinogram=p.tif", "not both"},
        {"projections=ragged", "must be alike"},
        {"flats=flats.tif", "projections=FILE"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_has(reconstruct(2, mistakes[i][0]), mistakes[i][1]);
        shell_exits(1, "test -e $SCRATCH/out.npy");
    }
}
