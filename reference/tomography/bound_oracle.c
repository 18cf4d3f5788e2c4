/* How far a right float32 result may be from the definition. u is the unit roundoff. */
#include "reference/tomography/oracle.h"

#include "reference/tomography/model_oracle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const double u = FLT_EPSILON / 2;

/* What is known of the data. A value and a weight that pass through a narrower format are each off by up to
 * twice its roundoff, which counts as that many more `roundings` of each term. */
typedef struct {
    bool random;
    double roundings;
} conditions;

/* Over a matrix's lines: the sum of their peaks, the root of the peaks' squares, and the sum of their norms.
 */
typedef struct {
    double peaks, peaks_in_quadrature, norms;
} magnitudes;

static magnitudes measure(const double *data, int64_t lines, int64_t to_next_line, int64_t count,
                          int64_t stride)
{
    double peaks = 0, squared_peaks = 0, norms = 0;
#pragma omp parallel for reduction(+ : peaks, squared_peaks, norms) if (lines * count > 1 << 18)
    for (int64_t line = 0; line < lines; line++) {
        double peak = 0, squares = 0;
        for (int64_t i = 0; i < count; i++) {
            double value = fabs(data[line * to_next_line + i * stride]);
            peak = GREATER(peak, value);
            squares += value * value;
        }
        peaks += peak;
        squared_peaks += peak * peak;
        norms += sqrt(squares);
    }
    return (magnitudes){peaks, sqrt(squared_peaks), norms};
}

/* An output of A or A' takes two taps from each line, whose weights add up to at most sqrt 2. Summing k terms
 * costs at most k roundings, or 3 sqrt k on random data, as in the matrix product.
 *
 * A port may also hold positions in float. They are then off by up to 2 u (side + |center|), and two weights
 * move by twice that each. Those errors are independent from line to line, and far below their worst. */
static double gather_bound(const lks_ct_options *o, magnitudes lines, int64_t count, conditions c)
{
    double terms = 2 * (double)count,
           roundings = (c.random ? fmin(terms, 3 * sqrt(terms)) : terms) + 4 + c.roundings;
    return u * (M_SQRT2 * roundings * lines.peaks +
                8 * ((double)o->side + fabs(o->center)) * lines.peaks_in_quadrature);
}

/* A convolution by FFT errs by a multiple of u log2(length) |p| |h| in each projection, and |h| is below 0.3.
 * Gridding then aliases what lies outside the slice into it, damped to 3e-5 on each axis; the filtered
 * projections' peaks bound both what is inside and what is outside. */
static double fourier_bound(const ct_model *m, conditions c)
{
    const lks_ct_options *o = m->o;
    double norms = measure(m->input, o->angles, o->bins, o->bins, 1).norms;
    double transforms = u * (log2((double)m->length) + c.roundings) * norms * M_PI / (double)o->angles;
    ct_model_filter(m);
    magnitudes filtered = measure(m->input, o->angles, o->bins, o->bins, 1);
    return transforms +
           (o->operation == LKS_CT_DFI ? 1e-4 * filtered.peaks : gather_bound(o, filtered, o->angles, c));
}

static double direct_bound(const ct_model *m, conditions c)
{
    const lks_ct_options *o = m->o;
    int64_t n = o->side;
    if (o->operation == LKS_CT_PROJECT)
        return fmax(gather_bound(o, measure(m->input, n, n, n, 1), n, c),
                    gather_bound(o, measure(m->input, n, 1, n, n), n, c));
    if (o->operation == LKS_CT_BACKPROJECT)
        return gather_bound(o, measure(m->input, o->angles, o->bins, o->bins, 1), o->angles, c);
    return fourier_bound(m, c);
}

/* A step's terms are about as large as the step that |sinogram| would give a pixel from 0, which is large in
 * a corner, where rays are short. It rounds them once for each line and each of its angles, and passes a
 * share of a pixel's error to the others. SART's steps err independently. An iteration amplifies nothing, so
 * the iterations' errors at worst add up. */
static void iterative_bound(const ct_model *m, conditions c, const double *zeros, double *bound)
{
    const lks_ct_options *o = m->o;
    int64_t pixels = o->side * o->side;
    for (int64_t i = 0; i < o->angles * o->bins; i++)
        m->input[i] = fabs(m->input[i]);
    for (int64_t first = 0; first < o->angles; first += ct_model_step(m)) {
        ct_model_correct(m, zeros, first);
        for (int64_t i = 0; i < pixels; i++)
            bound[i] = (first ? bound[i] : 0) + m->correction[i] * m->correction[i];
    }
    double mean = 0, multiple = u * (16 * sqrt((double)(o->side + ct_model_step(m) + 16)) + c.roundings) *
                                (double)o->iterations;
    for (int64_t i = 0; i < pixels; i++) {
        bound[i] = sqrt(bound[i]);
        mean += bound[i] / (double)pixels;
    }
    for (int64_t i = 0; i < pixels; i++)
        bound[i] = multiple * (bound[i] + mean);
}

lks_status ct_error_bound(const lks_ct_options *o, const float *in, const double *theta,
                          double input_roundoff, bool random, double *bound)
{
    int64_t outputs = o->operation == LKS_CT_PROJECT ? o->angles * o->bins : o->side * o->side;
    /* A value may be scaled by 2^-32 on its way, to meet a weight in fixed point. */
    double underflow = 0x1p33 * FLT_TRUE_MIN * (double)(o->side + o->angles), *zeros = NULL;
    conditions c = {random, input_roundoff > u ? 4 * input_roundoff / u : 0};
    /* Two weights are rounded, and so is each product with one. Interpolating a column costs as much. */
    c.roundings += (o->weights ? 4 : 0) + (o->mend_columns ? 4 : 0);
    ct_model m;
    lks_status status = ct_model_open(&m, o, theta);
    if (!status.code && m.correction && !(zeros = calloc(outputs, sizeof *zeros)))
        status = out_of_memory("the error bound");
    for (int64_t slice = 0; slice < o->batch && !status.code; slice++, bound += outputs) {
        ct_model_load(&m, in, slice);
        if (zeros)
            iterative_bound(&m, c, zeros, bound);
        double everywhere = zeros ? 0 : direct_bound(&m, c);
        for (int64_t i = 0; i < outputs; i++)
            bound[i] = (zeros ? bound[i] : everywhere) + underflow;
    }
    free(zeros);
    ct_model_close(&m);
    return status;
}
