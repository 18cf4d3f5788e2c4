/* Both directions are gathers along a straight run of positions: of bins across a line of pixels, or of
 * pixels across the detector. The slices are first packed abreast, so that a tap is one vector load for all
 * of them. Positions are in double, since SIRT and SART divide by the weights of grazing rays. */
#include "reference/tomography/joseph.h"

#include "common/status.h"
#include "common/tomography/geometry.h"
#include "common/vectorise.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { RUN = 64, ROWS = 8, PARALLEL_FROM = 32768 };

/* The slices, rounded up to a power of two. */
static int lanes_for(int64_t slices)
{
    return slices > 4 ? CT_GROUP : slices > 2 ? 4 : (int)slices;
}

int64_t ct_packed_elements(const lks_ct_options *o)
{
    int64_t pixels =
        o->operation == LKS_CT_PROJECT || o->operation >= LKS_CT_SIRT ? 2 * o->side * o->side : 0;
    int64_t rays = o->operation == LKS_CT_PROJECT ? 0 : o->angles * o->bins;
    return lanes_for(o->batch) * GREATER(pixels, rays);
}

/* From [slices][lines][count] to [lines][count][lanes]. A square may be transposed on the way. */
static void pack(int64_t slices, const float *from, int64_t lines, int64_t count, bool transposed, float *to)
{
    enum { TILE = 16 };
    int64_t lanes = lanes_for(slices), to_next_line = transposed ? 1 : count, stride = transposed ? count : 1;
#pragma omp parallel for if (lanes * lines * count > PARALLEL_FROM)
    for (int64_t top = 0; top < lines; top += TILE)
        for (int64_t left = 0; left < count; left += TILE)
            for (int64_t lane = 0; lane < lanes; lane++) {
                const float *slice = from + LESSER(lane, slices - 1) * lines * count;
                for (int64_t line = top; line < LESSER(top + TILE, lines); line++)
                    for (int64_t i = left; i < LESSER(left + TILE, count); i++)
                        to[(line * count + i) * lanes + lane] = slice[line * to_next_line + i * stride];
            }
}

typedef struct {
    float value[RUN * CT_GROUP], weight[RUN]; /* value is [RUN][lanes] */
} sums;

typedef struct {
    const float *samples; /* [count][lanes] */
    int count, lanes;
    int length;         /* of the run: RUN, or fewer at the end of a row */
    double start, step; /* the run's positions among the samples */
    double width;       /* a sample at distance d weighs max(0, width - d) scale */
    float scale;
} line;

typedef struct {
    int below[RUN], above[RUN];
    float w0[RUN], w1[RUN];
} taps;

SPECIALISED void apply(const taps *t, int length, const float *restrict samples, int lanes,
                       float *restrict value)
{
    for (int i = 0; i < length; i++) {
        const float *below = samples + t->below[i] * lanes, *above = samples + t->above[i] * lanes;
#pragma omp simd
        for (int lane = 0; lane < lanes; lane++)
            value[i * lanes + lane] += t->w0[i] * below[lane] + t->w1[i] * above[lane];
    }
}

VECTORISED static void gather(const line *from, sums *restrict to)
{
    int length = from->length;
    double end = from->start + (length - 1) * from->step;
    if (GREATER(from->start, end) <= -1 || LESSER(from->start, end) >= from->count)
        return;
    taps t;
    for (int i = 0, last = from->count - 1; i < length; i++) {
        double position = from->start + i * from->step;
        int k = (int)(position + 2 * RUN) - 2 * RUN; /* the floor, since the run comes near 0 or above */
        float near = (float)(from->width - (position - k)), far = (float)(from->width - (k + 1 - position));
        t.w0[i] = near * (float)((k >= 0) & (k <= last) & (near > 0)) * from->scale;
        t.w1[i] = far * (float)((k >= -1) & (k < last) & (far > 0)) * from->scale;
        t.below[i] = GREATER(LESSER(k, last), 0);
        t.above[i] = GREATER(LESSER(k + 1, last), 0);
        to->weight[i] += t.w0[i] + t.w1[i];
    }
    if (from->lanes == 1)
        apply(&t, length, from->samples, 1, to->value);
    else if (from->lanes == 2)
        apply(&t, length, from->samples, 2, to->value);
    else if (from->lanes == 4)
        apply(&t, length, from->samples, 4, to->value);
    else
        apply(&t, length, from->samples, CT_GROUP, to->value);
}

static void clear(sums *s, int lanes)
{
    memset(s->value, 0, sizeof(float) * RUN * lanes);
    memset(s->weight, 0, sizeof s->weight);
}

static float over_sum(float value, float sum)
{
    return sum > CT_LEAST_SUM ? value / sum : 0;
}

/* Rays nearer to vertical cross each row once, and the others each column. */
static bool crosses_rows(ct_view v)
{
    return fabs(v.cos) >= fabs(v.sin);
}

/* The slices, packed by rows or by columns. */
static float *packed_lines(const ct_pass *pass, bool by_rows)
{
    return pass->packed + (by_rows ? 0 : pass->options->side * pass->options->side * lanes_for(pass->slices));
}

static void project_run(const ct_pass *pass, int64_t angle, int64_t bin, const float *measured,
                        float *sinograms)
{
    const lks_ct_options *o = pass->options;
    ct_view v = pass->views[angle];
    bool by_rows = crosses_rows(v);
    double middle = (double)(o->side - 1) / 2, step = by_rows ? 1 / v.cos : -1 / v.sin;
    double slope = by_rows ? v.sin / v.cos : v.cos / v.sin;
    line from = {.samples = packed_lines(pass, by_rows),
                 .count = (int)o->side,
                 .lanes = lanes_for(pass->slices),
                 .length = (int)LESSER(RUN, o->bins - bin),
                 .step = step,
                 .width = 1,
                 .scale = (float)fabs(step)};
    sums s;
    clear(&s, from.lanes);
    for (int64_t i = 0; i < o->side; i++, from.samples += o->side * from.lanes) {
        from.start = middle + ((double)bin - o->center) * step + ((double)i - middle) * slope;
        gather(&from, &s);
    }
    for (int64_t slice = 0; slice < pass->slices; slice++) {
        float *to = sinograms + (slice * pass->angles + angle) * o->bins + bin;
        const float *wanted = measured ? measured + (slice * o->angles + angle) * o->bins + bin : NULL;
        for (int64_t i = 0; i < from.length; i++) {
            float value = s.value[i * from.lanes + slice];
            to[i] = wanted ? over_sum(wanted[i] - value, s.weight[i]) : value;
        }
    }
}

void ct_project(const ct_pass *pass, const float *slices, const float *measured, float *sinograms)
{
    int64_t n = pass->options->side, bins = pass->options->bins;
    bool packed[2] = {false, false};
    for (int64_t angle = 0; angle < pass->angles; angle++) {
        bool by_rows = crosses_rows(pass->views[angle]);
        if (!packed[by_rows])
            pack(pass->slices, slices, n, n, !by_rows, packed_lines(pass, by_rows));
        packed[by_rows] = true;
    }
#pragma omp parallel for collapse(2) schedule(dynamic) if (pass->angles * bins * n > PARALLEL_FROM)
    for (int64_t bin = 0; bin < bins; bin += RUN)
        for (int64_t angle = 0; angle < pass->angles; angle++)
            project_run(pass, angle, bin, measured, sinograms);
}

/* With `weights`, the values are a correction to the pixels. */
VECTORISED static void store_run(const lks_ct_options *o, const float *values, int lanes,
                                 const float *weights, int count, float *restrict pixels)
{
    float relax = (float)o->relax, least = ct_least_pixel(o);
    for (int i = 0; i < count; i++) {
        float pixel =
            weights ? pixels[i] + relax * over_sum(values[i * lanes], weights[i]) : values[i * lanes];
        pixels[i] = GREATER(least, pixel);
    }
}

/* Up to ROWS runs, one below the other, which read nearly the same bins. */
static void back_project_runs(const ct_pass *pass, int64_t top, int64_t column, bool corrects, float *slices)
{
    const lks_ct_options *o = pass->options;
    int64_t rows = LESSER(ROWS, o->side - top);
    double middle = (double)(o->side - 1) / 2;
    line from = {.samples = pass->packed,
                 .count = (int)o->bins,
                 .lanes = lanes_for(pass->slices),
                 .length = (int)LESSER(RUN, o->side - column)};
    sums s[ROWS];
    for (int64_t row = 0; row < rows; row++)
        clear(&s[row], from.lanes);
    for (int64_t angle = 0; angle < pass->angles; angle++, from.samples += o->bins * from.lanes) {
        ct_view v = pass->views[angle];
        from.step = v.cos;
        from.width = GREATER(fabs(v.cos), fabs(v.sin));
        from.scale = (float)(1 / (from.width * from.width));
        for (int64_t row = 0; row < rows; row++) {
            from.start =
                ((double)column - middle) * v.cos + (middle - (double)(top + row)) * v.sin + o->center;
            gather(&from, &s[row]);
        }
    }
    for (int64_t slice = 0; slice < pass->slices; slice++)
        for (int64_t row = 0; row < rows; row++)
            store_run(o, s[row].value + slice, from.lanes, corrects ? s[row].weight : NULL, from.length,
                      slices + (slice * o->side + top + row) * o->side + column);
}

static void back_project(const ct_pass *pass, const float *sinograms, bool corrects, float *slices)
{
    int64_t n = pass->options->side;
    pack(pass->slices, sinograms, pass->angles, pass->options->bins, false, pass->packed);
#pragma omp parallel for collapse(2) if (pass->angles * n * n > PARALLEL_FROM)
    for (int64_t column = 0; column < n; column += RUN)
        for (int64_t top = 0; top < n; top += ROWS)
            back_project_runs(pass, top, column, corrects, slices);
}

void ct_back_project(const ct_pass *pass, const float *sinograms, float *slices)
{
    back_project(pass, sinograms, false, slices);
}

void ct_correct(const ct_pass *pass, const float *residuals, float *slices)
{
    back_project(pass, residuals, true, slices);
}
