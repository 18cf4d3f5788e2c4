/* The filter of FBP and the sum of DFI. Only the projections' own spectra come from an FFT, in double. */
#include "reference/tomography/model_oracle.h"

#include "common/vectorise.h"

#include <math.h>
#include <stdlib.h>

/* DFI's period is 4, 5, 6 or 7 times a power of two, from 16 on. It holds twice the bins, and twice the
 * distance from any bin to any pixel of the inscribed circle. FBP's need only hold twice the bins. */
static int64_t period_of(const lks_ct_options *o)
{
    double bins = (double)o->bins, reach = fmax(o->center, bins - 1 - o->center) + (double)o->side / 2;
    for (int64_t power = 4;; power *= 2)
        for (int64_t length = 4 * power; length < 8 * power; length += power)
            if (length >= 2 * o->bins && (o->operation == LKS_CT_FBP || (double)length >= 2 * reach))
                return length;
}

static double complex *spectrum_of(const ct_model *m, int64_t angle)
{
    return m->spectra + angle * (m->length / 2 + 1);
}

lks_status ct_model_open_spectra(ct_model *m)
{
    m->length = period_of(m->o);
    if (!(m->spectra = malloc((m->o->angles + 1) * (m->length / 2 + 1) * sizeof *m->spectra)))
        return out_of_memory("the oracle");
    fft_shape shape = {
        .kind = FFT_REAL_FORWARD, .type = LKS_F64, .rank = 1, .n = {m->length}, .in_place = true};
    TRY(fft_plan_create(shape, 1, &m->forward));
    shape.kind = FFT_REAL_INVERSE;
    TRY(fft_plan_create(shape, 1, &m->inverse));
    double *h = (double *)spectrum_of(m, m->o->angles);
    for (int64_t i = 0; i < m->length; i++) {
        int64_t k = LESSER(i, m->length - i);
        h[i] = k == 0 ? 0.25 : k % 2 ? -1 / (M_PI * (double)k * M_PI * (double)k) : 0;
    }
    fft_plan_run(m->forward, h, h);
    for (int64_t j = 1; j <= m->length / 2; j++) {
        double f = (double)j / (double)m->length, hann = pow(cos(M_PI * f), 2);
        double windows[] = {1, sin(M_PI * f) / (M_PI * f), cos(M_PI * f), 0.08 + 0.92 * hann, hann};
        spectrum_of(m, m->o->angles)[j] *= windows[m->o->filter];
    }
    return success();
}

void ct_model_transform(const ct_model *m)
{
    const lks_ct_options *o = m->o;
    const double complex *ramp = spectrum_of(m, o->angles);
    double scale = M_PI / (double)(o->angles * m->length);
#pragma omp parallel for if (o->angles * o->bins > 65536)
    for (int64_t angle = 0; angle < o->angles; angle++) {
        double complex *spectrum = spectrum_of(m, angle);
        for (int64_t k = 0; k < m->length; k++)
            ((double *)spectrum)[k] = k < o->bins ? m->input[angle * o->bins + k] : 0;
        fft_plan_run(m->forward, spectrum, spectrum);
        for (int64_t j = 0; j <= m->length / 2; j++)
            spectrum[j] *= creal(ramp[j]) * scale;
    }
}

void ct_model_filter(const ct_model *m)
{
    const lks_ct_options *o = m->o;
    ct_model_transform(m);
#pragma omp parallel for if (o->angles * o->bins > 65536)
    for (int64_t angle = 0; angle < o->angles; angle++) {
        double *filtered = (double *)spectrum_of(m, angle);
        fft_plan_run(m->inverse, filtered, filtered);
        for (int64_t k = 0; k < o->bins; k++)
            m->input[angle * o->bins + k] = filtered[k];
    }
}

/* The sum over angles and over |j| <= length / 2 of spectrum[j] exp(2 pi i j u / length), with the two ends
 * at half weight. Negative j are conjugates, so it is twice the real part of a polynomial, taken by Horner's
 * rule for several angles abreast. */
VECTORISED static double fourier_sum(const ct_model *m, int64_t row, int64_t column)
{
    enum { ABREAST = 8 };
    double sum = 0;
    for (int64_t first = 0; first < m->o->angles; first += ABREAST) {
        const double complex *spectrum[ABREAST];
        double c[ABREAST], s[ABREAST], re[ABREAST], im[ABREAST];
        for (int i = 0; i < ABREAST; i++) {
            int64_t angle = LESSER(first + i, m->o->angles - 1);
            sincos(2 * M_PI * ct_model_landing(m, angle, row, column) / (double)m->length, &s[i], &c[i]);
            spectrum[i] = spectrum_of(m, angle);
            re[i] = creal(spectrum[i][m->length / 2]) / 2;
            im[i] = 0;
        }
        for (int64_t j = m->length / 2 - 1; j >= 0; j--)
            for (int i = 0; i < ABREAST; i++) {
                double turned = re[i] * c[i] - im[i] * s[i];
                im[i] = re[i] * s[i] + im[i] * c[i] + cimag(spectrum[i][j]);
                re[i] = turned + creal(spectrum[i][j]);
            }
        for (int i = 0; i < LESSER(ABREAST, m->o->angles - first); i++)
            sum += 2 * re[i] - creal(spectrum[i][0]);
    }
    return sum;
}

double ct_model_fourier_sum(const ct_model *m, int64_t row, int64_t column)
{
    return fourier_sum(m, row, column);
}
