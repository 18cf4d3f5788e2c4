/* A reference in 16 bits may round after every operation, as PyTorch's eager code does, and a fused port is
 * then nearer the truth. The second difference f(x + d) + f(x - d) - 2 f(x), over a few steps of the inputs,
 * cancels the slope and leaves that rounding. If only the result is rounded, it is at most one step. */
#include "common/random.h"
#include "compare/worker/judge/moved_inputs.h"
#include "compare/worker/judge/noise.h"

#include <math.h>

/* In roundoffs of an element and a typical one. More than this may be a jump or a curve. */
static const double most_believed = 32;

/* Thresholds are meant to lie on jumps, and the user's own values may be only a few steps apart. */
static bool may_jump_or_curve(const expectation *e)
{
    bool may = hard_traits_of(e->pattern)->exact;
    EACH_BUFFER (i, &e->problem) {
        const lks_buffer *b = &e->problem.buffers[i];
        may = may || (is_data_input(b) && dtype_is_narrow(b->type) &&
                      (b->generator || lks_given(&e->problem, b->name)));
    }
    return may;
}

/* In any one element the roundings may happen to cancel, so each leans on the rougher ones. Ordinary
 * data crosses a kink in about one element of a hundred, which must not count. */
static lks_status raise_to_roughness(const noise_probe *probe, int buffer, const array *up, const array *down)
{
    const double rougher = 0.9;
    const array *middle = &probe->expected->computed.at[buffer];
    int64_t scalars = array_scalars(middle);
    double *excess = calloc(scalars, sizeof *excess);
    if (!excess)
        return out_of_memory("measuring an allowance");
    double usual = typical_magnitude(middle), most = may_jump_or_curve(probe->expected)
                                                         ? most_believed * dtype_roundoff(middle->type)
                                                         : INFINITY;
    for (int64_t i = 0; i < scalars; i++) {
        double at = (double)array_at(middle, i), above = (double)array_at(up, i),
               below = (double)array_at(down, i),
               beyond =
                   fabs(above + below - 2 * at) - dtype_spacing(middle->type, fmax(fabs(above), fabs(below)));
        if (isfinite(beyond) && beyond > 0 && !(beyond > most * (fabs(at) + usual)))
            excess[i] = beyond;
    }
    double lean = sample_quantile(excess, scalars, rougher);
    for (int64_t i = 0; i < scalars; i++)
        probe->allowed[buffer][i] = fmax(probe->allowed[buffer][i], 2 * fmax(excess[i], lean));
    free(excess);
    return success();
}

lks_status measure_narrow_rounding(const noise_probe *probe, int first, int runs)
{
    const expectation *e = probe->expected;
    bool reads = false, writes = false;
    EACH_BUFFER (i, &e->problem) {
        const lks_buffer *b = &e->problem.buffers[i];
        reads = reads || (dtype_is_narrow(b->type) && is_data_input(b));
        writes = writes || (dtype_is_narrow(b->type) && probe->allowed[i]);
    }
    lks_status status = success();
    for (int run = first; reads && writes && run < first + runs && !status.code; run++) {
        array_set up = {0}, down = {0};
        move m = {MOVE_STEP, 1, random_bits(e->seed, run), false};
        status = run_moved(e, probe->reference, m, &up);
        m.amount = -1;
        status = status.code ? status : run_moved(e, probe->reference, m, &down);
        EACH_BUFFER (i, &e->problem)
            if (!status.code && probe->allowed[i] && dtype_is_narrow(e->problem.buffers[i].type))
                status = raise_to_roughness(probe, i, &up.at[i], &down.at[i]);
        array_set_free(&up);
        array_set_free(&down);
    }
    return status;
}
