#include "compare/worker/judge/stages.h"

#include "compare/worker/judge/jitter.h"
#include "compare/worker/judge/noise.h"

#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

enum { FIRST_NUDGES = 2, LATER_NUDGES = 8 };

static lks_status copy_last_stage(expected_output *s, int64_t scalars, double **allowed)
{
    array stage;
    if (s->stages.count) {
        TRY(array_convert(&s->stages.at[s->stages.count - 1], LKS_F64, &stage));
    } else {
        TRY(array_create(&stage, LKS_F64, LKS_SHAPE(scalars)));
        memset(stage.data, 0, array_bytes(&stage));
    }
    LIST_ADD(s->stages, stage);
    *allowed = stage.data;
    return success();
}

static void scale_allowed(const noise_probe *probe, double factor)
{
    EACH_BUFFER (b, &probe->expected->problem)
        for (int64_t i = 0, scalars = probe->allowed[b] ? array_scalars(&probe->expected->computed.at[b]) : 0;
             i < scalars; i++)
            probe->allowed[b][i] *= factor;
}

/* A reference may fill doubles from arithmetic in float, within a library where no jitter reaches. */
static bool mixes_precisions(const lks_problem *p)
{
    bool narrow = false, wide = false;
    EACH_BUFFER (i, p) {
        const dtype *t = dtype_of(p->buffers[i].type);
        narrow = narrow || (t->real && t->digits <= FLT_MANT_DIG && is_read(&p->buffers[i]));
        wide = wide || (t->real && t->digits > FLT_MANT_DIG && is_written(&p->buffers[i]));
    }
    return narrow && wide;
}

/* Twice the greatest change is allowed. Where there are no jittered runs, the nearest thing is to move round
 * inputs too, unless they are the data's whole point and the reference rounded nothing, and to round in other
 * directions. The inputs are nudged in either case, for the arithmetic that libraries do. */
static lks_status measure_arithmetic(expectation *e, const noise_probe *probe, int batch)
{
    e->black_box = e->black_box || !is_reference(probe->reference->problem.variant); /* a stand-in */
    if (!e->black_box) {
        scale_allowed(probe, 0.5);
        jitter_outcome outcome = measure_jitter(e, batch, probe->allowed);
        scale_allowed(probe, 2);
        e->black_box = outcome != JITTER_DONE;
        e->outside_domain = outcome == JITTER_BROKE && is_hard(e->pattern) && batch == 1;
    }
    if (batch == 1 && (e->black_box || mixes_precisions(&e->problem)))
        TRY(measure_directed(probe));
    TRY(measure_narrow_rounding(probe, batch * LATER_NUDGES, LATER_NUDGES));
    return measure_nudges(probe, batch * LATER_NUDGES,
                          batch == 1 && !e->black_box ? FIRST_NUDGES : LATER_NUDGES,
                          e->black_box && (!hard_traits_of(e->pattern)->exact || e->exceptions & FE_INEXACT));
}

static lks_status measure_stage(expectation *e, variant_buffers *reference)
{
    noise_probe probe = {.expected = e, .reference = reference};
    EACH_BUFFER (i, &e->problem)
        if (e->outputs[i].measured)
            TRY(copy_last_stage(&e->outputs[i], array_scalars(&e->computed.at[i]), &probe.allowed[i]));
    if (e->stages)
        return measure_arithmetic(e, &probe, e->stages);
    TRY(measure_accumulation(&probe));
    return measure_nudges(&probe, 0, FIRST_NUDGES, false);
}

static void drop_unfinished_stage(expectation *e)
{
    for (expected_output *s = e->outputs; s < e->outputs + MAX_BUFFERS; s++)
        if (s->stages.count > e->stages)
            array_free(&s->stages.at[--s->stages.count]);
}

lks_status add_stage(expectation *e, variant_buffers *reference)
{
    assert(e->complete && e->stages < STAGES);
    lks_status status = measure_stage(e, reference);
    if (status.code && (!is_hard(e->pattern) || status.code == LKS_ERROR_MEMORY)) {
        drop_unfinished_stage(e);
        return status;
    }
    e->outside_domain = e->outside_domain || status.code;
    e->stages++;
    return success();
}
