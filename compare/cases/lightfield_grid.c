/* Whether a frame lies on its PSF's grid. Whatever the scene, the light under all the lenslets together is an
 * image of the pupil, and so is any one kernel folded onto a lenslet. So along each axis, the frame's and the
 * PSF's components at the lenslets' frequency must have one phase. */
#include "compare/cases/lightfield.h"

#include "common/text.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* Strengths are shares of all the light. A pupil that just fills its lenslet gives 0.18, and one that is an
 * eighth too wide 0.07. A frame with the wrong N gives 0.03. */
static const double least_pattern = 0.04;
/* Real frames that were rectified with care are within 0.7 pixels. */
static const double most_offset = 1;

typedef struct {
    double *light; /* summed across the other axis */
    int64_t length;
} profile;

typedef struct {
    double offset, period; /* in pixels; 0 where nothing is amiss, or nothing can be told */
} misfit;

static double complex component(const profile *p, double frequency)
{
    double complex sum = 0, turn = cexp(2 * M_PI * I * frequency);
    double total = 0;
    for (int64_t i = p->length - 1; i >= 0; i--) {
        sum = sum * turn + p->light[i];
        total += p->light[i];
    }
    return total > 0 ? sum / total : 0;
}

/* A grid spans the frame, so its line in the spectrum is as narrow as can be. A single bead's ripple is not.
 * The search stays clear of the PSF's own second harmonic. */
static double find_period(const profile *p, double n, double at_n)
{
    const int to_a_bin = 8;
    double bin = 1 / (double)p->length, best = 0, strength = 0;
    for (int64_t i = 0; 0.4 / n + (double)i * bin / to_a_bin < fmin(1.8 / n, 0.5); i++) {
        double frequency = 0.4 / n + (double)i * bin / to_a_bin, own = cabs(component(p, frequency));
        best = own > strength ? frequency : best;
        strength = fmax(strength, own);
    }
    bool narrow = strength > 3 * fmax(cabs(component(p, best - bin)), cabs(component(p, best + bin)));
    return strength > fmax(least_pattern, 2 * at_n) && narrow && fabs(best - 1 / n) > bin / 2 ? 1 / best : 0;
}

static misfit compare_axis(const profile *frame, const profile *psf)
{
    double n = (double)psf->length;
    double complex seen = component(frame, 1 / n), expected = component(psf, 1 / n);
    /* A few lenslets say more about the scene than about the grid. */
    if (cabs(expected) < least_pattern || frame->length < 4 * psf->length || psf->length < 3)
        return (misfit){0};
    double period = cabs(seen) < 2 * least_pattern ? find_period(frame, n, cabs(seen)) : 0;
    if (period > 0 || cabs(seen) < fmax(cabs(expected) / 3, least_pattern))
        return (misfit){.period = period};
    double offset = carg(seen / expected) * n / (2 * M_PI);
    return (misfit){.offset = fabs(offset) > most_offset ? offset : 0};
}

/* Over whole lenslets, above the camera's dark level. */
static void add_up_frame(const float *image, int64_t width, const profile axes[2])
{
    float dark = INFINITY;
    for (int64_t y = 0; y < axes[0].length; y++)
        for (int64_t x = 0; x < axes[1].length; x++)
            dark = LESSER(dark, image[y * width + x]);
    for (int64_t y = 0; y < axes[0].length; y++)
        for (int64_t x = 0; x < axes[1].length; x++) {
            axes[0].light[y] += image[y * width + x] - dark;
            axes[1].light[x] += image[y * width + x] - dark;
        }
}

/* The middle plane's kernels on the diagonal, which have every phase of each axis. */
static void fold_psf(const lks_lightfield_options *o, const float *psf, const profile axes[2])
{
    int64_t n = o->lenslet, side = o->side;
    for (int64_t phase = 0; phase < n; phase++) {
        const float *kernel = psf + ((o->planes / 2 * n + phase) * n + phase) * side * side;
        int64_t first = phase + (n - 1) * (side / 2);
        for (int64_t y = 0; y < side; y++)
            for (int64_t x = 0; x < side; x++) {
                axes[0].light[(first + y) % n] += kernel[y * side + x];
                axes[1].light[(first + x) % n] += kernel[y * side + x];
            }
    }
}

void lf_case_inspect_grid(lks_problem *p, const lks_lightfield_options *o)
{
    int64_t n = o->lenslet;
    double *room = zeroed(o->height + o->width + 2 * n, sizeof *room);
    const profile psf[] = {{room, n}, {room + n, n}};
    const profile frame[] = {{room + 2 * n, o->height / n * n}, {room + 2 * n + o->height, o->width / n * n}};
    add_up_frame(lks_data(p, "image"), o->width, frame);
    fold_psf(o, lks_data(p, "psf"), psf);
    misfit y = compare_axis(&frame[0], &psf[0]), x = compare_axis(&frame[1], &psf[1]);
    free(room);
    /* The figures are rounded, so that the parts of a series give one warning and not many. */
    if (x.period > 0 || y.period > 0)
        lks_note(p,
                 "warning: the image's lenslets are about %.1f pixels apart, and the PSF's %d; use the PSF "
                 "for that "
                 "grid, or resample the frames with lf-rectify",
                 x.period > 0 ? x.period : y.period, (int)n);
    else if (x.offset != 0 || y.offset != 0)
        lks_note(p,
                 "warning: the image is off the PSF's grid, by about %+ld pixels in x and %+ld in y; crop "
                 "the frames, "
                 "or resample them with lf-rectify",
                 lround(x.offset), lround(y.offset));
}
