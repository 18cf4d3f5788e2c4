/* A shifted output errs by its gradient times the distance. That holds only over a short way, so the fit is
 * repeated from where the last one ended, as in Lucas and Kanade's method. */
#include "compare/worker/causes/shift_fit.h"

#include <math.h>

enum { FEWEST_SAMPLES = 64, SHORTEST_AXIS = 5, ROUNDS = 8 };

/* Shares of the squared error that may be left: after the first round, to go on, and at the end. */
static const double promising = 0.85, explained = 0.1;

typedef struct {
    const comparison *c;
    const wrong_samples *samples;
    double shift[6];
} fit;

/* The expected scalar that the shifts bring to `position`, by linear interpolation between clamped borders.
 */
static double shifted(const fit *f, int64_t position)
{
    const lks_shape *shape = &f->c->expected->shape;
    int lanes = dtype_of(f->c->expected->type)->lanes;
    int64_t centre[6] = {0}, index[6] = {0};
    double sum = 0;
    shape_unravel(shape, position / lanes, centre);
    for (unsigned corner = 0; corner < 1U << shape->rank; corner++) {
        double weight = 1;
        for (int axis = 0; axis < shape->rank; axis++) {
            double at =
                fmin(fmax((double)centre[axis] + f->shift[axis], 0), (double)(shape->extent[axis] - 1));
            index[axis] = (int64_t)at + (corner >> axis & 1);
            weight *= 1 - fabs(at - (double)index[axis]);
        }
        if (weight > 0)
            sum += weight *
                   (double)array_at(f->c->expected, shape_ravel(shape, index) * lanes + position % lanes);
    }
    return sum;
}

static double error_at(const fit *f, int64_t position)
{
    return (double)array_at(f->c->actual, position) - shifted(f, position);
}

static double squared_error(const fit *f)
{
    double sum = 0;
    for (int i = 0; i < f->samples->count; i++)
        sum += pow(error_at(f, f->samples->at[i]), 2);
    return sum;
}

static void refine(fit *f, int axis)
{
    fit ahead = *f, behind = *f;
    double along = 0, norm = 0;
    ahead.shift[axis] += 0.5;
    behind.shift[axis] -= 0.5;
    for (const int64_t *at = f->samples->at; at < f->samples->at + f->samples->count; at++) {
        double slope = shifted(&ahead, *at) - shifted(&behind, *at);
        along += slope * error_at(f, *at);
        norm += slope * slope;
    }
    f->shift[axis] += isfinite(along / norm) ? along / norm : 0;
}

char *fit_shifts(const comparison *c, const wrong_samples *samples)
{
    if (samples->count < FEWEST_SAMPLES)
        return NULL;
    const lks_shape *shape = &c->expected->shape;
    fit f = {c, samples, {0}};
    double before = squared_error(&f), after = 0;
    for (int round = 0; round < ROUNDS && after <= promising * before; round++) {
        for (int axis = 0; axis < shape->rank; axis++)
            if (shape->extent[axis] >= SHORTEST_AXIS)
                refine(&f, axis);
        after = squared_error(&f);
    }
    char *shifts = NULL;
    for (int axis = 0; axis < shape->rank && after < explained * before; axis++) {
        fit without = f;
        without.shift[axis] = 0;
        if (squared_error(&without) > 2 * after)
            text_join(&shifts, " and ", "%+.2f along axis %d", f.shift[axis], axis);
    }
    return shifts;
}
