#include "compare/files/lightfield/psf_file.h"

#include "common/paths.h"
#include "common/system.h"
#include "common/text.h"
#include "compare/files/codec.h"

#include <errno.h>
#include <hdf5.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    hid_t id;
    lks_shape shape; /* a scalar's is [1] */
    bool integer;
} dataset;

typedef struct {
    hid_t file;
    dataset taps, ranges;
    int64_t planes, n, stored_n, side;
} reader;

/* Closing the file closes it. */
static lks_status open_dataset(hid_t file, const char *name, dataset *d)
{
    hsize_t e[H5S_MAX_RANK] = {1};
    *d = (dataset){.id = H5Dopen2(file, name, H5P_DEFAULT)};
    if (d->id < 0)
        return bad_input("it has no array %s", name);
    hid_t space = H5Dget_space(d->id), type = H5Dget_type(d->id);
    int rank = H5Sget_simple_extent_dims(space, e, NULL);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5T_class_t kind = H5Tget_class(type);
    H5Sclose(space);
    H5Tclose(type);
    d->integer = kind != H5T_FLOAT;
    d->shape = lks_make_shape(GREATER(rank, 1), (int64_t)e[0], (int64_t)e[1], (int64_t)e[2], (int64_t)e[3],
                              (int64_t)e[4], 1);
    if ((kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) || rank > 5 || count < 1 ||
        shape_elements(&d->shape) < 0)
        return bad_input("%s must be real numbers, with at most 5 axes and none empty", name);
    return success();
}

static lks_status read_scalar(hid_t file, const char *name, double *value)
{
    dataset d;
    TRY(open_dataset(file, name, &d));
    if (shape_elements(&d.shape) != 1 ||
        H5Dread(d.id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, value) < 0)
        return bad_input("%s must be one number", name);
    return success();
}

static lks_status read_sizes(reader *r, const char *name)
{
    double n = 0, reduced = 0;
    TRY(open_dataset(r->file, name, &r->taps));
    TRY(read_scalar(r->file, "Nnum", &n));
    if (H5Lexists(r->file, "ReducedMatrix", H5P_DEFAULT) > 0)
        TRY(read_scalar(r->file, "ReducedMatrix", &reduced));
    if (!(n >= 1 && n < 1e6 && fmod(n, 2) == 1))
        return bad_input("Nnum is %g; N, the pixels across a lenslet, must be odd", n);
    const lks_shape *shape = &r->taps.shape;
    const int64_t *last = shape->extent + (shape->rank == 5);
    r->n = (int64_t)n;
    r->stored_n = reduced != 0 ? (r->n + 1) / 2 : r->n;
    r->planes = shape->rank == 5 ? shape->extent[0] : 1;
    r->side = last[3];
    if (shape->rank < 4 || last[0] != r->stored_n || last[1] != r->stored_n)
        return bad_input("%s is %s, but Nnum = %" PRId64 "%s needs it to be Zx%" PRId64 "x%" PRId64 "xSxS",
                         name, shape_as_text(shape).text, r->n, reduced != 0 ? " with ReducedMatrix" : "",
                         r->stored_n, r->stored_n);
    if (last[2] != r->side || r->side % 2 == 0)
        return bad_input("%s is %s, but its kernels must be square, with an odd side", name,
                         shape_as_text(shape).text);
    return success();
}

/* MATLAB's is double [2][Z], and fast-light-field's int64 [Z][2]. Only at Z = 2 does it take the type to
 * tell. */
static lks_status read_ranges(reader *r, int64_t (*ranges)[2])
{
    const lks_shape *shape = &r->ranges.shape;
    if (shape_elements(shape) != 2 * r->planes || shape->rank > 2 ||
        (shape->extent[0] != 2 && shape->extent[1] != 2))
        return bad_input("CAindex is %s, but there must be two numbers for each of the PSF's %" PRId64
                         " planes",
                         shape_as_text(shape).text, r->planes);
    bool by_plane = r->planes == 2 ? r->ranges.integer : shape->extent[0] != 2;
    double *values = zeroed(2 * r->planes, sizeof *values);
    lks_status status = H5Dread(r->ranges.id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0
                            ? bad_input("CAindex can't be read")
                            : success();
    for (int64_t z = 0; z < r->planes && !status.code; z++) {
        double first = values[by_plane ? 2 * z : z], last = values[by_plane ? 2 * z + 1 : r->planes + z];
        if (first >= 1 && first <= last && last <= (double)r->side && first == floor(first) &&
            last == floor(last)) {
            ranges[z][0] = (int64_t)first - 1;
            ranges[z][1] = (int64_t)last;
        } else {
            status = bad_input("CAindex gives plane %" PRId64
                               " the range %g to %g, which does not fit its kernels' 1 to %" PRId64,
                               z, first, last, r->side);
        }
    }
    free(values);
    return status;
}

/* Into the stored phases' places. */
static lks_status read_taps(const reader *r, const char *name, array *psf)
{
    lks_shape shape = LKS_SHAPE(r->planes, r->n, r->n, r->side, r->side);
    hsize_t all[] = {r->planes, r->n, r->n, r->side, r->side}, origin[5] = {0};
    hsize_t stored[] = {r->planes, r->stored_n, r->stored_n, r->side, r->side};
    TRY(array_create(psf, LKS_F32, shape));
    hid_t space = H5Screate_simple(5, all, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, origin, NULL, stored, NULL);
    herr_t result = H5Dread(r->taps.id, H5T_NATIVE_FLOAT, space, H5S_ALL, H5P_DEFAULT, psf->data);
    H5Sclose(space);
    return result < 0 ? bad_input("%s can't be read: it is damaged, or needs a filter that HDF5 lacks", name)
                      : success();
}

/* Mirrors the phases that are not stored, and then clears what lies outside the range. */
static void finish_plane(const reader *r, const int64_t range[2], float *plane)
{
    int64_t n = r->n, side = r->side;
    for (int64_t row = 0; row < n * n * side; row++) {
        int64_t b = row / side / n, a = row / side % n, u = row % side;
        bool flip_y = b >= r->stored_n, flip_x = a >= r->stored_n;
        const float *twin = plane + (((flip_y ? n - 1 - b : b) * n + (flip_x ? n - 1 - a : a)) * side +
                                     (flip_y ? side - 1 - u : u)) *
                                        side;
        for (int64_t v = 0; (flip_y || flip_x) && v < side; v++)
            plane[row * side + v] = twin[flip_x ? side - 1 - v : v];
    }
    for (int64_t row = 0; row < n * n * side; row++) {
        bool inside = row % side >= range[0] && row % side < range[1];
        memset(plane + row * side, 0, (inside ? range[0] : side) * sizeof *plane);
        memset(plane + row * side + range[1], 0, (side - range[1]) * sizeof *plane);
    }
}

static lks_status read_psf(reader *r, const char *name, array *psf)
{
    TRY(read_sizes(r, name));
    /* HDF5 would make up zeros for what was never stored. No filter in use beats deflate on a PSF's floats.
     */
    if ((double)shape_elements(&r->taps.shape) > DEFLATE_BEST_RATIO * (double)H5Dget_storage_size(r->taps.id))
        return bad_input("%s claims to be %s, which is more than the file holds", name,
                         shape_as_text(&r->taps.shape).text);
    TRY(open_dataset(r->file, "CAindex", &r->ranges));
    double bytes = (pow((double)r->n * (double)r->side, 2) * sizeof(float) + 32) * (double)r->planes;
    if (bytes > (double)host_memory_free())
        return failure(LKS_ERROR_MEMORY, "out of memory for the %s of %s", scaled_figure(bytes, "B").text,
                       name);
    int64_t(*ranges)[2] = zeroed(r->planes, sizeof *ranges);
    lks_status status = read_ranges(r, ranges);
    if (!status.code)
        status = read_taps(r, name, psf);
    int64_t planes = status.code ? 0 : r->planes;
#pragma omp parallel for
    for (int64_t z = 0; z < planes; z++)
        finish_plane(r, ranges[z], (float *)psf->data + z * r->n * r->n * r->side * r->side);
    free(ranges);
    return status;
}

/* 0 for one that is missing or makes no sense. */
static double optional_scalar(hid_t file, const char *name)
{
    double value = 0;
    return read_scalar(file, name, &value).code || !isnormal(value) ? 0 : fabs(value);
}

static voxel_size read_voxel(const reader *r)
{
    const double per_metre = 1e6;
    double magnification = optional_scalar(r->file, "M"), pitch = optional_scalar(r->file, "MLPitch");
    return (voxel_size){magnification > 0 ? pitch * per_metre / (double)r->n / magnification : 0,
                        optional_scalar(r->file, "zspacing") * per_metre};
}

lks_status lf_read_psf_file(const char *path, const char *name, array *psf, voxel_size *voxel)
{
    *psf = (array){0};
    if (access(path, R_OK) != 0)
        return bad_input("can't read %.300s: %s", path, strerror(errno));
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t how = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(how, H5F_CLOSE_STRONG);
    note_input(path);
    reader r = {.file = H5Fopen(path, H5F_ACC_RDONLY, how)};
    H5Pclose(how);
    if (r.file < 0)
        return bad_input("%.300s is damaged or is no HDF5 file; from MATLAB, save it with -v7.3", path);
    lks_status status = read_psf(&r, name, psf);
    if (voxel && !status.code)
        *voxel = read_voxel(&r);
    H5Fclose(r.file);
    return status.code ? failure(status.code, "%.200s: %.300s", path, status.message) : status;
}
