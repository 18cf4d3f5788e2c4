/* Between pixels and the polyphase method's spectra: the cells' butterflies, and a DCT along each axis. */
#include "common/vectorise.h"
#include "reference/lightfield/polyphase.h"

#include <string.h>

enum { LANES = 32, STRIP_FLOATS = 4096, PARALLEL_FROM = 1 << 15 };

typedef struct {
    const lf_layout *layout;
    lf_batch batch;
    int pitch;
    int64_t frequency_floats;
} grid;

static grid grid_of(const lf_layout *l, lf_batch batch)
{
    int pitch = lf_pitch(l, batch.planes * batch.classes);
    return (grid){l, batch, pitch, lf_columns(l, batch.frames) * pitch};
}

/* Packs a cell, or unpacks it. `columns` is the first of its tile's, at its plane's rows. */
SPECIALISED void move_cell(const grid *g, lf_cell cell, const int *ys, const int *xs, float *plane,
                           float *columns, int classes, bool back)
{
    const lf_layout *l = g->layout;
    float v[16] = {0};
    if (!back) {
        LF_UNROLL
        for (int i = 0; i < 16; i++)
            v[i] = (ys[i / 4] | xs[i % 4]) < 0 ? 0 : plane[(int64_t)ys[i / 4] * l->x.pixels + xs[i % 4]];
        lf_butterfly(v);
    }
    for (int s = 0; s < classes; s++) {
        LF_UNROLL
        for (int i = 0; i < 16; i++) {
            lf_slot slot = lf_cell_slot(l, cell, i, s);
            if (slot.row < 0)
                continue;
            float *entry = columns + slot.frequency * g->frequency_floats + (int64_t)slot.column * g->pitch +
                           s * l->n * l->n + slot.row;
            if (back)
                v[i] += slot.sign * *entry;
            else
                *entry = slot.sign * v[i];
        }
    }
    if (back) {
        lf_butterfly(v);
        LF_UNROLL
        for (int i = 0; i < 16; i++)
            if ((ys[i / 4] | xs[i % 4]) >= 0)
                plane[(int64_t)ys[i / 4] * l->x.pixels + xs[i % 4]] = v[i];
    }
}

/* One jy of one plane of one tile. */
SPECIALISED void move_line(const grid *g, int64_t line, float *pixels, bool back)
{
    const lf_layout *l = g->layout;
    int n = l->n, z = (int)(line / l->y.half % g->batch.planes), ys[4], xs[4];
    int64_t tile = line / l->y.half / g->batch.planes, frame = tile / l->x.tiles / l->y.tiles;
    int tile_y = (int)(tile / l->x.tiles % l->y.tiles), tile_x = (int)(tile % l->x.tiles);
    float *plane = pixels + frame * g->batch.frame_floats + (int64_t)z * l->y.pixels * l->x.pixels;
    float *columns = g->batch.spectrum + tile * 4 * g->pitch + z * n * n;
    for (lf_cell cell = {.jy = (int)(line % l->y.half)}; cell.jx < l->x.half; cell.jx++)
        for (cell.qy = 0; 2 * cell.qy < n; cell.qy++) {
            for (int i = 0; i < 4; i++)
                ys[i] = lf_cell_pixel(&l->y, n, tile_y, cell.jy, cell.qy, i, back);
            for (cell.qx = 0; 2 * cell.qx < n; cell.qx++) {
                for (int i = 0; i < 4; i++)
                    xs[i] = lf_cell_pixel(&l->x, n, tile_x, cell.jx, cell.qx, i, back);
                if (g->batch.classes == 1)
                    move_cell(g, cell, ys, xs, plane, columns, 1, back);
                else
                    move_cell(g, cell, ys, xs, plane, columns, 4, back);
            }
        }
}

static void move_cells(const grid *g, float *pixels, bool back)
{
    const lf_layout *l = g->layout;
    int64_t lines = lf_columns(l, g->batch.frames) / 4 * g->batch.planes * l->y.half;
#pragma omp parallel for if (g->frequency_floats * lf_frequencies(l) > PARALLEL_FROM)
    for (int64_t line = 0; line < lines; line++)
        back ? move_line(g, line, pixels, true) : move_line(g, line, pixels, false);
}

/* Transforms `count` neighbouring sequences in place, through a copy that stays in the cache. */
VECTORISED static void dct_strip(const lf_axis *axis, const float *matrix, float *data, int64_t stride,
                                 int count)
{
    float strip[STRIP_FLOATS + LANES];
    int pitch = lf_dct_pitch(axis);
    for (int j = 0; j < axis->half; j++)
        memcpy(strip + j * count, data + j * stride, count * sizeof *data);
    memset(strip + axis->half * count, 0, LANES * sizeof *strip);
    for (int k = 0; k < axis->half; k += 2) {
        float sums[2][LANES] = {{0}};
        for (int j = 0; j < axis->half; j++)
#pragma omp simd
            for (int i = 0; i < LANES; i++) {
                sums[0][i] += matrix[j * pitch + k] * strip[j * count + i];
                sums[1][i] += matrix[j * pitch + k + 1] * strip[j * count + i];
            }
        for (int i = 0; i < 2 && k + i < axis->half; i++)
            memcpy(data + (k + i) * stride, sums[i], count * sizeof *data);
    }
}

/* Along the middle axis of [outer][half][inner]. */
static void dct(const lf_axis *axis, const float *matrix, float *data, int64_t outer, int64_t inner)
{
    int width = LESSER(LANES, STRIP_FLOATS / axis->half);
    int64_t strips = (inner + width - 1) / width;
#pragma omp parallel for if (outer * axis->half * inner > PARALLEL_FROM)
    for (int64_t i = 0; i < outer * strips; i++) {
        int64_t first = i % strips * width;
        dct_strip(axis, matrix, data + i / strips * axis->half * inner + first, inner,
                  (int)LESSER(width, inner - first));
    }
}

static void dct_both_axes(const lf_projector *p, const grid *g)
{
    const lf_layout *l = g->layout;
    dct(&l->y, p->y_constants, g->batch.spectrum, 1, l->x.half * g->frequency_floats);
    dct(&l->x, p->x_constants, g->batch.spectrum, l->y.half, g->frequency_floats);
}

void lf_transform(const lf_projector *p, const float *pixels, lf_batch batch)
{
    grid g = grid_of(&p->layout, batch);
    move_cells(&g, (float *)pixels, false);
    dct_both_axes(p, &g);
}

void lf_transform_back(const lf_projector *p, lf_batch batch, float *pixels)
{
    grid g = grid_of(&p->layout, batch);
    dct_both_axes(p, &g);
    move_cells(&g, pixels, true);
}
