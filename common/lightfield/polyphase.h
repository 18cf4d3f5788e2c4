/* The geometry of the polyphase method.
 *
 * Seen lenslet by lenslet, a projection is an ordinary convolution whose taps are matrices, from the N^2
 * phases of every plane to the N^2 phases of the image. So it is one matrix product for each frequency. Here
 * all of it is real. Along one axis:
 *
 * - A tile is 2H lenslets long, and its frequencies are pi (k + 1/2) / H, for k below H.
 * - Four pixels make a cell: phases q and N-1-q, in the two lenslets that lie j from the tile's middle. Their
 *   sums and differences are even or odd in the phase, and even or odd in the lenslet.
 * - Those even in the lenslet need a cosine transform (DCT-IV) over j, and the odd ones a sine transform,
 * which is the same DCT-IV of the reversed sequence, up to signs that the table takes care of.
 * - The results are two columns, the tile's mirror-even and mirror-odd part, of N rows each: first the even
 *   combinations of phases, then the odd. A mirror-symmetric PSF takes both columns through one real matrix.
 * The rest of any other PSF is a second matrix, which swaps the columns.
 *
 * Both axes together give cells of 16 pixels, 4 columns a tile, and 1 or 4 matrices, called classes. */
#ifndef COMMON_LIGHTFIELD_POLYPHASE_H
#define COMMON_LIGHTFIELD_POLYPHASE_H

#include "common/lightfield/arguments.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int pixels;
    int reach;        /* of the PSF, in lenslets */
    int half;         /* H */
    int tiles;        /* overlap-save */
    int step, margin; /* a tile computes `step` lenslets, which start `margin` into it */
} lf_axis;

typedef struct {
    lf_axis y, x;
    int n, classes;
    int frames;   /* at a time */
    int planes;   /* at a time: all, or else 1, and then the table is built anew for each */
    bool blocked; /* for the tensor cores, as accel/lightfield/storage.cuh describes */
} lf_layout;

enum { LF_SPECTRUM_BLOCK = 32, LF_TABLE_BLOCK = 8 };

LF_INLINE int lf_padded(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* Unless it is blocked, a spectrum is [y.half][x.half][frames][y.tiles][x.tiles][4][pitch], and a table
 * [y.half][x.half][classes][N^2][volume pitch]. A volume's column holds its planes, and an image's its
 * classes. The pitch keeps every column on a 16-byte boundary. */
LF_INLINE int lf_pitch(const lf_layout *l, int blocks)
{
    return lf_padded(blocks * l->n * l->n, l->blocked ? LF_SPECTRUM_BLOCK : 4);
}

LF_INLINE int64_t lf_columns(const lf_layout *l, int64_t frames)
{
    return frames * l->y.tiles * l->x.tiles * 4;
}

LF_INLINE int64_t lf_frequencies(const lf_layout *l)
{
    return (int64_t)l->y.half * l->x.half;
}

static inline int64_t lf_spectrum_floats(const lf_layout *l, int blocks)
{
    return lf_frequencies(l) * lf_columns(l, l->frames) * lf_pitch(l, blocks);
}

/* Of one frequency. */
LF_INLINE int64_t lf_matrix_floats(const lf_layout *l)
{
    int image_rows = l->classes * l->n * l->n;
    return l->blocked ? (int64_t)lf_padded(image_rows, LF_TABLE_BLOCK) *
                            lf_padded(l->planes * l->n * l->n, LF_TABLE_BLOCK)
                      : (int64_t)image_rows * lf_pitch(l, l->planes);
}

/* What building a table needs: a plane's taps, and the same once transformed along x. */
static inline int64_t lf_scratch_floats(const lf_layout *l)
{
    return (int64_t)(2 * l->y.reach + 1) * (2 * l->x.reach + 1 + l->x.half) * l->n * l->n * l->n * l->n;
}

/* A PSF's reach in lenslets, from that in pixels. */
LF_INLINE int lf_lenslet_reach(const lf_axis *axis, int n, int reach)
{
    return LESSER((reach + n - 1) / n, axis->reach);
}

/* Phase q, or its mirror image; -1 for the middle phase's, since it is its own. */
LF_INLINE int lf_phase(int n, int q, int mirrored)
{
    return !mirrored ? q : 2 * q == n - 1 ? -1 : n - 1 - q;
}

/* Bit 0 of `corner` mirrors the phase, and bit 1 the lenslet. -1 where there is no such pixel, or, for an
 * output, where it is another tile's. */
LF_INLINE int lf_cell_pixel(const lf_axis *axis, int n, int tile, int j, int q, int corner, bool output)
{
    int lenslet = (corner & 2 ? axis->half - 1 - j : axis->half + j) - axis->margin;
    int phase = lf_phase(n, q, corner & 1), pixel = (tile * axis->step + lenslet) * n + phase;
    bool foreign = output && (lenslet < 0 || lenslet >= axis->step);
    return phase < 0 || pixel < 0 || pixel >= axis->pixels || foreign ? -1 : pixel;
}

/* The row of a combination of phases; -1 for an odd one of the middle phase. */
LF_INLINE int lf_row(int n, int qy, int qx, int odd_y, int odd_x)
{
    int even = (n + 1) / 2, rows = even - odd_y, columns = even - odd_x;
    return qy >= rows || qx >= columns ? -1 : odd_y * even * n + odd_x * rows * even + qy * columns + qx;
}

/* 2 odd_y + odd_x. */
LF_INLINE int lf_row_parity(int n, int row)
{
    int even = (n + 1) / 2;
    return row < even * n ? row >= even * even : 2 + (row - even * n >= (even - 1) * even);
}

typedef struct {
    int jy, jx, qy, qx;
} lf_cell;

typedef struct {
    int frequency, column, row; /* before the DCT, `frequency` is a position */
    float sign;
} lf_slot;

/* Where term 4 ty + tx of a cell goes. Bit 0 of each is odd in the phase, and bit 1 odd in the lenslet. Class
 * s has it in column `column ^ s`. */
LF_INLINE lf_slot lf_cell_slot(const lf_layout *l, lf_cell cell, int term, int s)
{
    int ty = term / 4, tx = term % 4, column = 2 * ((ty ^ ty >> 1) & 1) + ((tx ^ tx >> 1) & 1);
    int swaps = column & s, flips = (ty == 1) + (tx == 1) + (swaps & 1) + (swaps >> 1);
    lf_slot slot = {(ty & 2 ? l->y.half - 1 - cell.jy : cell.jy) * l->x.half +
                        (tx & 2 ? l->x.half - 1 - cell.jx : cell.jx),
                    column ^ s, lf_row(l->n, cell.qy, cell.qx, ty & 1, tx & 1), flips & 1 ? -1.0F : 1.0F};
    return slot;
}

/* From the 16 corners of a cell to its 16 terms; it is its own transpose. */
LF_INLINE void lf_butterfly(float v[16])
{
    LF_UNROLL
    for (int bit = 1; bit < 16; bit *= 2) {
        LF_UNROLL
        for (int i = 0; i < 16; i++)
            if (!(i & bit)) {
                float sum = v[i] + v[i | bit];
                v[i | bit] = v[i] - v[i | bit];
                v[i] = sum;
            }
    }
}

/* The 16 terms of the taps `d` lenslets from voxel phases `from` to pixel phases `to`, which count within a
 * quadrant, in a plane [N][N][2 reach + 1][2 reach + 1]. Bit 0 of an axis is the voxel's parity. */
LF_INLINE void lf_tap_terms(const float *plane, int n, int reach, int dy, int dx, int to, int from,
                            float v[16])
{
    int even = (n + 1) / 2, pairs = 1;
    LF_UNROLL
    for (int i = 0; i < 16; i++) {
        int b = lf_phase(n, from / even, i & 4), a = lf_phase(n, from % even, i & 1);
        int to_b = lf_phase(n, to / even, i & 8), to_a = lf_phase(n, to % even, i & 2);
        int y = dy * n + to_b - b, x = dx * n + to_a - a;
        bool exists = (b | a | to_b | to_a) >= 0;
        pairs += i && exists;
        v[i] = exists && y >= -reach && y <= reach && x >= -reach && x <= reach
                   ? plane[lf_tap_index(n, 2 * reach + 1, false, b, a, y, x)]
                   : 0;
    }
    lf_butterfly(v);
    for (int i = 0; i < 16; i++)
        v[i] /= (float)pairs;
}

/* An axis's constants: the DCT-IV matrix, [half][dct pitch] with zeros as padding, and then the weights that
 * turn taps into matrices. */
enum { LF_DCT_GROUP = 12 };

LF_INLINE int lf_dct_pitch(const lf_axis *axis)
{
    return lf_padded(axis->half, LF_DCT_GROUP);
}

/* Of the weight of tap d = 0; the other taps lie on both sides of it. Each flag is 0 or 1. */
LF_INLINE int64_t lf_weight_index(const lf_axis *axis, int swaps, int odd_to, int odd_from, int k)
{
    int64_t line = (swaps * 4 + odd_to * 2 + odd_from) * axis->half + k;
    return (int64_t)axis->half * lf_dct_pitch(axis) + line * (2 * axis->reach + 1) + axis->reach;
}

static inline int64_t lf_constant_floats(const lf_axis *axis)
{
    return lf_weight_index(axis, 2, 0, 0, 0) - axis->reach;
}

void lf_fill_constants(const lf_axis *axis, float *constants);

/* ---- Choosing a layout ---- */

/* Longer tiles save little, and their DCTs cost more. Only a PSF that reaches half as far needs them. */
enum { LF_USUAL_MOST_HALF = 60 };

typedef struct {
    double bytes_per_second, flops, seconds_per_step;
    double build_seconds; /* for each entry of a table */
    int least_columns;    /* a narrower product takes as long */
    int most_frames;
    double tensor_flops; /* if not 0, products run at this rate, in whole multiples of least_columns */
} lf_machine;

/* The fastest layout within the limit, by a model of the machine. */
lks_status lf_choose_layout(const lks_lightfield_options *o, lf_psf_facts psf, const lf_machine *machine,
                            double limit, lf_layout *layout, lf_summary *summary);

#ifdef __cplusplus
}
#endif

#endif
