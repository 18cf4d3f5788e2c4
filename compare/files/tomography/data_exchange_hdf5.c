/* A file is stored by projection and a sinogram is a row of every projection, so rows are read in bands: a
 * compressed projection is then unpacked once a band, and not once a row. */
#include "compare/files/tomography/data_exchange.h"

#include "common/text.h"

#include <hdf5.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BAND_BYTES = 128 << 20 };
static const float least_ratio = 1e-6F;

typedef struct {
    const char *name;
    hid_t id;
    int64_t frames, rows, bins;
} dataset;

typedef struct {
    char *path;
    hid_t file;
    dataset data, white, dark; /* dark's id is negative if the file has none */
    int64_t next, end;         /* rows of the file */
    int64_t band_first, band_rows, most_rows;
    array band, white_mean, dark_mean; /* [frames][band_rows][bins], and twice [band_rows][bins] */
    int64_t dead, floored, undefined;
} reader;

static lks_status open_dataset(const reader *r, const char *name, int rank, dataset *d)
{
    hsize_t extent[H5S_MAX_RANK] = {0};
    *d = (dataset){.name = name, .id = H5Dopen2(r->file, name, H5P_DEFAULT)};
    if (d->id < 0)
        return bad_input("%.300s has no %s, so it is no DataExchange scan", r->path, name);
    hid_t space = H5Dget_space(d->id), type = H5Dget_type(d->id);
    int found = H5Sget_simple_extent_dims(space, extent, NULL);
    H5T_class_t kind = H5Tget_class(type);
    H5Sclose(space);
    H5Tclose(type);
    if (found != rank || (kind != H5T_INTEGER && kind != H5T_FLOAT))
        return bad_input("%.300s: %s must be numbers with %s", r->path, name,
                         rank == 1 ? "one axis" : "axes frame, row and bin");
    lks_shape shape =
        lks_make_shape(rank, (int64_t)extent[0], (int64_t)extent[1], (int64_t)extent[2], 1, 1, 1);
    if (shape_elements(&shape) < 0)
        return bad_input("%.300s: %s is %s, which is empty or overflows", r->path, name,
                         shape_as_text(&shape).text);
    *d = (dataset){name, d->id, shape.extent[0], shape.extent[1], shape.extent[2]};
    return success();
}

static lks_status open_flats(const reader *r, const char *name, dataset *d)
{
    TRY(open_dataset(r, name, 3, d));
    if (d->rows != r->data.rows || d->bins != r->data.bins)
        return bad_input("%.300s: the frames of %s are %" PRId64 "x%" PRId64 ", but the data's are %" PRId64
                         "x%" PRId64,
                         r->path, name, d->rows, d->bins, r->data.rows, r->data.bins);
    return success();
}

static bool has(const reader *r, const char *name)
{
    return H5Lexists(r->file, name, H5P_DEFAULT) > 0;
}

static bool is_in_radians(hid_t theta)
{
    hid_t attribute = H5Aopen(theta, "units", H5P_DEFAULT), type = H5Aget_type(attribute),
          space = H5Aget_space(attribute);
    char fixed[32] = "", *variable = NULL;
    if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1 &&
        H5Tget_size(type) < sizeof fixed)
        H5Aread(attribute, type, H5Tis_variable_str(type) > 0 ? (void *)&variable : fixed);
    bool radians = strncasecmp(variable ? variable : fixed, "rad", 3) == 0;
    H5free_memory(variable);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return radians;
}

static lks_status read_theta(const reader *r, array *theta)
{
    dataset d;
    TRY(open_dataset(r, "/exchange/theta", 1, &d));
    if (d.frames != r->data.frames)
        return bad_input("%.300s has %" PRId64 " angles for %" PRId64 " projections", r->path, d.frames,
                         r->data.frames);
    TRY(array_create(theta, LKS_F64, LKS_SHAPE(d.frames)));
    if (H5Dread(d.id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, theta->data) < 0)
        return bad_input("%.300s: %s is damaged", r->path, d.name);
    for (int64_t i = 0, count = is_in_radians(d.id) ? d.frames : 0; i < count; i++)
        ((double *)theta->data)[i] *= 180 / M_PI;
    return success();
}

/* The band's rows of some frames, into the band. */
static lks_status read_frames(const reader *r, const dataset *d, int64_t first, int64_t frames)
{
    hsize_t start[] = {first, r->band_first, 0}, count[] = {frames, r->band_rows, d->bins};
    hid_t in_file = H5Dget_space(d->id), in_memory = H5Screate_simple(3, count, NULL);
    bool read = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                H5Dread(d->id, H5T_NATIVE_FLOAT, in_memory, in_file, H5P_DEFAULT, r->band.data) >= 0;
    H5Sclose(in_file);
    H5Sclose(in_memory);
    return read ? success()
                : bad_input("%.300s: %s is damaged, or compressed by a filter that this HDF5 lacks", r->path,
                            d->name);
}

static lks_status average(const reader *r, const dataset *d, double *mean)
{
    int64_t pixels = r->band_rows * r->data.bins;
    memset(mean, 0, pixels * sizeof *mean);
    for (int64_t frame = 0; frame < d->frames; frame++) {
        TRY(read_frames(r, d, frame, 1));
        for (int64_t i = 0; i < pixels; i++)
            mean[i] += ((const float *)r->band.data)[i];
    }
    for (int64_t i = 0; d->frames && i < pixels; i++)
        mean[i] /= (double)d->frames;
    return success();
}

static lks_status read_band(reader *r)
{
    r->band_first = r->next;
    r->band_rows = LESSER(r->most_rows, r->end - r->next);
    TRY(average(r, &r->white, r->white_mean.data));
    TRY(average(r, &r->dark, r->dark_mean.data));
    return read_frames(r, &r->data, 0, r->data.frames);
}

static void correct_row(reader *r, int64_t row, float *sinogram)
{
    int64_t bins = r->data.bins, floored = 0, undefined = 0;
    const double *white = (const double *)r->white_mean.data + row * bins;
    const double *dark = (const double *)r->dark_mean.data + row * bins;
    for (int64_t k = 0; k < bins; k++)
        r->dead += !(white[k] > dark[k]);
#pragma omp parallel for reduction(+ : floored, undefined) if (r->data.frames * bins > 65536)
    for (int64_t angle = 0; angle < r->data.frames; angle++) {
        const float *counts = (const float *)r->band.data + (angle * r->band_rows + row) * bins;
        for (int64_t k = 0; k < bins; k++) {
            double ratio = white[k] > dark[k] ? (counts[k] - dark[k]) / (white[k] - dark[k]) : 1;
            undefined += !isfinite(ratio);
            ratio = isfinite(ratio) ? ratio : 1;
            floored += ratio < least_ratio;
            sinogram[angle * bins + k] = (float)-log(GREATER(ratio, least_ratio));
        }
    }
    r->floored += floored;
    r->undefined += undefined;
}

static lks_status read_rows(array_source *source, int64_t steps, void *into, int64_t *got)
{
    reader *r = source->state;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* it holds for one thread, and this may be another */
    for (*got = 0; *got < steps && r->next < r->end; ++*got, r->next++) {
        if (r->next >= r->band_first + r->band_rows)
            TRY(read_band(r));
        correct_row(r, r->next - r->band_first, (float *)into + *got * r->data.frames * r->data.bins);
    }
    return success();
}

static char *remark(const array_source *source)
{
    const reader *r = source->state;
    char *text = NULL;
    if (r->dark.id < 0)
        text_join(&text, "; ", "the scan has no dark frames, so dark is taken as 0");
    if (r->dead)
        text_join(&text, "; ", "%" PRId64 " dead pixel%s (white at or below dark) taken as clear", r->dead,
                  plural(r->dead));
    if (r->floored)
        text_join(&text, "; ", "%" PRId64 " dead reading%s (at or near dark) raised to a ratio of 1e-6",
                  r->floored, plural(r->floored));
    if (r->undefined)
        text_join(&text, "; ", "%" PRId64 " reading%s of NaN or infinity taken as clear", r->undefined,
                  plural(r->undefined));
    return text;
}

static void close_reader(array_source *source)
{
    reader *r = source->state;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (hid_t open = 0;
         r->file >= 0 && H5Fget_obj_ids(r->file, H5F_OBJ_DATASET | H5F_OBJ_LOCAL, 1, &open) > 0;)
        H5Dclose(open);
    H5Fclose(r->file);
    array_free(&r->band);
    array_free(&r->white_mean);
    array_free(&r->dark_mean);
    free(r->path);
    free(r);
}

static lks_status open_reader(reader *r, int64_t middle_rows, array *theta)
{
    if (r->file < 0)
        return bad_input("%.300s is damaged or cut short: HDF5 can't open it", r->path);
    TRY(open_dataset(r, "/exchange/data", 3, &r->data));
    TRY(open_flats(r, "/exchange/data_white", &r->white));
    if (has(r, "/exchange/data_dark"))
        TRY(open_flats(r, "/exchange/data_dark", &r->dark));
    if (theta && has(r, "/exchange/theta"))
        TRY(read_theta(r, theta));
    int64_t rows = middle_rows ? LESSER(middle_rows, r->data.rows) : r->data.rows;
    r->next = (r->data.rows - rows) / 2;
    r->end = r->next + rows;
    /* A row takes a float for each frame, and the two means. */
    r->most_rows =
        LESSER(GREATER(BAND_BYTES / (int64_t)sizeof(float) / (r->data.frames + 4) / r->data.bins, 1), rows);
    TRY(array_create(&r->band, LKS_F32, LKS_SHAPE(r->data.frames, r->most_rows, r->data.bins)));
    TRY(array_create(&r->white_mean, LKS_F64, LKS_SHAPE(r->most_rows, r->data.bins)));
    return array_create(&r->dark_mean, LKS_F64, LKS_SHAPE(r->most_rows, r->data.bins));
}

lks_status data_exchange_open(const char *path, int64_t middle_rows, array_source *source, array *theta)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    reader *r = zeroed(1, sizeof *r);
    *r = (reader){
        .path = text_of("%s", path), .file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), .dark.id = -1};
    *source = (array_source){
        .type = LKS_F32, .read = read_rows, .remark = remark, .close = close_reader, .state = r};
    if (theta)
        *theta = (array){0};
    lks_status status = open_reader(r, middle_rows, theta);
    source->shape = LKS_SHAPE(r->end - r->next, r->data.frames, r->data.bins);
    if (status.code) {
        close_reader(source);
        if (theta)
            array_free(theta);
    }
    return status;
}
