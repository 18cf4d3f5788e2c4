/* DataExchange scans as `sinogram`, center=auto, and stacks as TIFF pages. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/tomography/axis.h"
#include "compare/files/tomography/data_exchange.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The rows of a scan that are added up to find its axis. */
enum { AXIS_ROWS = 32 };

/* Looking into a pipe would use its data up. */
static bool is_regular(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* The signature is at byte 0, or at a power of two from 512 on. */
static bool is_hdf5(const char *path)
{
    FILE *file = is_regular(path) ? fopen(path, "rbe") : NULL;
    char head[8];
    bool found = false;
    for (long at = 0;
         file && !found && fseek(file, at, SEEK_SET) == 0 && fread(head, sizeof head, 1, file) == 1;
         at = GREATER(2 * at, 512))
        found = memcmp(head, "\x89HDF\r\n\x1a\n", sizeof head) == 0;
    if (file)
        fclose(file);
    return found;
}

/* `sum` is [angles][bins]. */
static lks_status add_up_sinograms(array_source *source, array *sum)
{
    int rank = source->shape.rank;
    if (rank < 2 || rank > 3 || dtype_of(source->type)->lanes > 1)
        return bad_input("the sinogram must be real, and [angles][bins] or a stack of those");
    lks_shape shape = LKS_SHAPE(source->shape.extent[rank - 2], source->shape.extent[rank - 1]);
    array one = {0};
    TRY(array_create(sum, LKS_F64, shape));
    memset(sum->data, 0, array_bytes(sum));
    lks_status status = array_create(&one, source->type, shape);
    int64_t steps = rank == 3 ? 1 : shape.extent[0], got = 0, scalars = array_scalars(sum);
    while (!status.code && !(status = source->read(source, steps, one.data, &got)).code && got == steps)
        for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
            double values[ARRAY_CHUNK];
            int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
            array_read(&one, first, count, values);
            for (int64_t i = 0; i < count; i++)
                ((double *)sum->data)[first + i] += values[i];
        }
    array_free(&one);
    return status;
}

/* The angles that the case will be given. */
static lks_status angles_for(const binding *b, const array *from_scan, int64_t angles, array *theta)
{
    const char *path = binding_word(b, "theta"), *arc = binding_word(b, "arc");
    if (from_scan->data)
        return array_convert(from_scan, LKS_F64, theta);
    if (!path) {
        TRY(array_create(theta, LKS_F64, LKS_SHAPE(angles)));
        for (int64_t i = 0; i < angles; i++)
            ((double *)theta->data)[i] = (arc ? strtod(arc, NULL) : 180) * (double)i / (double)angles;
        return success();
    }
    array file = {0};
    TRY(array_load(path, &file));
    lks_status status = array_scalars(&file) == angles
                            ? array_convert(&file, LKS_F64, theta)
                            : bad_input("theta does not hold one angle for each projection");
    array_free(&file);
    return status;
}

static lks_status locate_axis(const binding *b, const char *path, const array *from_scan, rotation_axis *axis)
{
    array_source source;
    if (!is_regular(path))
        return bad_input("it needs a sinogram in a file, which can be read twice");
    TRY(is_hdf5(path) ? data_exchange_open(path, AXIS_ROWS, &source, NULL) : source_open(path, &source));
    array sum = {0}, theta = {0};
    lks_status status = add_up_sinograms(&source, &sum);
    source.close(&source);
    if (!status.code)
        status = angles_for(b, from_scan, sum.shape.extent[0], &theta);
    if (!status.code)
        status = find_axis(sum.data, theta.data, sum.shape.extent[0], sum.shape.extent[1], axis);
    array_free(&sum);
    array_free(&theta);
    return status;
}

static lks_status open_inputs(binding *b)
{
    const char *path = text_is(binding_case(b), "ct-project") ? NULL : binding_word(b, "sinogram");
    const char *center = binding_word(b, "center");
    array theta = {0};
    if (binding_word(b, "theta") && binding_word(b, "arc"))
        return bad_input("give the angles by theta or by arc, not both");
    if (path && is_hdf5(path)) {
        array_source source;
        if (!data_exchange_open)
            return failure(LKS_ERROR_UNAVAILABLE, "%.300s is HDF5, and this Lockstep was built without it",
                           path);
        TRY(data_exchange_open(path, 0, &source,
                               binding_word(b, "theta") || binding_word(b, "arc") ? NULL : &theta));
        binding_add_source(b, "sinogram", source);
        if (theta.data)
            binding_add_array(b, "theta", theta);
        else if (!binding_word(b, "theta") && !binding_word(b, "arc"))
            binding_note(b, "the scan gives no angles, so they are taken as an even half turn");
    }
    if (!center || !text_is(center, "auto"))
        return success();
    rotation_axis axis = {0};
    lks_status status = locate_axis(b, path ? path : "", &theta, &axis);
    if (status.code)
        return failure(status.code, "center=auto: %.480s", status.message);
    binding_set_word(b, "center", "%.2f", axis.center);
    binding_note(b, "center=%.2f, found from %s", axis.center, axis.evidence);
    return success();
}

/* A stack that is at most 4 wide is still no colour image. */
static lks_status open_output(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink)
{
    (void)b;
    (void)p;
    bool tiff = text_ends_with(output->path, ".tif") || text_ends_with(output->path, ".tiff");
    return tiff ? sink_open_planes(output->path, output->type, output->shape, output->open_ended, sink)
                : success();
}

static const file_adapter tomography = {"ct-*", open_inputs, open_output};
FILE_ADAPTER(tomography);
