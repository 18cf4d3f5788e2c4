#include "compare/worker/judge/mismatch.h"

#include "common/random.h"
#include "common/samples.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SAMPLE = 255 };

/* Evidence of truncation, which stays within one step of an integer or a half and so within its allowance.
 * Rounding is never off by much over half a step; cutting is, for almost half of the values, and one way. */
typedef struct {
    int64_t count, far, far_down, far_inward;
    uint64_t seen; /* a bit for each kind of value among the far ones: one repeated value proves nothing */
    double sum;
} bias;

typedef struct {
    const comparison *c;
    mismatch m;
    bias bias;
    double error_squares, expected_squares, unit, worst_error;
    bool coarse;
} scan;

double allowed_error(const comparison *c, int64_t position, double expected)
{
    const allowance *a = &c->allowed;
    double fixed = GREATER(a->absolute + a->relative * fabs(expected), a->least),
           own = a->each ? a->scale * a->each[position] : 0;
    return (own > fixed ? own : fixed) +
           (a->steps > 0 ? a->steps * dtype_spacing(c->actual->type, expected) : 0);
}

bool values_agree(long double expected, long double actual, double allowed)
{
    if (!isfinite(expected) || !isfinite(actual))
        return (isfinite(expected) && isinf(allowed)) || expected == actual ||
               (isnan(expected) && isnan(actual));
    return fabsl(actual - expected) <= allowed;
}

static void note_wrong(scan *s, int64_t position)
{
    const lks_shape *shape = &s->c->expected->shape;
    mismatch *m = &s->m;
    int64_t element = position / dtype_of(s->c->expected->type)->lanes, index[6] = {0}, depth = INT64_MAX;
    if (m->wrong && element == m->last)
        return;
    shape_unravel(shape, element, index);
    for (int axis = 0; axis < shape->rank; axis++) {
        m->low[axis] = m->wrong ? LESSER(m->low[axis], index[axis]) : index[axis];
        m->high[axis] = GREATER(m->high[axis], index[axis]);
        int64_t inside = LESSER(index[axis], shape->extent[axis] - 1 - index[axis]);
        if (shape->extent[axis] > 4) /* a shorter axis is all border, and probably channels */
            depth = LESSER(depth, inside);
    }
    m->depth = GREATER(m->depth, depth);
    m->first = m->wrong++ ? m->first : element;
    m->last = element;
}

static void note_bias(bias *b, double expected, double steps)
{
    b->sum += steps;
    if (fabs(steps) <= 0.6)
        return;
    b->far++;
    b->far_down += steps < 0;
    b->far_inward += steps * expected < 0;
    b->seen |= (uint64_t)1 << random_bits((uint64_t)llrint(fmod(expected * 4096, 0x1p40)), 0) % 64;
}

static void scan_scalar(scan *s, int64_t position, double expected, double actual)
{
    mismatch *m = &s->m;
    double allowed = allowed_error(s->c, position, expected), error = actual - expected, share = INFINITY;
    if (fabs(expected) >= 0x1p53 && isfinite(error)) /* a double has lost the low bits of a 64-bit integer */
        error = (double)(array_at(s->c->actual, position) - array_at(s->c->expected, position));
    m->zeros_pass = m->zeros_pass && (isnan(expected) || (isfinite(expected) && fabs(expected) <= allowed));
    if (isfinite(error)) {
        s->expected_squares += expected * s->unit * (expected * s->unit);
        s->bias.count++;
        if (error == 0)
            return;
        s->error_squares += error * s->unit * (error * s->unit);
        double steps = error / dtype_spacing(s->c->actual->type, expected);
        m->ulps = GREATER(m->ulps, fabs(steps));
        if (s->coarse)
            note_bias(&s->bias, expected, steps);
        share = fabs(error) / allowed;
    } else if (values_agree(expected, actual, allowed)) {
        return;
    } else {
        m->non_finite++;
    }
    /* Where nothing is allowed, every share is infinite, and the largest error is the worst. */
    if (share > m->share || (share == m->share && fabs(error) > s->worst_error)) {
        s->worst_error = fabs(error);
        m->share = share;
        m->worst = position;
    }
    if (share > 1)
        note_wrong(s, position);
}

/* Equal values only add to the sums, once it is known that zeros would not pass. Beyond 2^53, 64-bit integers
 * may differ where their doubles don't. */
static bool scan_if_equal(scan *s, const double *expected, const double *actual, int64_t count)
{
    double squares = 0, peak = 0;
    if (s->m.zeros_pass || memcmp(expected, actual, count * sizeof *expected) != 0)
        return false;
#pragma omp simd reduction(+ : squares) reduction(max : peak)
    for (int64_t i = 0; i < count; i++) {
        squares += expected[i] * s->unit * (expected[i] * s->unit);
        peak = fabs(expected[i]) > peak ? fabs(expected[i]) : peak;
    }
    if (!isfinite(squares) || peak >= 0x1p53)
        return false;
    s->expected_squares += squares;
    s->bias.count += count;
    return true;
}

mismatch compare_arrays(const comparison *c)
{
    lks_type type = c->actual->type;
    double typical = typical_magnitude(c->expected);
    scan s = {.c = c,
              .m.zeros_pass = true,
              .unit = typical > DBL_MIN ? 1 / typical : 1,
              .coarse = !dtype_of(type)->real || dtype_is_narrow(type)};
    bool identical = arrays_identical(c->expected, c->actual);
    for (int64_t first = 0, scalars = array_scalars(c->expected); first < scalars; first += ARRAY_CHUNK) {
        double expected[ARRAY_CHUNK], actual[ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        if (identical && !s.m.zeros_pass)
            break;
        array_read(c->expected, first, count, expected);
        array_read(c->actual, first, count, actual);
        if (scan_if_equal(&s, expected, actual, count))
            continue;
        for (int64_t i = 0; i < count; i++)
            scan_scalar(&s, first + i, expected[i], actual[i]);
    }
    const bias *b = &s.bias;
    s.m.relative_l2 = s.error_squares > 0 ? sqrt(s.error_squares / s.expected_squares) : 0;
    s.m.mean_step = b->count ? b->sum / (double)b->count : 0;
    s.m.truncated = s.m.ulps < 1.1 && b->far * 5 >= b->count && __builtin_popcountll(b->seen) >= 12 &&
                    GREATER(b->far_down, b->far_inward) * 20 >= b->far * 19;
    return s.m;
}

double typical_magnitude(const array *a)
{
    double found[SAMPLE];
    int64_t scalars = array_scalars(a), count = 0;
    for (int64_t i = 0; i < LESSER(scalars, SAMPLE); i++) {
        double value =
            fabs((double)array_at(a, scalars <= SAMPLE ? i : (int64_t)(random_bits(0, i) % scalars)));
        if (value > 0 && isfinite(value))
            found[count++] = value;
    }
    return count ? quantile(found, (int)count, 0.5) : 0;
}

double sample_quantile(const double *values, int64_t count, double fraction)
{
    double found[SAMPLE];
    for (int64_t i = 0; i < LESSER(count, SAMPLE); i++)
        found[i] = values[count <= SAMPLE ? i : (int64_t)(random_bits(0, i) % count)];
    return quantile(found, (int)LESSER(count, SAMPLE), fraction);
}

double peak_magnitude(const array *a)
{
    double peak = 0, values[ARRAY_CHUNK];
    for (int64_t first = 0, scalars = array_scalars(a); first < scalars; first += ARRAY_CHUNK) {
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(a, first, count, values);
#pragma omp simd reduction(max : peak)
        for (int64_t i = 0; i < count; i++) {
            double size = fabs(values[i]) <= DBL_MAX ? fabs(values[i]) : 0;
            peak = size > peak ? size : peak;
        }
    }
    return peak;
}

allowance rounding_allowance(const array *expected, double roundoff, bool gradual)
{
    const double roundoffs = 32, least_normal = roundoff >= FLT_EPSILON / 2 ? FLT_MIN : DBL_MIN;
    double underflow = gradual ? 16 * roundoff * least_normal : least_normal;
    return (allowance){.absolute = roundoffs * (roundoff * typical_magnitude(expected) + underflow),
                       .relative = roundoffs * roundoff,
                       .basis = BASIS_ROUNDING};
}
