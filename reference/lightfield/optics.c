/* The wave-optics PSF on the CPU, with an FFT for each line of each axis. */
#include "reference/lightfield/optics.h"

#include "common/options.h"
#include "reference/fft/plan.h"

#include <complex.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Shorter grids take less time than waking the threads does. */
enum { PARALLEL_FROM = 128 };

typedef struct {
    lf_optics g;
    int64_t length; /* of the grid */
    int threads;
    fft_plan *forward, *inverse;
    lf_node *nodes;
    double complex *travel, *lenslets; /* [length], and [phases][length] */
    double complex *table, *field;     /* U: by radius, and on a quadrant */
    double complex *halfway;           /* after the first axis: [|x|][2 seen + 1] */
    double complex *lines;             /* [threads][length] */
    double *light;
} bench;

static lks_status open_bench(bench *w, const lks_lightfield_optics *o)
{
    const lf_optics *g = &w->g;
    int64_t length = w->length = 2 * g->half + 1, quadrant = g->half + 1,
            entries = lf_table_entries(g, g->half);
    fft_shape line = {.kind = FFT_FORWARD, .type = LKS_F64, .rank = 1, .n = {length}, .in_place = true};
    TRY(fft_plan_create(line, 1, &w->forward));
    line.kind = FFT_INVERSE;
    TRY(fft_plan_create(line, 1, &w->inverse));
    w->threads = length < PARALLEL_FROM ? 1 : omp_get_max_threads();
    w->nodes = malloc(g->nodes * sizeof *w->nodes);
    w->light = malloc(sizeof *w->light * g->kernels * g->side * g->side);
    w->travel = malloc(((1 + g->phases + w->threads + quadrant) * length + entries + quadrant * quadrant) *
                       sizeof *w->travel);
    if (!w->nodes || !w->light || !w->travel)
        return out_of_memory("the PSF's fields");
    w->lenslets = w->travel + length;
    w->lines = w->lenslets + g->phases * length;
    w->halfway = w->lines + w->threads * length;
    w->table = w->halfway + quadrant * length;
    w->field = w->table + entries;
    lf_debye_nodes(o, g->nodes, w->nodes);
    for (int i = 0; i < length; i++) {
        w->travel[i] = cexp(I * lf_travel_angle(g, i)) / (double)length;
        for (int phase = 0; phase < g->phases; phase++)
            w->lenslets[phase * length + i] = cexp(I * lf_lenslet_angle(g, phase, i - g->half));
    }
    return success();
}

static void close_bench(bench *w)
{
    fft_plan_destroy(w->forward);
    fft_plan_destroy(w->inverse);
    free(w->nodes);
    free(w->light);
    free(w->travel);
}

/* Takes a line that is even about the point, of which `from` has samples 0 to `last`, through the lenslets to
 * the sensor. Returns its sample 0, in this thread's own room. */
static const double complex *propagate(const bench *w, int phase, const double complex *from, int64_t stride,
                                       int last)
{
    double complex *line = w->lines + omp_get_thread_num() * w->length;
    for (int i = 0; i < w->length; i++) {
        int distance = abs(i - w->g.half);
        line[i] = distance <= last ? from[distance * stride] * w->lenslets[phase * w->length + i] : 0;
    }
    fft_plan_run(w->forward, line, line);
    for (int i = 0; i < w->length; i++)
        line[i] *= w->travel[i];
    fft_plan_run(w->inverse, line, line);
    return line + w->g.half;
}

/* The samples of the outermost pixels that lie beyond `seen` count as dark. */
static void light_row(const bench *w, int phase, int last, int y, double *row)
{
    const lf_optics *g = &w->g;
    memset(row, 0, g->side * sizeof *row);
    int first = y * LF_OVERSAMPLING - LF_OVERSAMPLING / 2, across = 2 * g->seen + 1;
    for (int v = GREATER(first, 0); v < LESSER(first + LF_OVERSAMPLING, across); v++) {
        const double complex *line = propagate(w, phase, w->halfway + v, across, last) - g->seen;
        for (int u = 0; u < across; u++)
            row[(u + LF_OVERSAMPLING / 2) / LF_OVERSAMPLING] +=
                creal(line[u]) * creal(line[u]) + cimag(line[u]) * cimag(line[u]);
    }
}

static void light_plane(const bench *w, double z)
{
    const lf_optics *g = &w->g;
    int last = lf_field_half(g, z), entries = lf_table_entries(g, last);
    int64_t quadrant = last + 1, across = 2 * g->seen + 1;
#pragma omp parallel num_threads(w->threads)
    {
#pragma omp for
        for (int i = 0; i < entries; i++)
            lf_debye_field(w->nodes, g->nodes, z, i / g->table_density, (double *)&w->table[i]);
#pragma omp for
        for (int x = 0; x <= last; x++)
            for (int y = 0; y <= last; y++)
                lf_interpolate_field(g, (const double *)w->table, y, x,
                                     (double *)&w->field[x * quadrant + y]);
        for (int b = 0; b < g->phases; b++) {
#pragma omp for
            for (int x = 0; x <= last; x++)
                memcpy(w->halfway + x * across, propagate(w, b, w->field + x * quadrant, 1, last) - g->seen,
                       across * sizeof *w->halfway);
#pragma omp for collapse(2)
            for (int a = 0; a <= b; a++)
                for (int y = 0; y < g->side; y++)
                    light_row(w, a, last, y,
                              w->light + ((int64_t)lf_computed_kernel(b, a) * g->side + y) * g->side);
        }
    }
}

lks_status lf_each_lit_plane(const lks_lightfield_optics *o, const double *depths, lf_plane_fn *take,
                             void *user)
{
    bench w = {0};
    TRY(lf_make_optics(o, depths, &w.g));
    lks_status status = open_bench(&w, o);
    for (int64_t z = 0; z < o->planes && !status.code; z++) {
        double peak = 0;
        light_plane(&w, depths[z]);
        for (int64_t i = 0; i < (int64_t)w.g.kernels * w.g.side * w.g.side; i++)
            peak = GREATER(peak, w.light[i]);
        take(&w.g, z, w.light, peak, user);
    }
    close_bench(&w);
    return status;
}

static void store_plane(const lf_optics *g, int64_t plane, const double *light, double peak, void *psf)
{
    int64_t taps = (int64_t)g->side * g->side;
#pragma omp parallel for if (2 * g->half >= PARALLEL_FROM)
    for (int phase = 0; phase < g->n * g->n; phase++) {
        float *to = (float *)psf + (plane * g->n * g->n + phase) * taps;
        int b = phase / g->n, a = phase % g->n, kernel = 0;
        double sum = 0;
        lf_computed_tap(g, b, a, 0, 0, &kernel);
        for (const double *tap = light + kernel * taps; tap < light + (kernel + 1) * taps; tap++)
            sum += *tap >= LF_FAINT * peak ? *tap : 0;
        for (int y = 0; y < g->side; y++)
            for (int x = 0; x < g->side; x++) {
                double tap = light[lf_computed_tap(g, b, a, y, x, &kernel)];
                *to++ = tap >= LF_FAINT * peak ? (float)(tap / sum) : 0;
            }
    }
}

lks_status lks_lightfield_cpu_psf(const lks_lightfield_optics *optics, const double *depths, float *psf)
{
    TAKE_OPTIONS(lks_lightfield_optics, optics);
    return psf ? lf_each_lit_plane(optics, depths, store_plane, psf) : bad_input("psf is NULL");
}
