/* Saving a PSF as MATLAB's -v7.3 does, with the names and the metres of the field's tools. The file is put
 * together in memory, where it is a small share of the PSF's size, so that writing it is like writing any
 * other. */
#include "compare/files/lightfield/psf_file.h"

#include "common/lightfield/optics.h"
#include "common/output_file.h"
#include "common/text.h"

#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    output_file file;
    lks_lightfield_optics optics;
    lf_optics g;
    double depths[];
} writer;

/* Closing the file closes it. */
static hid_t create_variable(hid_t file, const char *name, hid_t type, int rank, const hsize_t *extent,
                             hid_t how)
{
    const char *class_name = type == H5T_NATIVE_FLOAT ? "single" : "double";
    hid_t space = H5Screate_simple(rank, extent, NULL), scalar = H5Screate(H5S_SCALAR),
          text = H5Tcopy(H5T_C_S1);
    hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, how, H5P_DEFAULT);
    H5Tset_size(text, strlen(class_name));
    hid_t attribute = H5Acreate2(set, "MATLAB_class", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
    bool labelled = H5Awrite(attribute, text, class_name) >= 0;
    H5Aclose(attribute);
    H5Tclose(text);
    H5Sclose(scalar);
    H5Sclose(space);
    return labelled ? set : H5I_INVALID_HID;
}

static bool put_numbers(hid_t file, const char *name, hsize_t rows, hsize_t columns, const double *values)
{
    hid_t set = create_variable(file, name, H5T_NATIVE_DOUBLE, 2, (hsize_t[]){rows, columns}, H5P_DEFAULT);
    return H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
}

/* 0 unless the depths are evenly spaced, to within what a table of six digits keeps. */
static double depth_spacing(const writer *w)
{
    int64_t last = w->optics.planes - 1;
    double step = last ? (w->depths[last] - w->depths[0]) / (double)last : 0;
    for (int64_t z = 0; z <= last; z++)
        if (fabs(w->depths[z] - w->depths[0] - (double)z * step) > 1e-5 * w->g.deepest)
            return 0;
    return fabs(step);
}

static bool put_optics(hid_t file, const writer *w)
{
    const lks_lightfield_optics *o = &w->optics;
    const double metres = 1e-6;
    double *depths = zeroed(3 * o->planes, sizeof *depths), *ranges = depths + o->planes, lo = INFINITY,
           hi = -INFINITY;
    for (int64_t z = 0; z < o->planes; z++) {
        int margin = GREATER(w->g.reach - lf_plane_reach(&w->g, w->depths[z]), 0) * w->g.n;
        ranges[z] = 1 + margin;
        ranges[o->planes + z] = w->g.side - margin;
        depths[z] = w->depths[z] * metres;
        lo = fmin(lo, depths[z]);
        hi = fmax(hi, depths[z]);
    }
    bool done = put_numbers(file, "CAindex", 2, o->planes, ranges) &&
                put_numbers(file, "x3objspace", o->planes, 1, depths);
    free(depths);
    const struct {
        const char *name;
        double value;
    } scalars[] = {{"Nnum", w->g.n},
                   {"OSR", LF_OVERSAMPLING},
                   {"M", o->magnification},
                   {"NA", o->aperture},
                   {"n", o->index},
                   {"lambda", o->wavelength * metres},
                   {"MLPitch", o->pitch * metres},
                   {"fml", o->focal_length * metres},
                   {"pixelPitch", o->pitch / w->g.n * metres},
                   {"zmin", lo},
                   {"zmax", hi}};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        done = done && put_numbers(file, scalars[i].name, 1, 1, &scalars[i].value);
    double spacing = depth_spacing(w) * metres;
    return done && (spacing == 0 || put_numbers(file, "zspacing", 1, 1, &spacing));
}

/* Ht's kernel of a pixel's phase holds what each voxel around that pixel puts on it. */
static void turn_kernel(const lf_optics *g, const float *plane, int b, int a, float *kernel)
{
    for (int dy = -g->side / 2; dy <= g->side / 2; dy++)
        for (int dx = -g->side / 2; dx <= g->side / 2; dx++)
            *kernel++ = plane[lf_tap_index(g->n, g->side, true, b, a, dy, dx)];
}

/* A chunk is a kernel. HDF5 would compress them on one thread. */
static bool put_kernels(hid_t file, const writer *w, const float *psf, bool adjoint)
{
    const lf_optics *g = &w->g;
    int64_t phases = (int64_t)g->n * g->n, taps = (int64_t)g->side * g->side;
    hid_t how = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(how, 5, (hsize_t[]){1, 1, 1, g->side, g->side});
    H5Pset_deflate(how, Z_BEST_SPEED);
    hid_t set = create_variable(file, adjoint ? "Ht" : "H", H5T_NATIVE_FLOAT, 5,
                                (hsize_t[]){w->optics.planes, g->n, g->n, g->side, g->side}, how);
    H5Pclose(how);
    uLong bytes = taps * sizeof *psf, room = compressBound(bytes);
    Bytef *packed = zeroed(phases, room);
    uLongf *lengths = zeroed(phases, sizeof *lengths);
    bool done = set >= 0;
    for (int64_t z = 0; z < w->optics.planes && done; z++, psf += phases * taps) {
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (phases * taps > 1 << 16)
        for (int i = 0; i < phases; i++) {
            float *turned = adjoint ? zeroed(taps, sizeof *turned) : NULL;
            if (turned)
                turn_kernel(g, psf, i / g->n, i % g->n, turned);
            lengths[i] = room;
            done = done &&
                   compress2(packed + i * room, &lengths[i],
                             (const Bytef *)(turned ? turned : psf + i * taps), bytes, Z_BEST_SPEED) == Z_OK;
            free(turned);
        }
        for (int i = 0; i < phases && done; i++)
            done = H5Dwrite_chunk(set, H5P_DEFAULT, 0, (hsize_t[]){z, i / g->n, i % g->n, 0, 0}, lengths[i],
                                  packed + i * room) >= 0;
    }
    free(packed);
    free(lengths);
    return done;
}

/* MATLAB's header is text, then its version and byte order at 124. HDF5 looks for its own start at 512. */
static lks_status save_image(hid_t file, FILE *stream)
{
    static const char mark[] = {0, 2, 'I', 'M'};
    char header[512] = "";
    snprintf(header, sizeof header, "%-116s",
             "MATLAB 7.3 MAT-file, Created by: Lockstep " LKS_VERSION " HDF5 schema 1.00 .");
    memcpy(header + 124, mark, sizeof mark);
    array image = {0};
    TRY(array_create(&image, LKS_U8, LKS_SHAPE(H5Fget_file_image(file, NULL, 0))));
    size_t bytes = array_bytes(&image);
    lks_status status =
        H5Fget_file_image(file, image.data, bytes) < 0 ? out_of_memory("the PSF's file") : success();
    if (!status.code &&
        (fwrite(header, sizeof header, 1, stream) != 1 || fwrite(image.data, bytes, 1, stream) != 1))
        status = file_failure("write", "the PSF");
    array_free(&image);
    return status;
}

static lks_status write_psf(array_sink *sink, const array *psf)
{
    const writer *w = sink->state;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t how = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(how, 1 << 20, false);
    H5Pset_fclose_degree(how, H5F_CLOSE_STRONG);
    /* HDF5 first opens any file of the name that it is given, and none can have this one. */
    hid_t file = H5Fcreate("/dev/null/psf", H5F_ACC_TRUNC, H5P_DEFAULT, how);
    H5Pclose(how);
    bool made = file >= 0 && put_optics(file, w) && put_kernels(file, w, psf->data, false) &&
                put_kernels(file, w, psf->data, true) && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0;
    lks_status status = made ? save_image(file, w->file.stream) : out_of_memory("the PSF's file");
    H5Fclose(file);
    return status;
}

static lks_status close_psf(array_sink *sink, lks_status written)
{
    written = output_close(&((writer *)sink->state)->file, written);
    free(sink->state);
    *sink = (array_sink){0};
    return written;
}

lks_status lf_open_psf_sink(const char *path, const lks_lightfield_optics *optics, const double *depths,
                            array_sink *sink)
{
    writer start = {.optics = *optics};
    TRY(lf_make_optics(optics, depths, &start.g));
    TRY(output_open(&start.file, path));
    writer *w = zeroed(1, sizeof *w + optics->planes * sizeof *depths);
    *w = start;
    memcpy(w->depths, depths, optics->planes * sizeof *depths);
    *sink = (array_sink){.write = write_psf, .close = close_psf, .state = w};
    return success();
}
