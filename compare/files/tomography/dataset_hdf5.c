/* Frames and lists from HDF5 datasets. */
#include "compare/files/tomography/beamline.h"

#include "common/paths.h"
#include "common/text.h"
#include "common/tomography/geometry.h"
#include "compare/files/tomography/links_hdf5.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
    hid_t id;
    char name[320]; /* for messages */
    lks_shape shape;
    int frame_axis, row_axis; /* -1 if it has none */
    hsize_t chunk[3];         /* zeros unless it is stored in chunks */
    bool *mapped;             /* for a virtual dataset of frames, whether each has a source */
} dataset;

/* A dataset may keep its numbers in raw files, and HDF5 reads zeros beyond their ends. It alone knows where
 * they are if HDF5_EXTFILE_PREFIX is set. */
static lks_status check_raw_files(const dataset *d)
{
    hid_t properties = H5Dget_create_plist(d->id);
    hsize_t left = H5Dget_storage_size(d->id);
    int count = getenv("HDF5_EXTFILE_PREFIX") ? 0 : H5Pget_external_count(properties);
    lks_status status = success();
    for (int i = 0; i < count && left && !status.code; i++) {
        char path[PATH_MAX] = "";
        off_t offset = 0;
        hsize_t bytes = 0;
        struct stat facts;
        H5Pget_external(properties, i, sizeof path - 1, path, &offset, &bytes);
        bytes = LESSER(bytes, left);
        left -= bytes;
        note_input(path);
        if (stat(path, &facts) != 0)
            status = bad_input("%s is kept in %.120s: %s", d->name, path, strerror(errno));
        else if (facts.st_size < offset || (hsize_t)(facts.st_size - offset) < bytes)
            status = bad_input("%s is kept in %.150s, which is cut short", d->name, path);
    }
    H5Pclose(properties);
    return status;
}

/* NULL unless it is virtual. A frame counts if any of it has a source, since a detector's modules have gaps
 * between them. */
static bool *mapped_frames(const dataset *d)
{
    hid_t properties = H5Dget_create_plist(d->id);
    hsize_t frames = d->shape.extent[0];
    size_t count = 0;
    bool *mapped = NULL;
    if (H5Pget_layout(properties) == H5D_VIRTUAL && H5Pget_virtual_count(properties, &count) >= 0)
        mapped = zeroed(frames, sizeof *mapped);
    for (size_t i = 0; mapped && i < count; i++) {
        hsize_t first[H5S_MAX_RANK] = {0}, last[H5S_MAX_RANK] = {frames};
        hid_t part = H5Pget_virtual_vspace(properties, i);
        H5Sget_select_bounds(part, first, last);
        for (hsize_t frame = first[0]; frame <= last[0] && frame < frames; frame++)
            mapped[frame] = true;
        H5Sclose(part);
    }
    H5Pclose(properties);
    return mapped;
}

/* What was never written reads as zeros, however much of it a small file claims. */
static lks_status describe(dataset *d, int most_axes)
{
    hsize_t extent[H5S_MAX_RANK] = {0};
    hid_t space = H5Dget_space(d->id), type = H5Dget_type(d->id), properties = H5Dget_create_plist(d->id);
    int rank = H5Sget_simple_extent_dims(space, extent, NULL);
    H5T_class_t kind = H5Tget_class(type);
    bool blank = H5Pget_layout(properties) != H5D_VIRTUAL && !H5Dget_storage_size(d->id);
    if (H5Pget_layout(properties) == H5D_CHUNKED)
        H5Pget_chunk(properties, 3, d->chunk);
    H5Sclose(space);
    H5Tclose(type);
    H5Pclose(properties);
    if (rank < 1 || rank > most_axes || (kind != H5T_INTEGER && kind != H5T_FLOAT))
        return bad_input("%s must be numbers with %s", d->name,
                         most_axes == 1 ? "one axis" : "axes frame, row and bin");
    d->shape = lks_make_shape(rank, (int64_t)extent[0], (int64_t)extent[1], (int64_t)extent[2], 1, 1, 1);
    if (shape_elements(&d->shape) < 0)
        return bad_input("%s is %s, which is empty or overflows", d->name, shape_as_text(&d->shape).text);
    if (blank)
        return bad_input("%s holds no data: it was never written", d->name);
    return extent[0] > CT_MOST_ANGLES ? bad_input("%s is %s, which is more than %d frames", d->name,
                                                  shape_as_text(&d->shape).text, CT_MOST_ANGLES)
                                      : check_raw_files(d);
}

static lks_status open_dataset(const char *file, const char *inside, int most_axes, dataset *d)
{
    *d = (dataset){0};
    snprintf(d->name, sizeof d->name, "%.160s: %.150s", file, inside);
    TRY(open_object(file, inside, &d->id));
    lks_status status = describe(d, most_axes);
    if (status.code)
        H5Oclose(d->id);
    return status;
}

static lks_status read_into(const dataset *d, hid_t type, hid_t in_memory, hid_t in_file, void *into)
{
    if (H5Dread(d->id, type, in_memory, in_file, H5P_DEFAULT, into) >= 0)
        return success();
    hdf5_complaint filter = complaint_with("required filter");
    return bad_input("%s is damaged, or compressed by a filter that this HDF5 lacks%s%.120s", d->name,
                     *filter.text ? ": " : "", filter.text);
}

/* A scan that was stopped leaves its last frames unwritten. */
static lks_status check_written(const dataset *d, const hsize_t *start, int64_t frames)
{
    hsize_t at[3] = {0}, bytes = 0;
    for (int64_t frame = (int64_t)start[0]; d->mapped && frame < (int64_t)start[0] + frames; frame++)
        if (!d->mapped[frame])
            return bad_input("%s is virtual, and frame %" PRId64 " of %" PRId64 " has no source", d->name,
                             frame, d->shape.extent[0]);
    if (!d->chunk[0] || d->frame_axis < 0)
        return success();
    for (int axis = 0; axis < d->shape.rank; axis++)
        at[axis] = start[axis] / d->chunk[axis] * d->chunk[axis];
    for (; at[0] < start[0] + frames; at[0] += d->chunk[0])
        if (H5Dget_chunk_storage_size(d->id, at, &bytes) < 0 || !bytes)
            return bad_input("%s: frame %" PRId64 " of %" PRId64 " was never written", d->name,
                             (int64_t)GREATER(at[0], start[0]), d->shape.extent[0]);
    return success();
}

static lks_status read_frames(const frame_stack *stack, int64_t first, int64_t frames, index_range rows,
                              float *into)
{
    const dataset *d = stack->state;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* it holds for one thread, and this may be another */
    hsize_t start[3] = {0}, step[3], count[3];
    for (int axis = 0; axis < d->shape.rank; axis++) {
        index_range range = axis == d->frame_axis ? (index_range){first, frames, 1}
                            : axis == d->row_axis ? rows
                                                  : whole_range(stack->bins);
        start[axis] = range.first;
        step[axis] = range.step;
        count[axis] = range.count;
    }
    TRY(check_written(d, start, frames));
    hid_t in_file = H5Dget_space(d->id), in_memory = H5Screate_simple(d->shape.rank, count, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, step, count, NULL);
    lks_status status = read_into(d, H5T_NATIVE_FLOAT, in_memory, in_file, into);
    H5Sclose(in_file);
    H5Sclose(in_memory);
    return status;
}

static void close_frames(const frame_stack *stack)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Oclose(((dataset *)stack->state)->id);
    free(((dataset *)stack->state)->mapped);
    free(stack->state);
}

lks_status dataset_frames(const char *file, const char *inside, bool one_row, frame_stack *stack)
{
    dataset d;
    TRY(open_dataset(file, inside, 3, &d));
    int rank = d.shape.rank;
    d.frame_axis = rank == 3 || (rank == 2 && one_row) ? 0 : -1;
    d.row_axis = rank == 2 && one_row ? -1 : rank - 2;
    d.mapped = d.frame_axis < 0 ? NULL : mapped_frames(&d);
    *stack = (frame_stack){.frames = d.frame_axis < 0 ? 1 : d.shape.extent[0],
                           .rows = d.row_axis < 0 ? 1 : d.shape.extent[d.row_axis],
                           .bins = d.shape.extent[rank - 1],
                           .lone = rank < 3,
                           .read = read_frames,
                           .close = close_frames,
                           .state = zeroed(1, sizeof d)};
    *(dataset *)stack->state = d;
    return success();
}

static bool is_in_radians(hid_t theta)
{
    hid_t attribute = H5Aopen(theta, "units", H5P_DEFAULT), type = H5Aget_type(attribute),
          space = H5Aget_space(attribute);
    char fixed[256] = "", *variable = NULL;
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

lks_status dataset_list(const char *file, const char *inside, array *list)
{
    dataset d;
    TRY(open_dataset(file, inside, 1, &d));
    lks_status status = array_create(list, LKS_F64, d.shape);
    if (!status.code)
        status = read_into(&d, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, list->data);
    for (int64_t i = 0, count = !status.code && is_in_radians(d.id) ? d.shape.extent[0] : 0; i < count; i++)
        ((double *)list->data)[i] *= 180 / M_PI;
    H5Oclose(d.id);
    if (status.code)
        array_free(list);
    return status;
}
