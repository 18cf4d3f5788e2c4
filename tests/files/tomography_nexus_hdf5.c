/* NeXus scans, places that the user names, and why an HDF5 file can't be read. */
#include "tests/support/tomography.h"

#include "compare/files/files.h"
#include "compare/files/tomography/sinograms.h"

#include <fcntl.h>
#include <hdf5.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

enum { FRAMES = 9, ANGLES = 4, ROWS = 3, BINS = 5 };
static const double keys[FRAMES] = {2, 1, 0, 0, 3, 0, 0, 1, 2},
                    degrees[FRAMES] = {7, 7, 0, 45, 60, 90, 135, 7, 7};
static const hsize_t extent[] = {FRAMES, ROWS, BINS};

static double absorbance(int64_t row, int64_t angle, int64_t bin)
{
    return 0.3 * (double)row + 0.07 * (double)angle + 0.01 * (double)bin;
}

/* The two flats, and the two darks, are right only when they are averaged. */
static const double *counts(void)
{
    static double frames[FRAMES][ROWS][BINS];
    for (int frame = 0, angle = 0; frame < FRAMES; angle += keys[frame++] == 0)
        for (int row = 0; row < ROWS; row++)
            for (int bin = 0; bin < BINS; bin++) {
                double beam = 5000 + 100 * bin + 300 * row, drift = frame < 2 ? 20 : -20;
                double above_dark[] = {beam * exp(-absorbance(row, angle, bin)), beam + drift, drift, 1e6};
                frames[frame][row][bin] = 100 + bin + row + above_dark[(int)keys[frame]];
            }
    return frames[0][0];
}

static hid_t create(const char *name)
{
    return H5Fcreate(scratch_path(name), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
}

static hid_t with_groups(void)
{
    static hid_t properties;
    if (!properties)
        H5Pset_create_intermediate_group(properties = H5Pcreate(H5P_LINK_CREATE), 1);
    return properties;
}

static void put_as(hid_t file, const char *path, int rank, const hsize_t *shape, hid_t properties,
                   const double *data)
{
    hid_t space = H5Screate_simple(rank, shape, NULL);
    hid_t set = H5Dcreate2(file, path, H5T_IEEE_F32LE, space, with_groups(), properties, H5P_DEFAULT);
    cr_assert(set >= 0 &&
              (!data || H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0));
    H5Dclose(set);
    H5Sclose(space);
}

static void put(hid_t file, const char *path, int rank, const double *data)
{
    put_as(file, path, rank, extent, H5P_DEFAULT, data);
}

static void link_out(hid_t file, const char *path, const char *other, const char *inside)
{
    cr_assert(H5Lcreate_external(other, inside, file, path, with_groups(), H5P_DEFAULT) >= 0);
}

/* An NXtomo entry that lacks only its frames, and frames.h5, which has them. */
static hid_t start_scan(void)
{
    hid_t file = create("frames.h5");
    put(file, "raw", 3, counts());
    H5Fclose(file);
    file = create("scan.nxs");
    put(file, "e1/instrument/detector/image_key", 1, keys);
    put(file, "e1/sample/rotation_angle", 1, degrees);
    return file;
}

static const char *in_scratch(const char *place)
{
    return place && *place != ':' ? scratch_path(place) : place;
}

static lks_status read_scan(scan_words w, array *sinograms, array *theta)
{
    scan *s = NULL;
    array_source source;
    TRY(scan_open(&(scan_words){.sinogram = in_scratch(w.sinogram),
                                .flats = in_scratch(w.flats),
                                .darks = in_scratch(w.darks),
                                .keys = in_scratch(w.keys),
                                .theta = in_scratch(w.theta)},
                  &s));
    *theta = s->theta;
    s->theta = (array){0};
    until_the_end(theta->data);
    ASSERT_OK(sinograms_open(s, whole_range(s->rows), true, &source));
    return source_load(&source, sinograms);
}

static void assert_reads(scan_words words)
{
    array sinograms = {0}, theta = {0};
    ASSERT_OK(read_scan(words, &sinograms, &theta));
    cr_assert_str_eq(shape_as_text(&sinograms.shape).text, "3x4x5");
    cr_assert_eq(array_scalars(&theta), ANGLES);
    for (int i = 0; i < ROWS * ANGLES * BINS; i++) {
        cr_assert_float_eq(((float *)sinograms.data)[i],
                           absorbance(i / BINS / ANGLES, i / BINS % ANGLES, i % BINS), 1e-6);
        cr_assert_eq(((double *)theta.data)[i % ANGLES], 45 * (i % ANGLES));
    }
    array_free(&sinograms);
}

static void assert_refused(scan_words words, const char *first, const char *second)
{
    array sinograms = {0}, theta = {0};
    lks_status status = read_scan(words, &sinograms, &theta);
    ASSERT_FAILS(status, LKS_ERROR_ARGUMENT, first);
    assert_has(status.message, second);
}

static const scan_words plain = {.sinogram = "scan.nxs"};

Test(tomography_nexus, frames_are_sorted_by_their_keys)
{
    hid_t file = start_scan();
    put(file, "e1/instrument/detector/data", 3, counts());
    H5Lcreate_soft("/e1/instrument/detector", file, "e1/plot", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    assert_reads(plain);
    const char *output =
        shell_exits(0, "cd $SCRATCH && lockstep run ct-reconstruct sinogram=. rows=1..2 slice=out.npy");
    assert_lacks(output, "note:");
    array slices;
    ASSERT_OK(array_load(scratch_path("out.npy"), &slices));
    cr_assert_str_eq(shape_as_text(&slices.shape).text, "2x5x5");
    array_free(&slices);
}

Test(tomography_nexus, alignment_frames_are_left_out_and_one_of_two_scans_must_be_named)
{
    hid_t file = start_scan();
    put(file, "e1/instrument/detector/data", 3, NULL);
    link_out(file, "e2/instrument/detector/data", "frames.h5", "raw");
    put(file, "e2/instrument/detector/image_key", 1, (double[]){2, 1, 0, 0, 0, 0, 0, 1, 2});
    put(file, "e2/instrument/detector/image_key_control", 1, (double[]){2, 1, 0, 0, -1, 0, 0, 1, 2});
    put(file, "e2/sample/rotation_angle", 1, degrees);
    H5Fclose(file);
    assert_refused(plain, "holds 2 scans", "/e2/instrument/detector/data");
    assert_reads((scan_words){.sinogram = "scan.nxs::/e2"});
    assert_refused((scan_words){.sinogram = "scan.nxs::e1/"}, "detector/data holds no data", "never written");
    assert_refused((scan_words){.sinogram = "scan.nxs::/e3"}, "has no /e3", "scan.nxs");
}

/* As Diamond writes them. */
Test(tomography_nexus, a_detector_and_a_motor_of_any_name_are_found_among_broken_links)
{
    H5Fclose(start_scan());
    hid_t file = create("scan.nxs");
    link_out(file, "entry/instrument/bus/data", "gone.h5", "raw");
    put(file, "entry/instrument/bus/image_key", 1, degrees);
    link_out(file, "entry/instrument/camera/data", "frames.h5", "raw");
    put(file, "entry/instrument/camera/image_key", 1, keys);
    put(file, "entry/camera/current", 1, keys);
    link_out(file, "entry/camera/stage_theta_set", "gone.h5", "set");
    put(file, "entry/camera/stage_theta_value", 1, degrees);
    H5Fclose(file);
    assert_reads(plain);
    assert_has(shell_exits(0, "cd $SCRATCH && lockstep run ct-reconstruct sinogram=scan.nxs slice=out.npy"),
               "the angles are taken from scan.nxs::/entry/camera/stage_theta_value");
}

Test(tomography_nexus, every_part_can_be_named)
{
    hid_t file = start_scan();
    link_out(file, "e1/instrument/detector/data", "frames.h5", "raw");
    put(file, "only/keys", 1, (double[]){3, 3, 0, 0, 3, 0, 0, 3, 3});
    put_as(file, "only/angles", 1, (hsize_t[]){ANGLES}, H5P_DEFAULT, (double[]){0, 45, 90, 135});
    H5Fclose(file);
    assert_reads((scan_words){"frames.h5::/raw", .keys = "scan.nxs::/e1/instrument/detector/image_key",
                              .theta = "scan.nxs::/e1/sample/rotation_angle"});
    assert_reads((scan_words){"scan.nxs", .flats = "scan.nxs", .darks = "scan.nxs", .keys = "::/only/keys",
                              .theta = "::/only/angles"});
    assert_refused((scan_words){"scan.nxs", .keys = "::/only/keys"}, "no flat frames", "flats=");
    assert_refused((scan_words){"scan.nxs", .keys = "::/only/angles"}, "4 keys for 9 frames", "/only/angles");
    assert_refused((scan_words){"scan.nxs", .keys = "::/e1/sample/rotation_angle"}, "frame 0 has the key 7",
                   "flat");
    assert_refused((scan_words){"frames.h5", .flats = "scan.nxs"}, "no detector", "FILE::/PATH");
}

Test(tomography_nexus, a_broken_link_and_a_lock_are_named)
{
    hid_t file = start_scan();
    H5Lcreate_soft("../../linked", file, "e1/instrument/detector/loose", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/round", file, "round", H5P_DEFAULT, H5P_DEFAULT);
    link_out(file, "e1/instrument/detector/data", "frames.h5", "raw");
    link_out(file, "wrong", "frames.h5", "cooked");
    H5Fclose(file);
    assert_refused((scan_words){"scan.nxs", .theta = "::/wrong"}, "/wrong is a broken link",
                   "frames.h5 has no cooked");
    assert_refused((scan_words){"scan.nxs", .theta = "::/e1/instrument/detector/loose"}, "broken link",
                   "linked");
    assert_refused((scan_words){"scan.nxs", .theta = "::/round"}, "broken link", "circle");
    for (int linked = 0; linked < 2; linked++) {
        int writer = open(scratch_path(linked ? "frames.h5" : "scan.nxs"), O_RDWR | O_CLOEXEC);
        cr_assert(flock(writer, LOCK_EX | LOCK_NB) == 0);
        assert_has(shell_exits(2, "cd $SCRATCH && HDF5_USE_FILE_LOCKING=TRUE lockstep run ct-reconstruct "
                                  "sinogram=scan.nxs slice=out.npy"),
                   linked ? "frames.h5 is locked" : "scan.nxs is locked");
        close(writer);
    }
    unlink(scratch_path("frames.h5"));
    assert_refused(plain, "detector/data is a broken link", "frames.h5: No such file");
    link_out(file = create("scan.nxs"), "entry", "gone.nxs", "entry");
    H5Fclose(file);
    assert_refused(plain, "/entry is a broken link", "gone.nxs");
    cr_assert(access(scratch_path("out.npy"), F_OK) != 0);
}

Test(tomography_nexus, a_virtual_dataset_needs_its_sources)
{
    hid_t file = start_scan(), properties = H5Pcreate(H5P_DATASET_CREATE),
          space = H5Screate_simple(3, extent, NULL);
    H5Pset_virtual(properties, space, "frames.h5", "raw", space);
    put_as(file, "e1/instrument/detector/data", 3, extent, properties, NULL);
    H5Sclose(space);
    H5Pclose(properties);
    H5Fclose(file);
    assert_reads(plain);
    H5Fclose(create("frames.h5"));
    assert_refused(plain, "virtual dataset", "frames.h5 has no raw");
    unlink(scratch_path("frames.h5"));
    assert_refused(plain, "virtual dataset", "frames.h5: No such file");
}

Test(tomography_nexus, frames_that_were_never_stored_are_not_read_as_zeros)
{
    hid_t file = start_scan(), properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, 3, (hsize_t[]){1, ROWS, BINS});
    put_as(file, "e1/instrument/detector/data", 3, extent, properties, NULL);
    put_as(file, "endless", 3, (hsize_t[]){1000000000000, ROWS, BINS}, properties, NULL);
    const float frame[ROWS * BINS] = {1};
    for (int endless = 0; endless < 2; endless++) {
        hid_t set = H5Dopen2(file, endless ? "endless" : "e1/instrument/detector/data", H5P_DEFAULT);
        for (hsize_t i = 0; i < 6; i++)
            cr_assert(H5Dwrite_chunk(set, H5P_DEFAULT, 0, (hsize_t[]){i, 0, 0}, sizeof frame, frame) >= 0);
        H5Dclose(set);
    }
    H5Pclose(properties);
    H5Fclose(file);
    assert_refused(plain, "frame 7 of 9", "never written");
    assert_refused((scan_words){"scan.nxs", .flats = "::/endless"}, "/endless", "more than 1000000 frames");
}

static void finish_scan(hid_t file, hid_t properties, const double *data)
{
    put_as(file, "e1/instrument/detector/data", 3, extent, properties, data);
    H5Pclose(properties);
    H5Fclose(file);
}

Test(tomography_nexus, a_virtual_frame_with_no_source_is_not_read_as_zeros)
{
    hid_t file = start_scan(), properties = H5Pcreate(H5P_DATASET_CREATE),
          space = H5Screate_simple(3, extent, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[3]){0}, NULL, (hsize_t[]){7, ROWS, BINS}, NULL);
    H5Pset_virtual(properties, space, "frames.h5", "raw", space);
    H5Sclose(space);
    finish_scan(file, properties, NULL);
    assert_refused(plain, "frame 7 of 9", "has no source");
}

/* The scan in scan.nxs depends on that file. */
static void assert_is_an_input(const char *name)
{
    static const char check[] = "cd $SCRATCH && lockstep check ct-reconstruct/reference sinogram=scan.nxs -o";
    assert_reads(plain);
    assert_has(shell_exits(2, "%s %s", check, name), "overwritten");
    shell_exits(0, "%s %s.jsonl --resume && echo >>%s", check, name, name);
    assert_has(shell_exits(2, "%s %s.jsonl --resume", check, name), "other input files");
}

Test(tomography_nexus, files_behind_links_are_inputs)
{
    hid_t file = start_scan();
    link_out(file, "e1/instrument/detector/data", "master.h5", "data");
    H5Fclose(file);
    link_out(file = create("master.h5"), "data", "frames.h5", "raw");
    H5Fclose(file);
    assert_is_an_input("master.h5");
    assert_is_an_input("frames.h5");
}

Test(tomography_nexus, numbered_sources_of_a_virtual_dataset_are_inputs)
{
    const hsize_t origin[3] = {0}, endless[] = {H5S_UNLIMITED, ROWS, BINS};
    hid_t file = start_scan(), properties = H5Pcreate(H5P_DATASET_CREATE),
          space = H5Screate_simple(3, extent, endless), part = H5Screate_simple(3, extent, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, origin, extent, (hsize_t[]){H5S_UNLIMITED, 1, 1}, extent);
    H5Pset_virtual(properties, space, "part%b.h5", "raw", part);
    H5Dclose(H5Dcreate2(file, "e1/instrument/detector/data", H5T_IEEE_F32LE, space, with_groups(), properties,
                        H5P_DEFAULT));
    H5Sclose(space);
    H5Sclose(part);
    H5Pclose(properties);
    H5Fclose(file);
    shell_exits(0, "cd $SCRATCH && mv frames.h5 part0.h5");
    assert_is_an_input("part0.h5");
}

Test(tomography_nexus, a_raw_file_that_holds_the_frames_is_an_input_and_must_be_whole)
{
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_external(properties, scratch_path("frames.raw"), 0, H5F_UNLIMITED);
    finish_scan(start_scan(), properties, counts());
    assert_is_an_input("frames.raw");
    shell_exits(0, "truncate -s 500 $SCRATCH/frames.raw");
    assert_refused(plain, "frames.raw", "cut short");
    unlink(scratch_path("frames.raw"));
    assert_refused(plain, "frames.raw", "No such file");
}
