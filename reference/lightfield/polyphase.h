/* The polyphase projection and its adjoint, on OpenMP and OpenBLAS. common/lightfield/polyphase.h explains
 * the method. */
#ifndef REFERENCE_LIGHTFIELD_POLYPHASE_H
#define REFERENCE_LIGHTFIELD_POLYPHASE_H

#include "common/lightfield/polyphase.h"
#include "reference/lightfield/psf.h"

typedef struct {
    lf_layout layout;
    int planes;
    lf_plane *psf[2]; /* the second, like the second table, is a stored adjoint's or NULL */
    float *tables[2], *volume_spectrum, *image_spectrum, *scratch, *y_constants, *x_constants;
} lf_projector;

/* It starts zeroed, and is closed after a failure too. */
lks_status lf_projector_open(lf_projector *p, const lks_lightfield_options *o, const float *psf,
                             const float *psf_adjoint, lf_summary *summary);
void lf_projector_close(lf_projector *p);
/* At most layout.frames. */
void lf_project(lf_projector *p, int frames, const float *volume, float *image);
void lf_backproject(lf_projector *p, int frames, const float *image, float *volume);

/* ---- table.c ---- */

/* Writes one plane's part of each matrix. `table` points at its first entry. */
void lf_build_table(const lf_projector *p, const lf_plane *plane, float *table);

/* ---- transform.c ---- */

/* Some planes of each frame, and their spectrum. An image is one plane, with the layout's classes. */
typedef struct {
    int frames, planes, classes;
    int64_t frame_floats;
    float *spectrum;
} lf_batch;

void lf_transform(const lf_projector *p, const float *pixels, lf_batch batch);
/* Its transpose. It overwrites the spectrum. */
void lf_transform_back(const lf_projector *p, lf_batch batch, float *pixels);

#endif
