#include "tests/support/tomography.h"

#include "compare/files/files.h"

#include <tiffio.h>

enum { PAGES = 2, ANGLES = 90, BINS = 80 };

/* libtiff swaps a row in place, so each page gets a sinogram of its own. */
static void write_sinograms(const char *mode)
{
    lks_ct_options o = ct_options(LKS_CT_FBP, 1, BINS, ANGLES, BINS);
    o.center = 41.2;
    TIFF *file = TIFFOpen(scratch_path("in.tif"), mode);
    for (int page = 0; page < PAGES; page++) {
        float *sinogram = ct_phantom_sinogram(&o, ct_angles(ANGLES, 180, 0));
        TIFFSetField(file, TIFFTAG_IMAGEWIDTH, BINS);
        TIFFSetField(file, TIFFTAG_IMAGELENGTH, ANGLES);
        TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 32);
        TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
        TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        for (int row = 0; row < ANGLES; row++)
            cr_assert(TIFFWriteScanline(file, sinogram + row * BINS, row, 0) == 1);
        TIFFWriteDirectory(file);
    }
    TIFFClose(file);
}

Test(tomography_tiff, sinograms_of_either_byte_order_are_reconstructed)
{
    for (int big = 0; big < 2; big++) {
        write_sinograms(big ? "wb" : "wl");
        cr_assert_eq(read_whole(scratch_path("in.tif"))[0], big ? 'M' : 'I');
        shell_exits(0,
                    "cd $SCRATCH && lockstep run ct-reconstruct sinogram=in.tif center=auto slice=out.tif");
        array slices;
        ASSERT_OK(array_load(scratch_path("out.tif"), &slices));
        cr_assert_str_eq(shape_as_text(&slices.shape).text, "2x80x80");
        cr_assert_lt(ct_phantom_error(BINS, (float *)slices.data + BINS * BINS), 0.007);
        array_free(&slices);
    }
}

Test(tomography_tiff, a_narrow_stack_is_written_as_pages)
{
    array stack = {.type = LKS_F32, .shape = LKS_SHAPE(5, 4, 3), .data = ct_random(60, 1)};
    ASSERT_OK(array_save(scratch_path("in.npy"), &stack));
    shell_exits(0, "cd $SCRATCH && lockstep run ct-backproject sinogram=in.npy slice=out.tif");
    TIFF *file = TIFFOpen(scratch_path("out.tif"), "r");
    cr_assert_eq(TIFFNumberOfDirectories(file), 5);
    TIFFClose(file);
}
