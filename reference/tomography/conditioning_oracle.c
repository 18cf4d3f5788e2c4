/* Conditioning, by plain sorting and in double. */
#include "reference/tomography/model_oracle.h"

#include "common/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ct_entry {
    double value;
    int64_t index;
};

static int by_value_then_index(const void *first, const void *second)
{
    const ct_entry *a = first, *b = second;
    return a->value < b->value ? -1 : a->value > b->value ? 1 : (a->index > b->index) - (a->index < b->index);
}

static void weigh_angles(const ct_model *m, const double *theta, double period)
{
    int64_t n = m->given->angles;
    ct_entry *sorted = m->entries;
    for (int64_t i = 0; i < n; i++)
        sorted[i] = (ct_entry){theta[i] - period * floor(theta[i] / period), i};
    qsort(sorted, n, sizeof *sorted, by_value_then_index);
    for (int64_t i = 0; i < n; i++) {
        double gaps = 0, sharers = -1;
        for (int64_t way = -1; way <= 1; way += 2) {
            double gap = 0;
            int64_t j = i;
            while (gap <= 5e-5) {
                j += way;
                sharers++;
                gap = fabs(sorted[(j + n) % n].value +
                           (j < 0    ? -period
                            : j >= n ? period
                                     : 0) -
                           sorted[i].value);
            }
            gaps += gap;
        }
        m->angle_weights[sorted[i].index] = gaps / 2 / sharers / (period / (double)n);
    }
}

lks_status ct_model_open_conditioning(ct_model *m, const double *theta)
{
    const lks_ct_options *o = m->given;
    m->order = malloc(o->angles * sizeof *m->order);
    m->angle_weights = malloc(o->angles * sizeof(double));
    m->measured = malloc(2 * o->angles * o->bins * sizeof(double));
    m->roughness = malloc(2 * o->bins * sizeof(double));
    m->entries = malloc(o->angles * (o->rings ? o->bins : 1) * sizeof *m->entries);
    if (!m->order || !m->angle_weights || !m->measured || !m->roughness || !m->entries)
        return out_of_memory("the oracle");
    for (int64_t i = 0; i < o->angles; i++) {
        m->order[i] = i;
        m->angle_weights[i] = 1;
        if (o->operation == LKS_CT_SART && o->shuffle) {
            int64_t other = (int64_t)(random_bits(0, i) % (i + 1));
            m->order[i] = m->order[other];
            m->order[other] = i;
        }
    }
    if (o->operation > LKS_CT_DFI)
        return success();
    if (o->weights)
        weigh_angles(m, theta, o->weights == LKS_CT_WEIGHTS_OFFSET ? 360 : 180);
    double excess = o->weights == LKS_CT_WEIGHTS_OFFSET ? (double)(o->bins - 1) - 2 * o->center : 0;
    int64_t symmetric = o->bins + (int64_t)ceil(fabs(excess)), margin = o->padding ? symmetric / 2 : 0;
    m->before = margin + (excess > 0 ? symmetric - o->bins : 0);
    m->widened.bins = symmetric + 2 * margin;
    m->widened.center += (double)m->before;
    return success();
}

static double median_around(const double *line, int64_t count, int64_t at, int64_t width)
{
    double sorted[LKS_CT_WIDEST_RINGS] = {0};
    for (int64_t i = 0, j = 0; i < width; i++) {
        int64_t k = at - width / 2 + i;
        k = k >= 0 && k < count ? k : (k + 2 * count * width) % (2 * count);
        double value = line[k < count ? k : 2 * count - 1 - k];
        for (j = i; j > 0 && sorted[j - 1] > value; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = value;
    }
    return sorted[width / 2];
}

static void remove_rings(const ct_model *m)
{
    int64_t angles = m->given->angles, bins = m->given->bins;
    double *sorted = m->measured + angles * bins;
    for (int64_t bin = 0; bin < bins; bin++) {
        ct_entry *column = m->entries + bin * angles;
        for (int64_t angle = 0; angle < angles; angle++)
            column[angle] = (ct_entry){m->measured[angle * bins + bin], angle};
        qsort(column, angles, sizeof *column, by_value_then_index);
        for (int64_t rank = 0; rank < angles; rank++)
            sorted[rank * bins + bin] = column[rank].value;
    }
    for (int64_t rank = 0; rank < angles; rank++)
        for (int64_t bin = 0; bin < bins; bin++)
            m->measured[m->entries[bin * angles + rank].index * bins + bin] =
                median_around(sorted + rank * bins, bins, bin, m->given->rings);
}

static void judge_columns(const ct_model *m)
{
    int64_t angles = m->given->angles, bins = m->given->bins;
    double *limit = m->roughness + bins;
    for (int64_t bin = 0; bin < bins; bin++) {
        double sum = 0;
        for (const double *p = m->measured; p < m->measured + angles * bins; p += bins)
            sum += fabs(p[bin] - median_around(p, bins, bin, 5));
        m->roughness[bin] = (float)(sum / (double)angles);
    }
    for (int64_t bin = 0; bin < bins; bin++)
        limit[bin] = 10 * median_around(m->roughness, bins, bin, 31) + 0.001;
}

static void mend_columns(const ct_model *m)
{
    int64_t angles = m->given->angles, bins = m->given->bins;
    const double *limit = m->roughness + bins;
    for (int64_t left = -1, right = 0; right <= bins; right++) {
        if (right < bins && m->roughness[right] > limit[right])
            continue;
        for (int64_t bin = left + 1; bin < right; bin++)
            for (double *p = m->measured; p < m->measured + angles * bins; p += bins) {
                double from = p[left < 0 ? right : left], to = p[right < bins ? right : left];
                p[bin] = from + (to - from) * (double)(bin - left) / (double)(right - left);
            }
        left = right;
    }
}

static double bin_weight(const lks_ct_options *o, int64_t bin)
{
    if (o->weights != LKS_CT_WEIGHTS_OFFSET || o->operation > LKS_CT_DFI)
        return 1;
    double to_start = o->center + 0.5, to_end = (double)o->bins - to_start, u = (double)bin - o->center;
    double across = to_start <= to_end ? u / to_start : -u / to_end;
    return across <= -1 ? 0 : across >= 1 ? 2 : 2 * pow(sin(M_PI / 4 * (1 + across)), 2);
}

void ct_model_condition(const ct_model *m, const float *sinogram)
{
    const lks_ct_options *o = m->given;
    for (int64_t i = 0; i < o->angles * o->bins; i++)
        m->measured[i] = sinogram[i];
    if (o->mend_columns)
        judge_columns(m);
    if (o->rings)
        remove_rings(m);
    if (o->mend_columns)
        mend_columns(m);
    for (int64_t k = 0; k < m->widened.bins; k++) {
        double weight = bin_weight(o, k - m->before);
        const double *column = m->measured + LESSER(GREATER(k - m->before, 0), o->bins - 1);
        for (int64_t step = 0; step < o->angles; step++)
            m->input[step * m->widened.bins + k] =
                weight * m->angle_weights[m->order[step]] * column[m->order[step] * o->bins];
    }
}
