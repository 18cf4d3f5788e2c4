#include "common/lightfield/polyphase.h"

#include <limits.h>
#include <math.h>

/* In the basis (even, i odd), the taps' transform is the sum of tap[d] exp(-i angle). Its real part is the
 * class that keeps the columns, and its imaginary part the one that swaps them. Each sine transform done as a
 * DCT leaves a factor (-1)^k, and the DCT there and back a factor H. */
static double weight(const lf_axis *axis, int swaps, int odd_to, int odd_from, int k, int d)
{
    double angle = M_PI * ((k + 0.5) * d / axis->half - (odd_to - odd_from) / 2.0);
    double sign = k * (swaps + odd_to + odd_from) % 2 ? -1 : 1;
    return sign * (swaps ? -sin(angle) : cos(angle)) / axis->half;
}

void lf_fill_constants(const lf_axis *axis, float *constants)
{
    int half = axis->half, pitch = lf_dct_pitch(axis);
    for (int j = 0; j < half; j++)
        for (int k = 0; k < pitch; k++)
            constants[j * pitch + k] = k < half ? (float)cos(M_PI * (k + 0.5) * (j + 0.5) / half) : 0;
    for (int kind = 0; kind < 8; kind++)
        for (int k = 0; k < half; k++) {
            int swaps = kind / 4, odd_to = kind / 2 % 2, odd_from = kind % 2;
            float *weights = constants + lf_weight_index(axis, swaps, odd_to, odd_from, k);
            for (int d = -axis->reach; d <= axis->reach; d++)
                weights[d] = (float)weight(axis, swaps, odd_to, odd_from, k, d);
        }
}

/* The ways to cover an axis, from one tile to the shortest ones. Each is the shortest for its count. */
static int list_tilings(int64_t pixels, int n, int reach, lf_axis *list)
{
    int lenslets = (int)((pixels + n - 1) / n), count = 0;
    reach = LESSER((reach + n - 1) / n, lenslets - 1);
    int whole = (lenslets + reach + 1) / 2,
        most = reach + GREATER(LF_USUAL_MOST_HALF - reach, LF_USUAL_MOST_HALF / 2);
    if (whole <= most)
        list[count++] = (lf_axis){(int)pixels, reach, whole, 1, lenslets, whole - (lenslets + 1) / 2};
    for (int half = LESSER(most, whole - 1); half > reach; half--) {
        int step = 2 * (half - reach), tiles = (lenslets + step - 1) / step;
        if (step == 2 || (int64_t)tiles * (step - 2) < lenslets)
            list[count++] = (lf_axis){(int)pixels, reach, half, tiles, step, reach};
    }
    return count;
}

typedef struct {
    const lks_lightfield_options *options;
    lf_psf_facts psf;
    const lf_machine *machine;
    double limit, least_bytes;
    lf_layout best;
    double best_seconds, best_bytes;
} search;

static double columns_of(const lf_layout *l)
{
    return 4.0 * l->frames * l->y.tiles * l->x.tiles;
}

static double bytes_of(const search *s, const lf_layout *l)
{
    int tables = s->psf.stored_adjoint && l->planes == s->options->planes ? 2 : 1;
    double each_frequency = (double)tables * (double)lf_matrix_floats(l) +
                            columns_of(l) * ((double)lf_pitch(l, l->planes) + lf_pitch(l, l->classes));
    double others = (double)(lf_scratch_floats(l) + lf_constant_floats(&l->y) + lf_constant_floats(&l->x));
    return 4 * ((double)lf_frequencies(l) * each_frequency + others) + s->psf.held_bytes +
           l->frames * lf_iteration_bytes(s->options);
}

/* Of one projection of a call's frames. A table that is kept is taken to serve a few dozen. */
static double seconds_of(const search *s, const lf_layout *l)
{
    const lf_machine *m = s->machine;
    double planes = (double)s->options->planes, groups = planes / l->planes, phases = l->n * l->n;
    double entries = (double)lf_frequencies(l) * l->classes * phases * phases * planes;
    double points = (double)lf_frequencies(l) * columns_of(l) * phases * (planes + l->classes);
    double moving = entries * 4 / m->bytes_per_second, products, transforms;
    if (l->blocked) { /* The arithmetic overlaps the memory traffic, and a transform has two passes, not
                         three. */
        double columns = ceil(columns_of(l) / m->least_columns) * m->least_columns;
        products = fmax(moving + points * 4 / m->bytes_per_second, entries * 2 * columns / m->tensor_flops);
        transforms = points * 16 / m->bytes_per_second;
    } else {
        products = moving + entries * 2 * fmax(columns_of(l), m->least_columns) / m->flops;
        transforms = points * (28 / m->bytes_per_second + 2.0 * (l->y.half + l->x.half) / m->flops);
    }
    double batches = ceil((double)s->options->frames / l->frames), build = entries * m->build_seconds;
    return batches * (products + transforms + groups * m->seconds_per_step) +
           build * (groups > 1 ? batches : 1.0 / 32);
}

static void consider(search *s, const lf_layout *l)
{
    double bytes = bytes_of(s, l), seconds = seconds_of(s, l);
    if (columns_of(l) * lf_pitch(l, GREATER(l->planes, l->classes)) > INT_MAX) /* of one frequency */
        return;
    s->least_bytes = fmin(s->least_bytes, bytes);
    if (bytes <= s->limit && seconds < s->best_seconds) {
        s->best = *l;
        s->best_seconds = seconds;
        s->best_bytes = bytes;
    }
}

static void consider_batches(search *s, lf_layout l)
{
    int64_t frames = s->options->frames;
    for (int64_t most = LESSER(frames, s->machine->most_frames); most > 0; most = l.frames * 3 / 4) {
        int64_t batches = (frames + most - 1) / most;
        l.frames = (int)((frames + batches - 1) / batches);
        l.planes = (int)s->options->planes;
        consider(s, &l);
        l.planes = 1;
        consider(s, &l);
    }
}

lks_status lf_choose_layout(const lks_lightfield_options *o, lf_psf_facts psf, const lf_machine *machine,
                            double limit, lf_layout *layout, lf_summary *summary)
{
    search s = {o, psf, machine, limit, .least_bytes = INFINITY, .best_seconds = INFINITY};
    lf_axis ys[LF_USUAL_MOST_HALF + 1], xs[LF_USUAL_MOST_HALF + 1];
    int n = (int)o->lenslet;
    int y_count = list_tilings(o->height, n, psf.reach, ys),
        x_count = list_tilings(o->width, n, psf.reach, xs);
    for (int y = 0; y < y_count; y++)
        for (int x = 0; x < x_count; x++)
            consider_batches(&s, (lf_layout){ys[y], xs[x], n, .classes = psf.asymmetric ? 4 : 1,
                                             .blocked = machine->tensor_flops > 0});
    if (isinf(s.best_seconds))
        return lf_memory_shortfall(s.least_bytes, limit);
    *layout = s.best;
    snprintf(summary->text, sizeof summary->text,
             "polyphase, %s PSF, %dx%d tiles of %dx%d lenslets, %d frame%s%s at a time, %.0f MB",
             psf.asymmetric ? "asymmetric" : "symmetric", s.best.y.tiles, s.best.x.tiles, 2 * s.best.y.half,
             2 * s.best.x.half, s.best.frames, s.best.frames > 1 ? "s" : "",
             s.best.planes < o->planes ? " and 1 plane" : "", ceil(s.best_bytes / 1e6));
    return success();
}
