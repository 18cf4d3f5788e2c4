#include "reference/tomography/model_oracle.h"

#include "common/vectorise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PARALLEL_FROM = 1 << 18 };

static int64_t inputs_of(const lks_ct_options *o)
{
    return o->operation == LKS_CT_PROJECT ? o->side * o->side : o->angles * o->bins;
}

lks_status ct_model_open(ct_model *m, const lks_ct_options *given, const double *theta)
{
    *m = (ct_model){.given = given, .o = &m->widened, .widened = *given};
    const lks_ct_options *o = m->o;
    for (int64_t angle = 0; angle < o->angles; angle++)
        if (!isfinite(theta[angle]))
            return bad_input("theta holds %g", theta[angle]);
    if (o->operation >= LKS_CT_FBP)
        TRY(ct_model_open_conditioning(m, theta));
    m->cos = malloc(o->angles * sizeof(double));
    m->sin = malloc(o->angles * sizeof(double));
    m->per_width = malloc(o->angles * sizeof(double));
    m->input = malloc(inputs_of(o) * sizeof(double));
    if (!m->cos || !m->sin || !m->per_width || !m->input)
        return out_of_memory("the oracle");
    for (int64_t angle = 0; angle < o->angles; angle++) {
        double radians = fmod(theta[m->order ? m->order[angle] : angle], 360) * M_PI / 180;
        m->cos[angle] = cos(radians);
        m->sin[angle] = sin(radians);
        m->per_width[angle] = 1 / fmax(fabs(m->cos[angle]), fabs(m->sin[angle]));
    }
    if (o->operation == LKS_CT_FBP || o->operation == LKS_CT_DFI)
        return ct_model_open_spectra(m);
    if (o->operation != LKS_CT_SIRT && o->operation != LKS_CT_SART)
        return success();
    m->residual = malloc(inputs_of(o) * sizeof(double));
    m->row_sums = malloc(inputs_of(o) * sizeof(double));
    m->correction = malloc(o->side * o->side * sizeof(double));
    return m->residual && m->row_sums && m->correction ? success() : out_of_memory("the oracle");
}

void ct_model_close(ct_model *m)
{
    void *owned[] = {m->cos,      m->sin,        m->per_width, m->input, m->residual,
                     m->row_sums, m->correction, m->spectra,   m->order, m->angle_weights,
                     m->measured, m->roughness,  m->entries};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    fft_plan_destroy(m->forward);
    fft_plan_destroy(m->inverse);
}

void ct_model_load(const ct_model *m, const float *in, int64_t slice)
{
    int64_t count = inputs_of(m->given);
    if (m->o->operation >= LKS_CT_FBP)
        ct_model_condition(m, in + slice * count);
    else
        for (int64_t i = 0; i < count; i++)
            m->input[i] = in[slice * count + i];
}

double ct_model_landing(const ct_model *m, int64_t angle, int64_t row, int64_t column)
{
    double x = (double)column - (double)(m->o->side - 1) / 2, y = (double)(m->o->side - 1) / 2 - (double)row;
    return x * m->cos[angle] + y * m->sin[angle] + m->o->center;
}

/* The weight in `bin` of a pixel that lands at u. */
static inline double weight(const ct_model *m, int64_t angle, double u, int bin)
{
    double hat = 1 - fabs((double)bin - u) * m->per_width[angle];
    return (hat + fabs(hat)) / 2 * m->per_width[angle]; /* max(0, hat), with no branch to mispredict */
}

/* Only the two bins around u can have a weight. One that is off the detector has none, and moves onto it. */
typedef struct {
    int bin;
    double weight;
} tap;

static inline tap tap_at(const ct_model *m, int64_t angle, double u, int which)
{
    int bin = (int)(u + 1) - 1 + which, nearest = LESSER(GREATER(bin, 0), (int)m->o->bins - 1);
    /* Further off there is no weight either. A comparison here would keep loops from being vectorised. */
    return (tap){nearest, weight(m, angle, u, bin + 3 * (bin - nearest))};
}

enum { RUN = 32 };

typedef struct {
    int count, bin[2][RUN];
    double weight[2][RUN];
} run_taps;

/* Those of a run of a row's pixels. The iterative methods spend most of a check's time here. */
VECTORISED static void find_taps(const ct_model *m, int64_t angle, int64_t row, int first,
                                 run_taps *restrict t)
{
    int count = t->count = LESSER(RUN, (int)m->o->side - first);
    double start = ct_model_landing(m, angle, row, first);
    for (int which = 0; which < 2; which++)
        for (int i = 0; i < count; i++) {
            tap one = tap_at(m, angle, start + i * m->cos[angle], which);
            t->bin[which][i] = one.bin;
            t->weight[which][i] = one.weight;
        }
}

/* Along the axis on which the landing moves faster, only the two pixels around the ray can have a weight. */
double ct_model_ray(const ct_model *m, int64_t angle, int64_t bin)
{
    int64_t n = m->o->side;
    bool along_rows = fabs(m->cos[angle]) >= fabs(m->sin[angle]);
    double sum = 0, per_pixel = along_rows ? m->cos[angle] : -m->sin[angle];
    for (int64_t line = 0; line < n; line++) {
        double at_start = ct_model_landing(m, angle, along_rows ? line : 0, along_rows ? 0 : line);
        int64_t before = (int64_t)floor(((double)bin - at_start) / per_pixel);
        for (int64_t i = GREATER(before, 0); i <= LESSER(before + 1, n - 1); i++) {
            int64_t row = along_rows ? line : i, column = along_rows ? i : line;
            sum += weight(m, angle, ct_model_landing(m, angle, row, column), (int)bin) *
                   m->input[row * n + column];
        }
    }
    return sum;
}

double ct_model_pixel(const ct_model *m, int64_t row, int64_t column)
{
    double sum = 0;
    for (int64_t angle = 0; angle < m->o->angles; angle++)
        for (int which = 0; which < 2; which++) {
            tap one = tap_at(m, angle, ct_model_landing(m, angle, row, column), which);
            sum += one.weight * m->input[angle * m->o->bins + one.bin];
        }
    return sum;
}

static double over(double value, double sum)
{
    return sum > 1e-9 ? value / sum : 0;
}

static void take_residual(const ct_model *m, const double *x, int64_t angle)
{
    int64_t n = m->o->side, bins = m->o->bins;
    double *residual = m->residual + angle * bins, *row_sums = m->row_sums + angle * bins;
    memcpy(residual, m->input + angle * bins, bins * sizeof *residual);
    memset(row_sums, 0, bins * sizeof *row_sums);
    for (int64_t row = 0; row < n; row++)
        for (int first = 0; first < n; first += RUN) {
            run_taps t;
            find_taps(m, angle, row, first, &t);
            for (int which = 0; which < 2; which++)
                for (int i = 0; i < t.count; i++) {
                    residual[t.bin[which][i]] -= t.weight[which][i] * x[row * n + first + i];
                    row_sums[t.bin[which][i]] += t.weight[which][i];
                }
        }
    for (int64_t bin = 0; bin < bins; bin++)
        residual[bin] = over(residual[bin], row_sums[bin]);
}

static void correct_run(const ct_model *m, int64_t first_angle, int64_t end, int64_t row, int first)
{
    double sums[RUN] = {0}, column_sums[RUN] = {0};
    run_taps t;
    for (int64_t angle = first_angle; angle < end; angle++) {
        const double *residual = m->residual + angle * m->o->bins;
        find_taps(m, angle, row, first, &t);
        for (int i = 0; i < t.count; i++) {
            sums[i] += t.weight[0][i] * residual[t.bin[0][i]] + t.weight[1][i] * residual[t.bin[1][i]];
            column_sums[i] += t.weight[0][i] + t.weight[1][i];
        }
    }
    for (int i = 0; i < LESSER(RUN, m->o->side - first); i++)
        m->correction[row * m->o->side + first + i] = over(sums[i], column_sums[i]);
}

int64_t ct_model_step(const ct_model *m)
{
    return m->o->operation == LKS_CT_SART ? 1 : m->o->angles;
}

void ct_model_correct(const ct_model *m, const double *x, int64_t first)
{
    int64_t n = m->o->side, end = first + ct_model_step(m);
#pragma omp parallel if ((end - first) * n * n > PARALLEL_FROM)
    {
#pragma omp for
        for (int64_t angle = first; angle < end; angle++)
            take_residual(m, x, angle);
#pragma omp for
        for (int64_t row = 0; row < n; row++)
            for (int column = 0; column < n; column += RUN)
                correct_run(m, first, end, row, column);
    }
}
