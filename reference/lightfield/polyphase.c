#include "reference/lightfield/polyphase.h"
#include "reference/blas/pool.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Only the ratios matter. Building a table is mostly the cost of touching new memory. */
static const lf_machine machine = {.bytes_per_second = 20e9,
                                   .flops = 200e9,
                                   .seconds_per_step = 20e-6,
                                   .build_seconds = 2e-9,
                                   .least_columns = 8,
                                   .most_frames = 16};

static lks_status allocate(float **memory, int64_t floats)
{
    *memory = calloc(floats, sizeof **memory);
    return *memory ? success() : out_of_memory("the light-field plan");
}

static bool keeps_table(const lf_projector *p)
{
    return p->layout.planes == p->planes;
}

lks_status lf_projector_open(lf_projector *p, const lks_lightfield_options *o, const float *psf,
                             const float *psf_adjoint, lf_summary *summary)
{
    const lf_layout *l = &p->layout;
    lf_psf_facts facts = {.stored_adjoint = psf_adjoint};
    p->planes = (int)o->planes;
    TRY(lf_copy_psf(o, psf, false, &p->psf[0], &facts));
    if (psf_adjoint)
        TRY(lf_copy_psf(o, psf_adjoint, true, &p->psf[1], &facts));
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    TRY(lf_choose_layout(o, facts, &machine, o->memory_limit ? (double)o->memory_limit : installed / 2,
                         &p->layout, summary));
    TRY(allocate(&p->volume_spectrum, lf_spectrum_floats(l, l->planes)));
    TRY(allocate(&p->image_spectrum, lf_spectrum_floats(l, l->classes)));
    TRY(allocate(&p->scratch, lf_scratch_floats(l)));
    TRY(allocate(&p->y_constants, lf_constant_floats(&l->y)));
    TRY(allocate(&p->x_constants, lf_constant_floats(&l->x)));
    lf_fill_constants(&l->y, p->y_constants);
    lf_fill_constants(&l->x, p->x_constants);
    for (int i = 0; i < (psf_adjoint && keeps_table(p) ? 2 : 1); i++) {
        TRY(allocate(&p->tables[i], lf_frequencies(l) * lf_matrix_floats(l)));
        for (int z = 0; keeps_table(p) && z < p->planes; z++)
            lf_build_table(p, &p->psf[i][z], p->tables[i] + z * l->n * l->n);
    }
    return success();
}

void lf_projector_close(lf_projector *p)
{
    for (int i = 0; i < 2; i++) {
        lf_free_psf(p->psf[i], p->planes);
        free(p->tables[i]);
    }
    free(p->volume_spectrum);
    free(p->image_spectrum);
    free(p->scratch);
    free(p->y_constants);
    free(p->x_constants);
}

/* With the planes from `first` on. A projection adds to what the earlier planes gave. */
static void multiply(lf_projector *p, int frames, int first, bool back)
{
    const lf_layout *l = &p->layout;
    int which = back && p->psf[1], columns = (int)lf_columns(l, frames);
    int voxel_rows = l->planes * l->n * l->n, voxel_pitch = lf_pitch(l, l->planes);
    int pixel_rows = l->classes * l->n * l->n, pixel_pitch = lf_pitch(l, l->classes);
    float *table = p->tables[keeps_table(p) ? which : 0];
    if (!keeps_table(p))
        lf_build_table(p, &p->psf[which][first], table);
    /* OpenBLAS's serial build may not be called from several threads. */
    int threads =
        lf_frequencies(l) >= 64 && openblas_get_parallel() != OPENBLAS_SEQUENTIAL ? omp_get_max_threads() : 1;
    blas_loop_begin(threads);
#pragma omp parallel for if (threads > 1)
    for (int64_t k = 0; k < lf_frequencies(l); k++) {
        const float *matrix = table + k * lf_matrix_floats(l);
        float *voxels = p->volume_spectrum + k * columns * voxel_pitch;
        float *pixels = p->image_spectrum + k * columns * pixel_pitch;
        if (back)
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, columns, voxel_rows, pixel_rows, 1, pixels,
                        pixel_pitch, matrix, voxel_pitch, 0, voxels, voxel_pitch);
        else
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, columns, pixel_rows, voxel_rows, 1, voxels,
                        voxel_pitch, matrix, voxel_pitch, first ? 1 : 0, pixels, pixel_pitch);
    }
    blas_loop_end(threads);
}

static int64_t plane_floats(const lf_projector *p)
{
    return (int64_t)p->layout.y.pixels * p->layout.x.pixels;
}

static lf_batch volume_batch(const lf_projector *p, int frames)
{
    return (lf_batch){frames, p->layout.planes, 1, p->planes * plane_floats(p), p->volume_spectrum};
}

static lf_batch image_batch(const lf_projector *p, int frames)
{
    return (lf_batch){frames, 1, p->layout.classes, plane_floats(p), p->image_spectrum};
}

void lf_project(lf_projector *p, int frames, const float *volume, float *image)
{
    for (int z = 0; z < p->planes; z += p->layout.planes) {
        lf_transform(p, volume + z * plane_floats(p), volume_batch(p, frames));
        multiply(p, frames, z, false);
    }
    lf_transform_back(p, image_batch(p, frames), image);
}

void lf_backproject(lf_projector *p, int frames, const float *image, float *volume)
{
    lf_transform(p, image, image_batch(p, frames));
    for (int z = 0; z < p->planes; z += p->layout.planes) {
        multiply(p, frames, z, true);
        lf_transform_back(p, volume_batch(p, frames), volume + z * plane_floats(p));
    }
}
