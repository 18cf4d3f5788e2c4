#include "compare/cases/tomography_advice.h"

#include "common/text.h"
#include "common/tomography/conditioning.h"

#include <stdlib.h>

/* Of the mean projection: its two ends, its mean and its peak. */
typedef struct {
    double left, right, mean, peak;
    double least, noise; /* the least reading, and how far chance could move an end */
    double scatter;      /* of one reading, by chance */
    bool whole;          /* the readings are integers */
} profile;

/* A sample of the projections is enough, and keeps this out of a large stack's time. */
static profile profile_of(const lks_ct_options *o, const float *sinograms)
{
    enum { SAMPLE = 509 };
    int64_t projections = o->batch * o->angles, count = LESSER(projections, SAMPLE),
            end = GREATER(o->bins / 64, 1);
    double *mean = zeroed(o->bins, sizeof *mean), squares = 0;
    profile found = {.peak = -INFINITY, .least = INFINITY, .whole = true};
    for (int64_t i = 0; i < count; i++) {
        const float *projection = sinograms + i * projections / count * o->bins;
        squares += pow((double)projection[0] - projection[1], 2);
        for (int64_t k = 0; k < o->bins; k++) {
            mean[k] += projection[k] / (double)count;
            found.least = LESSER(found.least, projection[k]);
            found.whole = found.whole && projection[k] == floorf(projection[k]);
        }
    }
    for (int64_t k = 0; k < o->bins; k++) {
        found.left += k < end ? mean[k] / (double)end : 0;
        found.right += k >= o->bins - end ? mean[k] / (double)end : 0;
        found.mean += mean[k] / (double)o->bins;
        found.peak = fmax(found.peak, mean[k]);
    }
    found.noise = 4 * sqrt(squares) / (double)count;
    found.scatter = sqrt(squares / 2 / (double)count);
    free(mean);
    return found;
}

/* An intensity is greatest beside the sample, where an absorbance is least. If the sample covers an end, it
 * takes values that no absorbance reaches to tell them apart, and if it covers both, integers. */
static bool looks_raw(profile f)
{
    double dimmer = fmin(f.left, f.right), brighter = fmax(f.left, f.right), clear = 1.01 * f.mean + f.noise;
    bool large = brighter > 100 && dimmer > 0.05 * brighter;
    return f.least >= 0 && ((dimmer > clear && dimmer > 0.8 * f.peak) ||
                            (large && brighter > clear && brighter > 0.98 * f.peak) ||
                            (large && f.whole && dimmer > 0.5 * f.mean));
}

/* Only columns that are off by a tenth of the peak count, so that the crest of a smooth object does not. */
static bool has_bad_columns(const lks_ct_options *o, const float *sinogram, double peak)
{
    enum { SAMPLE = 31 };
    int bins = (int)o->bins;
    float *roughness = zeroed(bins, sizeof *roughness);
    for (int i = 0; i < SAMPLE; i++)
        for (int k = 0; k < bins; k++)
            roughness[k] += (float)ct_roughness(sinogram + i * o->angles / SAMPLE * bins, bins, k) / SAMPLE;
    bool found = false;
    for (int k = 0; k < bins && !found; k++)
        found = roughness[k] > 0.1 * peak && ct_is_bad_column(roughness, bins, k);
    free(roughness);
    return found;
}

/* Of the angles' weights: their mean distance from even, and the widest share in degrees. */
typedef struct {
    double unevenness, widest;
} coverage;

static coverage coverage_of(const double *theta, int64_t angles, double period)
{
    ct_ranked_angle *scratch = zeroed(angles, sizeof *scratch);
    float *weights = zeroed(angles, sizeof *weights);
    coverage found = {0};
    ct_angle_weights(theta, angles, period, scratch, weights);
    for (int64_t i = 0; i < angles; i++) {
        found.unevenness += fabsf(weights[i] - 1) / (double)angles;
        found.widest = fmax(found.widest, weights[i] * period / (double)angles);
    }
    free(scratch);
    free(weights);
    return found;
}

/* Beside a gap, an angle's share is half of it. Weights can't make up for one of more than about 20 degrees,
 * unless all the steps are nearly as long. */
static bool covers(const double *theta, int64_t angles, double period)
{
    return coverage_of(theta, angles, period).widest < fmax(10, 2 * period / (double)angles);
}

/* Opposite views of an object that stays in view are mirror images, so their joint centre of mass is on the
 * axis. It may stray by 1 bin and a hundredth of the detector for an uneven background, by 5 deviations of
 * the noise, and by half of what the rim moves in the angle by which the views are not opposite. */
static bool is_off_axis(const lks_ct_options *o, const float *sinogram, profile f, const double *theta)
{
    int64_t opposite = 0;
    double miss = 180, bins = (double)o->bins, mass = 0, moment = 0;
    for (int64_t i = 1; i < o->angles; i++) {
        double by = fabs(remainder(theta[i] - theta[0] - 180, 360));
        opposite = by < miss ? i : opposite;
        miss = fmin(miss, by);
    }
    for (int64_t k = 0; k < o->bins; k++) {
        double background = f.left + (f.right - f.left) * (double)k / (bins - 1),
               both = (double)sinogram[k] + sinogram[opposite * o->bins + k] - 2 * background;
        mass += both;
        moment += both * ((double)k - o->center);
    }
    return mass > f.mean * bins / 2 && miss < 10 &&
           fabs(moment) > mass * (1 + 0.01 * bins + bins / 4 * miss * M_PI / 180) +
                              5 * f.scatter * sqrt(pow(bins, 3) / 6);
}

static void advise_on_geometry(lks_problem *p, const lks_ct_options *o, const float *sinogram, profile f,
                               const double *theta)
{
    /* Less than a tenth of the peak leaves a rim that is hard to see. */
    double trace = fmax(0.1 * f.peak, f.noise), last = (double)(o->bins - 1);
    bool short_left = o->center < last / 2;
    bool cut_near = (short_left ? f.left : f.right) > trace,
         cut_far = (short_left ? f.right : f.left) > trace;
    bool offset = o->weights == LKS_CT_WEIGHTS_OFFSET, full_turn = covers(theta, o->angles, 360);
    bool should_be_offset = full_turn && cut_near && fabs(o->center - last / 2) > 0.05 * last;
    if (offset && !full_turn)
        lks_note(p, "weights=offset needs a full turn, and these angles leave a gap; see arc and theta");
    if (should_be_offset && !offset)
        lks_note(
            p, "this is a full turn with the axis near one end of the detector, and the sample reaches past "
               "that end, so the slice is wrong; add weights=offset");
    if (!o->padding && (cut_far || (cut_near && !offset && !should_be_offset)))
        lks_note(
            p, "the projections don't fall to 0 at the detector's ends, which gives the slice a bright rim; "
               "if the sample is wider than the view, add padding=edge");
    if (o->center == last / 2 && !cut_near && !cut_far && is_off_axis(o, sinogram, f, theta))
        lks_note(p,
                 "opposite views don't mirror each other about the detector's middle, which doubles edges; "
                 "add center=auto, or if the angles are not as taken, give arc or theta");
    if (!o->weights && covers(theta, o->angles, 180) && coverage_of(theta, o->angles, 180).unevenness > 0.05)
        lks_note(
            p, "the angles cover some directions more than others, and are weighed alike; add weights=gaps");
}

void ct_advise(lks_problem *p, const lks_ct_options *o, const float *sinograms, const double *theta)
{
    lks_ct_options used = ct_used_options(o);
    if (used.filter != o->filter || used.padding != o->padding || used.weights != o->weights)
        lks_note(p, "filter, padding and weights are for fbp and dfi, and this method does not use them");
    if (used.shuffle != o->shuffle)
        lks_note(p, "shuffle is for sart, and this method does not use it");
    if (o->angles <= 8 || o->bins <= 8) /* too little to judge by */
        return;
    if (o->operation == LKS_CT_SART && !o->shuffle && fabs(theta[1] - theta[0]) < 5)
        lks_note(p, "sart converges slowly when successive angles are close; add shuffle=yes");
    profile f = profile_of(o, sinograms);
    const float *middle = sinograms + o->batch / 2 * o->angles * o->bins;
    if (!o->mend_columns && has_bad_columns(o, middle, f.peak))
        lks_note(
            p, "some columns of the sinogram stand out from their neighbours, which makes rings and streaks; "
               "if the detector is at fault, add bad_columns=mend");
    if (looks_raw(f))
        lks_note(
            p, "the sinogram looks like raw counts or transmissions, and is reconstructed as if it held "
               "absorbances; give flats=FILE, flats=LEVEL, or the bins that see the open beam as air=0..29");
    else if (o->operation <= LKS_CT_DFI)
        advise_on_geometry(p, o, middle, f, theta);
}
