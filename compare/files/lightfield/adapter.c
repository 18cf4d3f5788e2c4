/* A light-field microscope's files: PSF matrices, stacks of frames, and volumes for ImageJ. */
#include "compare/files/adapter.h"

#include "common/non_finite.h"
#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/lightfield/microscope.h"
#include "compare/files/lightfield/psf_file.h"
#include "fixtures/lightfield/microscope.h"

static bool is_matrix_file(const char *path)
{
    return text_ends_with(path, ".mat") || text_ends_with(path, ".h5") || text_ends_with(path, ".hdf5");
}

static lks_status no_hdf5(const char *path)
{
    return failure(LKS_ERROR_UNAVAILABLE, "%.300s needs HDF5, and this Lockstep was built without it", path);
}

static lks_status read_psf(const char *path, const char *matrix, array *psf, voxel_size *voxel)
{
    if (!is_matrix_file(path))
        return array_load(path, psf);
    return lf_read_psf_file ? lf_read_psf_file(path, matrix, psf, voxel) : no_hdf5(path);
}

/* The PSF is looked over here, once, and not with each part of a series. */
static lks_status bind_psf(binding *b, const char *input, const char *path, const char *matrix,
                           voxel_size *voxel)
{
    array psf = {0};
    lks_status status = read_psf(path, matrix, &psf, voxel);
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

/* The defaults are for generated frames, and no camera's. */
static lks_status bind_raw_frames(binding *b)
{
    static const char *const needed[] = {"center_x", "center_y", "period", "lenslet"};
    for (size_t i = 0; i < COUNT_OF(needed) && binding_word(b, "raw"); i++)
        if (!binding_word(b, needed[i]))
            return bad_input(
                "lf-rectify needs %s: give any lenslet's center_x and center_y and the period, in raw "
                "pixels, and the PSF's N as lenslet",
                needed[i]);
    return bind_frames(b, "raw");
}

static bool word_is(const binding *b, const char *name, const char *text)
{
    return binding_word(b, name) && text_is(binding_word(b, name), text);
}

/* The binding's state is the PSF's voxel size. */
static lks_status bind_projection(binding *b)
{
    const char *psf = binding_word(b, "psf"), *psf_adjoint = binding_word(b, "psf_adjoint");
    binding_set_state(b, zeroed(1, sizeof(voxel_size)));
    TRY(bind_frames(b, text_is(binding_case(b), "lf-project") ? "volume" : "image"));
    if (psf)
        TRY(bind_psf(b, "psf", psf, "H", binding_state(b)));
    if (psf && word_is(b, "method", "rl") && !binding_word(b, "mask"))
        binding_note(b,
                     "on a camera's frames, rl makes the corners of the lenslets too bright near the focus; "
                     "mask=yes leaves those pixels out");
    if (!psf_adjoint && psf && is_matrix_file(psf) && word_is(b, "adjoint", "stored"))
        psf_adjoint = psf;
    return psf_adjoint ? bind_psf(b, "psf_adjoint", psf_adjoint, "Ht", NULL) : success();
}

static lks_status open_inputs(binding *b)
{
    if (text_is(binding_case(b), "lf-psf"))
        return lf_bind_microscope(b);
    return text_is(binding_case(b), "lf-rectify") ? bind_raw_frames(b) : bind_projection(b);
}

static lks_status open_output(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink)
{
    if (text_is(output->name, "psf") && is_matrix_file(output->path)) {
        lks_lightfield_optics optics = lf_optics_of(p);
        return lf_open_psf_sink ? lf_open_psf_sink(output->path, &optics, binding_state(b), sink)
                                : no_hdf5(output->path);
    }
    voxel_size voxel = text_is(output->name, "volume") ? *(voxel_size *)binding_state(b) : (voxel_size){0};
    return sink_open_volume(output->path, output->type, output->shape, output->open_ended, voxel, sink);
}

static const file_adapter adapter = {"lf-*", open_inputs, open_output};
FILE_ADAPTER(adapter);
