/* Both directions are gathers along a straight run of positions: of bins across a line of pixels, or of
 * pixels across the detector. Positions are in double, since SIRT and SART divide by the weights of grazing
 * rays. */
#include "reference/tomography/joseph.h"

#include "common/status.h"
#include "common/tomography/geometry.h"
#include "reference/vectorise.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { RUN = 64, PARALLEL_FROM = 32768 };

typedef struct {
    float value[CT_GROUP][RUN], weight[RUN];
} sums;

typedef struct {
    const float *samples;
    int count;
    int64_t to_next_slice;
    double start, step; /* the run's positions among the samples */
    double width;       /* a sample at distance d weighs max(0, width - d) scale */
    float scale;
} line;

SPECIALISED void gather(const line *from, int64_t stride, int64_t slices, sums *restrict to)
{
    double end = from->start + (RUN - 1) * from->step;
    if (GREATER(from->start, end) <= -1 || LESSER(from->start, end) >= from->count)
        return;
    int below[RUN], above[RUN], last = from->count - 1;
    float w0[RUN], w1[RUN];
    for (int i = 0; i < RUN; i++) {
        double position = from->start + i * from->step;
        int k = (int)(position + 2 * RUN) - 2 * RUN; /* the floor, since the run comes near 0 or above */
        float near = (float)(from->width - (position - k)), far = (float)(from->width - (k + 1 - position));
        w0[i] = near * (float)((k >= 0) & (k <= last) & (near > 0)) * from->scale;
        w1[i] = far * (float)((k >= -1) & (k < last) & (far > 0)) * from->scale;
        below[i] = GREATER(LESSER(k, last), 0);
        above[i] = GREATER(LESSER(k + 1, last), 0);
        to->weight[i] += w0[i] + w1[i];
    }
    for (int64_t slice = 0; slice < slices; slice++) {
        const float *samples = from->samples + slice * from->to_next_slice;
        for (int i = 0; i < RUN; i++)
            to->value[slice][i] += w0[i] * samples[below[i] * stride] + w1[i] * samples[above[i] * stride];
    }
}

static float over_sum(float value, float sum)
{
    return sum > CT_LEAST_SUM ? value / sum : 0;
}

/* Rays nearer to vertical cross each row once, and the others each column. */
VECTORISED static void sum_rays(const ct_pass *pass, const float *slices, ct_view v, int64_t bin, sums *to)
{
    int64_t n = pass->options->side;
    bool by_rows = fabs(v.cos) >= fabs(v.sin);
    double middle = (double)(n - 1) / 2, step = by_rows ? 1 / v.cos : -1 / v.sin;
    double slope = by_rows ? v.sin / v.cos : v.cos / v.sin;
    line from = {
        .count = (int)n, .to_next_slice = n * n, .step = step, .width = 1, .scale = (float)fabs(step)};
    for (int64_t i = 0; i < n; i++) {
        from.samples = slices + (by_rows ? i * n : i);
        from.start = middle + ((double)bin - pass->options->center) * step + ((double)i - middle) * slope;
        if (by_rows)
            gather(&from, 1, pass->slices, to);
        else
            gather(&from, n, pass->slices, to);
    }
}

void ct_project(const ct_pass *pass, const float *slices, const float *measured, float *sinograms)
{
    const lks_ct_options *o = pass->options;
    int64_t bins = o->bins;
#pragma omp parallel for collapse(2)                                                                         \
    schedule(dynamic) if (pass->angles * pass->slices * bins * o->side > PARALLEL_FROM)
    for (int64_t angle = 0; angle < pass->angles; angle++)
        for (int64_t bin = 0; bin < bins; bin += RUN) {
            sums s = {0};
            sum_rays(pass, slices, pass->views[angle], bin, &s);
            for (int64_t slice = 0; slice < pass->slices; slice++) {
                float *to = sinograms + (slice * pass->angles + angle) * bins + bin;
                const float *wanted = measured ? measured + (slice * o->angles + angle) * bins + bin : NULL;
                for (int64_t i = 0; i < LESSER(RUN, bins - bin); i++)
                    to[i] = wanted ? over_sum(wanted[i] - s.value[slice][i], s.weight[i]) : s.value[slice][i];
            }
        }
}

VECTORISED static void back_project_run(const ct_pass *pass, const float *sinograms, int64_t row,
                                        int64_t column, bool corrects, float *slices)
{
    const lks_ct_options *o = pass->options;
    double middle = (double)(o->side - 1) / 2;
    sums s;
    memset(s.value, 0, pass->slices * sizeof s.value[0]);
    memset(s.weight, 0, sizeof s.weight);
    for (int64_t angle = 0; angle < pass->angles; angle++) {
        ct_view v = pass->views[angle];
        double m = GREATER(fabs(v.cos), fabs(v.sin));
        line from = {.samples = sinograms + angle * o->bins,
                     .count = (int)o->bins,
                     .to_next_slice = pass->angles * o->bins,
                     .start = ((double)column - middle) * v.cos + (middle - (double)row) * v.sin + o->center,
                     .step = v.cos,
                     .width = m,
                     .scale = (float)(1 / (m * m))};
        gather(&from, 1, pass->slices, &s);
    }
    for (int64_t slice = 0; slice < pass->slices; slice++) {
        float *to = slices + (slice * o->side + row) * o->side + column;
        for (int64_t i = 0; i < LESSER(RUN, o->side - column); i++)
            to[i] = corrects ? to[i] + (float)o->relax * over_sum(s.value[slice][i], s.weight[i])
                             : s.value[slice][i];
    }
}

/* Down a strip, so that successive runs read the same bins. */
static void back_project(const ct_pass *pass, const float *sinograms, bool corrects, float *slices)
{
    int64_t n = pass->options->side;
#pragma omp parallel for collapse(2) if (pass->angles * pass->slices * n * n > PARALLEL_FROM)
    for (int64_t column = 0; column < n; column += RUN)
        for (int64_t row = 0; row < n; row++)
            back_project_run(pass, sinograms, row, column, corrects, slices);
}

void ct_back_project(const ct_pass *pass, const float *sinograms, float *slices)
{
    back_project(pass, sinograms, false, slices);
}

void ct_correct(const ct_pass *pass, const float *residuals, float *slices)
{
    back_project(pass, residuals, true, slices);
}
