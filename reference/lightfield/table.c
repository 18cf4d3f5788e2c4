/* A plane's matrices, from its taps: a row at a time, along x and then along y. */
#include "common/vectorise.h"
#include "reference/lightfield/polyphase.h"

#include <string.h>

typedef struct {
    const lf_layout *layout;
    int reach_y, reach_x; /* of this plane */
    int64_t row_floats;   /* each row's share of the scratch: its taps [dy][dx][N^2], then [dy][N^2] */
} builder;

/* The taps dy lenslets down to pixel phase qy, in the order in which the PSF has them. */
static void gather_taps(const builder *b, const lf_plane *plane, int dy, int qy, float *scratch)
{
    int n = b->layout->n, even = (n + 1) / 2;
    for (int from = 0; from < even * even; from++)
        for (int dx = -b->reach_x; dx <= b->reach_x; dx++)
            for (int qx = 0; qx < even; qx++) {
                int64_t tap = (int64_t)(dy + b->reach_y) * (2 * b->reach_x + 1) + dx + b->reach_x;
                float v[16];
                lf_tap_terms(plane->taps, n, plane->reach, dy, dx, qy * even + qx, from, v);
                LF_UNROLL
                for (int i = 0; i < 16; i++) {
                    int row = lf_row(n, qy, qx, i >> 3 & 1, i >> 1 & 1);
                    int column = lf_row(n, from / even, from % even, i >> 2 & 1, i & 1);
                    if (row >= 0 && column >= 0)
                        scratch[row * b->row_floats + tap * n * n + column] = v[i];
                }
            }
}

/* out = the sum over d of in[d] times weights[the entry's parity along the axis][d]. */
VECTORISED static void weigh(int n, int parity_bit, const float *const weights[2], int reach, const float *in,
                             int64_t stride, float *restrict out)
{
    int even = (n + 1) / 2, starts[] = {0, even * even, even * n, even * n + (even - 1) * even, n * n};
    memset(out, 0, sizeof *out * n * n);
    for (int d = -reach; d <= reach; d++, in += stride)
        for (int parity = 0; parity < 4; parity++) {
            float weight = weights[parity >> parity_bit & 1][d];
            for (int i = starts[parity]; i < starts[parity + 1]; i++)
                out[i] += weight * in[i];
        }
}

static void build_row(const lf_projector *p, const builder *b, int row, int s, float *out)
{
    const lf_layout *l = b->layout;
    int parity = lf_row_parity(l->n, row), height = 2 * b->reach_y + 1, width = 2 * b->reach_x + 1;
    int64_t phases = l->n * l->n;
    float *taps = p->scratch + row * b->row_floats, *partial = taps + phases * height * width;
    for (int kx = 0; kx < l->x.half; kx++) {
        const float *along_x[] = {p->x_constants + lf_weight_index(&l->x, s & 1, parity & 1, 0, kx),
                                  p->x_constants + lf_weight_index(&l->x, s & 1, parity & 1, 1, kx)};
        for (int d = 0; d < height; d++)
            weigh(l->n, 0, along_x, b->reach_x, taps + phases * d * width, phases, partial + phases * d);
        for (int ky = 0; ky < l->y.half; ky++) {
            const float *along_y[] = {p->y_constants + lf_weight_index(&l->y, s >> 1, parity >> 1, 0, ky),
                                      p->y_constants + lf_weight_index(&l->y, s >> 1, parity >> 1, 1, ky)};
            weigh(l->n, 1, along_y, b->reach_y, partial, phases,
                  out + (ky * l->x.half + kx) * lf_matrix_floats(l));
        }
    }
}

void lf_build_table(const lf_projector *p, const lf_plane *plane, float *table)
{
    const lf_layout *l = &p->layout;
    int phases = l->n * l->n, even = (l->n + 1) / 2;
    builder b = {l, lf_lenslet_reach(&l->y, l->n, plane->reach), lf_lenslet_reach(&l->x, l->n, plane->reach),
                 lf_scratch_floats(l) / phases};
#pragma omp parallel if (l->n > 5)
    {
#pragma omp for
        for (int i = 0; i < (2 * b.reach_y + 1) * even; i++)
            gather_taps(&b, plane, i / even - b.reach_y, i % even, p->scratch);
#pragma omp for
        for (int row = 0; row < phases; row++)
            for (int s = 0; s < l->classes; s++)
                build_row(p, &b, row, s, table + (int64_t)(s * phases + row) * lf_pitch(l, l->planes));
    }
}
