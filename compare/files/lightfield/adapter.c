/* A light-field microscope's files: PSF matrices, stacks of frames, and volumes for ImageJ. */
#include "compare/files/adapter.h"

#include "common/non_finite.h"
#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/lightfield/psf_file.h"

static bool is_matrix_file(const char *path)
{
    return text_ends_with(path, ".mat") || text_ends_with(path, ".h5") || text_ends_with(path, ".hdf5");
}

static lks_status read_psf(const char *path, const char *matrix, array *psf)
{
    if (!is_matrix_file(path))
        return array_load(path, psf);
    if (!lf_read_psf_file)
        return failure(LKS_ERROR_UNAVAILABLE, "%.300s needs HDF5, and this Lockstep was built without it",
                       path);
    return lf_read_psf_file(path, matrix, psf);
}

/* The PSF is looked over here, once, and not with each part of a series. */
static lks_status bind_psf(binding *b, const char *input, const char *path, const char *matrix)
{
    array psf = {0};
    lks_status status = read_psf(path, matrix, &psf);
    if (!status.code && (psf.type == LKS_F32 || psf.type == LKS_F64)) {
        non_finite found = find_non_finite(psf.type, psf.shape, psf.data);
        if (found.count)
            status = bad_input("%.200s: %s%s is %s, and every value must be finite", path, input,
                               found.where.text, found.kind);
    }
    if (status.code)
        array_free(&psf);
    else
        binding_add_array(b, input, psf);
    return status;
}

/* A colour image would pass for a series of very narrow frames. */
static lks_status bind_frames(binding *b, const char *input)
{
    const char *path = binding_word(b, input);
    array_source source;
    if (!path || text_is(path, "-") || text_ends_with(path, ".npy"))
        return success();
    TRY(source_open(path, &source));
    binding_add_source(b, input, source);
    int64_t last = source.shape.extent[source.shape.rank - 1];
    if (source.shape.rank > 2 && last <= 4)
        return bad_input("%.300s has %d channels, and %s must be grey", path, (int)last, input);
    return success();
}

static lks_status open_inputs(binding *b)
{
    const char *psf = binding_word(b, "psf"), *psf_adjoint = binding_word(b, "psf_adjoint"),
               *adjoint = binding_word(b, "adjoint");
    TRY(bind_frames(b, text_is(binding_case(b), "lf-project") ? "volume" : "image"));
    if (psf)
        TRY(bind_psf(b, "psf", psf, "H"));
    if (!psf_adjoint && psf && is_matrix_file(psf) && adjoint && text_is(adjoint, "stored"))
        psf_adjoint = psf;
    return psf_adjoint ? bind_psf(b, "psf_adjoint", psf_adjoint, "Ht") : success();
}

static lks_status open_output(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink)
{
    (void)b, (void)p;
    return sink_open_planes(output->path, output->type, output->shape, output->open_ended, sink);
}

static const file_adapter adapter = {"lf-*", open_inputs, open_output};
FILE_ADAPTER(adapter);
