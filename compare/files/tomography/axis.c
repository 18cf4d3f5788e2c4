/* While the object stays in view, each projection's centre of mass lies on center + a cos + b sin. That uses
 * every angle, however they are spaced. An object that is wider than the detector has no such centre; but the
 * view from the opposite side is its mirror image about the axis. */
#include "compare/files/tomography/axis.h"

#include "common/samples.h"
#include "common/status.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const double *sinogram, *theta;
    int64_t angles, bins;
} scan;

/* The mean of each of a projection's two ends. */
static void ends_of(const scan *s, const double *projection, double *left, double *right)
{
    int64_t width = GREATER(s->bins / 32, 1);
    *left = *right = 0;
    for (int64_t k = 0; k < width; k++) {
        *left += projection[k] / (double)width;
        *right += projection[s->bins - 1 - k] / (double)width;
    }
}

/* Whether some stretch of angles has more than a trace of the object at an end of the detector. Against the
 * mean over the detector, a drifting beam gives a few hundredths there. Stretches of 16 keep noise out. */
static bool is_cut_off(const scan *s)
{
    double mean = 0, worst = 0, sums[2] = {0};
    int64_t stretch = LESSER(16, s->angles);
    for (int64_t i = 0; i < s->angles * s->bins; i++)
        mean += s->sinogram[i] / (double)(s->angles * s->bins);
    for (int64_t angle = 0; angle < s->angles; angle++) {
        double left = 0, right = 0;
        ends_of(s, s->sinogram + angle * s->bins, &left, &right);
        sums[0] += left;
        sums[1] += right;
        if ((angle + 1) % stretch)
            continue;
        worst = fmax(worst, fmax(fabs(sums[0]), fabs(sums[1])) / (double)stretch);
        sums[0] = sums[1] = 0;
    }
    return worst > 0.05 * fabs(mean);
}

/* The straight line through the two ends is taken for background. */
static double centre_of_mass(const scan *s, const double *projection)
{
    double left = 0, right = 0, mass = 0, moment = 0;
    ends_of(s, projection, &left, &right);
    for (int64_t k = 0; k < s->bins; k++) {
        double value = projection[k] - left - (right - left) * (double)k / (double)(s->bins - 1);
        mass += value;
        moment += value * (double)k;
    }
    return moment / mass;
}

static double determinant(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* Least squares, by Cramer's rule. A blank projection has no centre, and is left out. NaN if the angles span
 * too little to tell the constant from the wave: about 45 degrees. */
static double fit_centres_of_mass(const scan *s)
{
    double normal[3][3] = {{0}}, moments[3] = {0};
    for (int64_t angle = 0; angle < s->angles; angle++) {
        double centre = centre_of_mass(s, s->sinogram + angle * s->bins),
               radians = s->theta[angle] * M_PI / 180;
        double basis[3] = {1, cos(radians), sin(radians)};
        for (int i = 0; i < 3 && centre >= 0 && centre < (double)s->bins; i++) {
            moments[i] += basis[i] * centre;
            for (int j = 0; j < 3; j++)
                normal[i][j] += basis[i] * basis[j];
        }
    }
    double whole = determinant(normal[0], normal[1], normal[2]);
    return whole > 2e-5 * pow(normal[0][0], 3) ? determinant(moments, normal[1], normal[2]) / whole : NAN;
}

/* From -180 to 180. */
static double turn_between(const scan *s, int64_t from, int64_t to, double less)
{
    return remainder(s->theta[to] - s->theta[from] - less, 360);
}

/* The other view nearest to `offset` degrees from this one. */
static int64_t view_near(const scan *s, int64_t view, double offset)
{
    int64_t best = view ? 0 : 1;
    for (int64_t i = 0; i < s->angles; i++)
        if (i != view && fabs(turn_between(s, view, i, offset)) < fabs(turn_between(s, view, best, offset)))
            best = i;
    return best;
}

/* How unlike a[k] and b[k - lag] are where they overlap, as a share of their own variation there, so that two
 * empty stretches are no match. With `mirrored`, b is read backward. A background that slopes across the
 * detector would slope the other way in the mirror, so any straight line between the two is forgiven. */
static double mismatch(const scan *s, const double *a, const double *b, bool mirrored, int64_t lag)
{
    double sum_a = 0, sum_b = 0, squares = 0, products = 0, tilt = 0, count = (double)(s->bins - llabs(lag));
    for (int64_t k = GREATER(lag, 0); k < s->bins + LESSER(lag, 0); k++) {
        double other = b[mirrored ? s->bins - 1 - (k - lag) : k - lag];
        sum_a += a[k];
        sum_b += other;
        squares += a[k] * a[k] + other * other;
        products += a[k] * other;
        tilt += (a[k] - other) * ((double)k - (double)(s->bins - 1 + lag) / 2);
    }
    double level = (sum_a - sum_b) * (sum_a - sum_b) / count,
           slope = 12 * tilt * tilt / (count * (count * count - 1));
    double variation = squares - (sum_a * sum_a + sum_b * sum_b) / count - slope / 2;
    return variation > 1e-9 * squares ? (squares - 2 * products - level - slope) / variation : INFINITY;
}

/* The lag of the best match within `most`, between bins by a parabola. NaN if it is at the limit, or poor. */
static double best_lag(const scan *s, int64_t a, int64_t b, bool mirrored, int64_t most)
{
    const double *first = s->sinogram + a * s->bins, *second = s->sinogram + b * s->bins;
    double least = 0.25;
    int64_t best = most;
    for (int64_t lag = -most; lag <= most; lag++) {
        double value = mismatch(s, first, second, mirrored, lag);
        best = value < least ? lag : best;
        least = fmin(least, value);
    }
    if (llabs(best) == most)
        return NAN;
    double before = mismatch(s, first, second, mirrored, best - 1),
           after = mismatch(s, first, second, mirrored, best + 1);
    return (double)best + (before - after) / (2 * (before - 2 * least + after));
}

/* How fast the object crosses the detector at this view, in bins a degree. */
static double drift_at(const scan *s, int64_t view)
{
    int64_t next = view_near(s, view, 0);
    double turn = turn_between(s, view, next, 0);
    return turn == 0 ? 0 : best_lag(s, next, view, false, s->bins / 16 + 2) / turn;
}

/* A half turn usually stops a step short of the opposite view, and the object has moved on in that step. */
static double mirror_axis(const scan *s, int64_t view, int64_t opposite)
{
    double lag = best_lag(s, view, opposite, true, s->bins * 7 / 8),
           beyond = turn_between(s, view, opposite, 180);
    if (fabs(beyond) > 1e-3)
        lag += beyond * (drift_at(s, view) - drift_at(s, opposite)) / 2;
    return ((double)(s->bins - 1) + lag) / 2;
}

/* The median over the pairs that are nearest to opposite, or NaN if there are none within 3 degrees. */
static double match_opposite_views(const scan *s)
{
    enum { MOST_PAIRS = 32 };
    double nearest = 3, found[MOST_PAIRS];
    for (int64_t view = 0; view < s->angles; view++)
        nearest = fmin(nearest, fabs(turn_between(s, view, view_near(s, view, 180), 180)));
    int count = 0;
    for (int64_t view = 0; view < s->angles && count < MOST_PAIRS; view++) {
        int64_t opposite = view_near(s, view, 180);
        if (fabs(turn_between(s, view, opposite, 180)) > fmin(1.5 * nearest + 0.05, 3))
            continue;
        found[count] = mirror_axis(s, view, opposite);
        count += isfinite(found[count]);
        view += s->angles / MOST_PAIRS;
    }
    sort_values(found, count);
    return count ? found[count / 2] : NAN;
}

/* A dead pixel is a spike that would outweigh much of the object, so each bin becomes the median of five.
 * Returns false if that takes most of the object too, which is then a thin pin. */
static bool remove_spikes(const scan *s, double *clean)
{
    double before = 0, after = 0;
    for (int64_t i = 0; i < s->angles * s->bins; i++) {
        int64_t k = i % s->bins;
        double around[5];
        memcpy(around, s->sinogram + i - k + LESSER(GREATER(k - 2, 0), s->bins - 5), sizeof around);
        sort_values(around, 5);
        clean[i] = around[2];
        before += s->sinogram[i];
        after += clean[i];
    }
    return fabs(after) > fabs(before) / 2;
}

lks_status find_axis(const double *sinogram, const double *theta, int64_t angles, int64_t bins,
                     rotation_axis *axis)
{
    scan s = {sinogram, theta, angles, bins};
    if (angles < 2 || bins < 8)
        return bad_input("it takes at least 2 angles and 8 bins");
    double *clean = calloc(angles * bins, sizeof *clean);
    if (!clean)
        return out_of_memory("finding the axis");
    s.sinogram = remove_spikes(&s, clean) ? clean : sinogram;
    bool cut_off = is_cut_off(&s);
    *axis = (rotation_axis){cut_off ? NAN : fit_centres_of_mass(&s), "the projections' centres of mass"};
    if (!isfinite(axis->center))
        *axis = (rotation_axis){match_opposite_views(&s), "opposite views"};
    free(clean);
    if (isfinite(axis->center))
        return success();
    return bad_input("%s, and no two opposite views match",
                     cut_off ? "the object reaches past the detector's ends"
                             : "the scan is blank or its angles span too little");
}
