#include "compare/worker/judge/noise.h"

#include "common/random.h"
#include "common/samples.h"
#include "compare/worker/judge/moved_inputs.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* A nudge goes as far, in roundoffs, as a few fast GPU instructions in a row. */
static const double nudge_roundoffs = 16, accumulation_multiple = 32, narrow_input_multiple = 8;

enum { DIRECTIONS = 4, SHALLOW = 64, DEPTH_STEP = 16, PARALLEL_FROM = 65536 };

/* A figure for each scalar of some of the outputs. */
typedef struct {
    double *at[MAX_BUFFERS];
} figures;

typedef void fold_fn(double *value, double change, double argument);

static void fold_changes(const expectation *e, const array_set *outputs, double *const *into, fold_fn *fold,
                         double argument)
{
    EACH_BUFFER (b, &e->problem) {
        int64_t scalars = into[b] ? array_scalars(&outputs->at[b]) : 0;
#pragma omp parallel for if (scalars > PARALLEL_FROM)
        for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
            double before[ARRAY_CHUNK], after[ARRAY_CHUNK];
            int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
            array_read(&e->computed.at[b], first, count, before);
            array_read(&outputs->at[b], first, count, after);
            for (int64_t i = 0; i < count; i++)
                if (after[i] != before[i] && isfinite(after[i] - before[i]))
                    fold(&into[b][first + i], fabs(after[i] - before[i]), argument);
        }
    }
}

static lks_status fold_moved(const noise_probe *probe, move m, double *const *into, fold_fn *fold,
                             double argument)
{
    array_set outputs = {0};
    lks_status status = run_moved(probe->expected, probe->reference, m, &outputs);
    if (!status.code)
        fold_changes(probe->expected, &outputs, into, fold, argument);
    array_set_free(&outputs);
    return status;
}

static void add_in_quadrature(double *value, double change, double scale)
{
    *value = hypot(*value, change * scale);
}

static void raise_to_argument(double *value, double change, double argument)
{
    (void)change;
    *value = GREATER(*value, argument);
}

static void raise_to_change(double *value, double change, double scale)
{
    *value = GREATER(*value, change * scale);
}

/* That of the coarsest real input, or of the arithmetic if that is coarser. */
static double input_roundoff(const lks_problem *p)
{
    double roundoff = DBL_EPSILON / 2;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        roundoff = fmax(roundoff, is_written(b) ? output_roundoff(p, i) : 0);
        roundoff = fmax(roundoff, is_data_input(b) && dtype_of(b->type)->real ? dtype_roundoff(b->type) : 0);
    }
    return roundoff;
}

/* An output that is finer than the inputs would be judged by their roundoff, and is left out; but with
 * `round_too` there is nothing better to be had for an integer. */
lks_status measure_nudges(const noise_probe *probe, int first, int runs, bool round_too)
{
    const lks_problem *p = &probe->expected->problem;
    double roundoff = input_roundoff(p),
           amount = fmax(fmin(nudge_roundoffs * roundoff, fmax(2 * roundoff, 0x1p-20)),
                         declared_roundoff(p->variant));
    figures into = {0};
    bool any = false;
    EACH_BUFFER (i, p)
        if (probe->allowed[i] &&
            (output_roundoff(p, i) >= roundoff || (round_too && !dtype_of(p->buffers[i].type)->real))) {
            into.at[i] = probe->allowed[i];
            any = true;
        }
    for (int run = first; any && has_real_inputs(p) && run < first + runs; run++)
        TRY(fold_moved(probe, (move){MOVE_NUDGE, amount, random_bits(probe->expected->seed, run), round_too},
                       into.at, raise_to_change, 2));
    return success();
}

static lks_status create_figures(const noise_probe *probe, figures *f)
{
    EACH_BUFFER (i, &probe->expected->problem) {
        const array *computed = &probe->expected->computed.at[i];
        if (probe->allowed[i] && dtype_of(computed->type)->real &&
            !(f->at[i] = calloc(array_scalars(computed), sizeof(double))))
            return out_of_memory("measuring an allowance");
    }
    return success();
}

static void free_figures(figures *f)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        free(f->at[i]);
}

/* Sensitivity is the root sum of squares of an output's terms, which is how far it would move if every input
 * moved by its own size at random. Depth is about how many terms it has: an output that changes when one
 * input in D is replaced has roughly D or more, and is credited with 64 D. */
static lks_status probe_sums(const noise_probe *probe, figures *sensitivity, figures *depth, double most)
{
    const expectation *e = probe->expected;
    double step = nudge_roundoffs * input_roundoff(&e->problem);
    TRY(create_figures(probe, sensitivity));
    TRY(create_figures(probe, depth));
    for (int i = 0; i < DIRECTIONS && has_real_inputs(&e->problem); i++)
        TRY(fold_moved(probe, (move){MOVE_NUDGE, step, random_bits(~e->seed, i), step > 0x1p-12},
                       sensitivity->at, add_in_quadrature, sqrt(3.0 / DIRECTIONS) / step));
    for (int64_t one_in = DEPTH_STEP; (double)one_in * SHALLOW < most * DEPTH_STEP; one_in *= DEPTH_STEP)
        TRY(fold_moved(probe, (move){MOVE_REPLACE, 1 / (double)one_in, random_bits(~e->seed, one_in), false},
                       depth->at, raise_to_argument, fmin((double)one_in * SHALLOW, most)));
    return success();
}

/* A sequential sum of d terms, the worst order, errs by about u sqrt(d) / 4 of its size. Once d u nears 1,
 * small terms are lost outright, and that bias grows as (d u)^1.5. A jump would pass for a huge sensitivity,
 * so no more is believed than the square root of 1 / u times the size: that leaves half of the digits. */
static void raise_to_accumulation(const noise_probe *probe, int buffer, const double *sensitivity,
                                  const double *depth, double least_depth)
{
    const lks_problem *p = &probe->expected->problem;
    const array *expected = &probe->expected->computed.at[buffer];
    int64_t scalars = array_scalars(expected);
    double u = output_roundoff(p, buffer),
           narrow = declared_roundoff(p->variant) > u ? declared_roundoff(p->variant) : 0;
    double usual = typical_magnitude(expected),
           lean = fmax(sample_quantile(sensitivity, scalars, 0.5), usual);
    for (int64_t i = 0; i < scalars; i++) {
        double size = fabs((double)array_at(expected, i)), terms = fmax(depth[i], least_depth);
        double scale = fmax(size, fmin(fmax(sensitivity[i], lean), fmax(size, usual) / sqrt(u)));
        double allowed =
            scale * (accumulation_multiple * u * sqrt(terms / SHALLOW) + narrow_input_multiple * narrow) +
            size * 0.1 * terms * u * sqrt(terms * u);
        probe->allowed[buffer][i] = fmax(probe->allowed[buffer][i], allowed);
    }
}

lks_status measure_accumulation(const noise_probe *probe)
{
    const lks_problem *p = &probe->expected->problem;
    double most = 0, unprobed = SHALLOW;
    bool any = false;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        double elements = is_data_input(b) ? (double)shape_elements(&b->shape) : 0;
        most = fmax(most, elements);
        unprobed = can_replace(p, b) ? unprobed : fmax(unprobed, elements);
        any = any || (probe->allowed[i] && dtype_of(b->type)->real);
    }
    if (most == 0) { /* a series with no inputs is as long as its sizes say */
        EACH_PARAMETER (i, p->of)
            unprobed = p->of->parameters[i].kind == PARAMETER_SIZE ? fmax(unprobed, p->values[i]) : unprobed;
    }
    figures sensitivity = {0}, depth = {0};
    lks_status status = any ? probe_sums(probe, &sensitivity, &depth, most) : success();
    EACH_BUFFER (i, p)
        if (!status.code && sensitivity.at[i] && depth.at[i])
            raise_to_accumulation(probe, i, sensitivity.at[i], depth.at[i], unprobed);
    free_figures(&sensitivity);
    free_figures(&depth);
    return status;
}

/* Each of OpenMP's threads has a mode of its own. LLVM's runtime also undoes a change within a region. */
static void set_rounding(int mode)
{
    fesetround(mode);
#pragma omp parallel
    fesetround(mode);
}

/* A port's functions may be several times as far off as one rounding, and in any one element the roundings
 * may happen to cancel, so each leans on the noisiest. A long sum gathers a bias under directed rounding that
 * no port has, and rint obeys the mode outright; the limit keeps both from excusing much. */
static void raise_to_directed(const noise_probe *probe, int buffer, const double *change)
{
    const double multiple = 8, limit = 0x1p-9;
    const array *expected = &probe->expected->computed.at[buffer];
    int64_t scalars = array_scalars(expected);
    double usual = typical_magnitude(expected), noisiest = 0;
    for (int64_t i = 0; i < scalars; i++) {
        double share = change[i] / (fabs((double)array_at(expected, i)) + usual);
        noisiest = share <= limit ? fmax(noisiest, share) : noisiest;
    }
    for (int64_t i = 0; i < scalars; i++) {
        double size = fabs((double)array_at(expected, i)) + usual;
        if (isfinite(size))
            probe->allowed[buffer][i] = fmax(probe->allowed[buffer][i],
                                             multiple * fmax(fmin(change[i], limit * size), noisiest * size));
    }
}

lks_status measure_directed(const noise_probe *probe)
{
    const expectation *e = probe->expected;
    figures change = {0}, integers = {0};
    lks_status status = create_figures(probe, &change);
    /* Hard data can make a tie of what the reference rounds away. rint obeys the mode, so halves are spared.
     */
    EACH_BUFFER (i, &e->problem)
        if (!change.at[i] && e->black_box && is_hard(e->pattern) && !hard_traits_of(e->pattern)->exact)
            integers.at[i] = probe->allowed[i];
    for (const int *mode = (int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
         *mode != FE_TONEAREST && !status.code; mode++) {
        array_set outputs = {0};
        set_rounding(*mode);
        status = rerun_reference(e, probe->reference, &e->inputs, &outputs);
        set_rounding(FE_TONEAREST);
        if (!status.code) {
            fold_changes(e, &outputs, change.at, raise_to_change, 1);
            fold_changes(e, &outputs, integers.at, raise_to_change, 1);
        }
        array_set_free(&outputs);
    }
    EACH_BUFFER (i, &e->problem)
        if (!status.code && change.at[i])
            raise_to_directed(probe, i, change.at[i]);
    free_figures(&change);
    return status;
}
