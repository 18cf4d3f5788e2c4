#include "compare/worker/check/distribution.h"

#include "common/random.h"
#include "compare/worker/judge/inputs.h"

#include <math.h>

/* An output is cut into blocks, and each block gives its mean and its root mean square. The first is the
 * whole. */
enum { DRAWS = 48, BLOCKS = 9, MOMENTS = 2, REFERENCE = 0, VARIANT = 1, SIDES = 2 };

/* With 48 draws a side, normal figures pass each limit in all but one test in 10^9. */
static const double most_deviations = 7, most_spread_ratio = 2.7;

typedef struct {
    double at[BLOCKS][MOMENTS][SIDES][DRAWS];
} draws;

static void note_draw(const array *a, int side, int draw, draws *d)
{
    int64_t scalars = array_scalars(a), parts = LESSER(scalars, BLOCKS - 1);
    for (int64_t i = 0; i < scalars; i++) {
        double value = (double)array_at(a, i);
        for (const int64_t *block = (int64_t[]){0, 1 + i * parts / scalars, -1}; *block >= 0; block++) {
            double weight = (*block ? (double)parts : 1) / (double)scalars;
            d->at[*block][0][side][draw] += weight * value;
            d->at[*block][1][side][draw] += weight * value * value;
        }
    }
    for (int block = 0; block < BLOCKS; block++)
        d->at[block][1][side][draw] = sqrt(d->at[block][1][side][draw]);
}

typedef struct {
    double mean, deviation;
    int distinct;
} moments;

static moments moments_of(const double *values)
{
    moments m = {0};
    for (int i = 0; i < DRAWS; i++) {
        bool fresh = true;
        for (int earlier = 0; earlier < i; earlier++)
            fresh = fresh && values[earlier] != values[i];
        m.distinct += fresh;
        m.mean += values[i] / DRAWS;
    }
    for (int i = 0; i < DRAWS; i++)
        m.deviation += (values[i] - m.mean) * (values[i] - m.mean) / (DRAWS - 1);
    m.deviation = sqrt(m.deviation);
    return m;
}

/* The spread of a figure with few values, such as a count of rare events, is too uncertain to compare. */
static finding *compare_figure(const char *name, int block, int moment, const draws *d)
{
    const double rounding = 1e-5; /* of a figure that turns out not to be random */
    moments theirs = moments_of(d->at[block][moment][REFERENCE]),
            own = moments_of(d->at[block][moment][VARIANT]);
    double floor = rounding * moments_of(d->at[block][1][REFERENCE]).mean,
           error = hypot(theirs.deviation, own.deviation) / sqrt(DRAWS);
    double ratio = (own.deviation + floor) / (theirs.deviation + floor);
    bool biased = !(fabs(own.mean - theirs.mean) <= most_deviations * error + floor);
    bool spread = !moment && theirs.distinct > DRAWS / 2 &&
                  (ratio > most_spread_ratio || ratio < 1 / most_spread_ratio);
    if (!biased && !spread)
        return NULL;
    finding *f =
        finding_new("over %d seeds, the %s of %s%s is %.5g +- %.2g, and the reference's is %.5g +- %.2g",
                    DRAWS, moment ? "root mean square" : "mean", block ? "a part of " : "", name, own.mean,
                    own.deviation, theirs.mean, theirs.deviation);
    finding_set_cause(f, EVIDENCE_PATTERN, CAUSE_DISTRIBUTION, "%s",
                      biased ? "it is biased"
                      : ratio > 1
                          ? "it varies more from seed to seed, as when fewer of its draws are independent"
                          : "it varies less from seed to seed");
    return f;
}

static void reseed(const lks_problem *p, uint64_t seed, array_set *inputs)
{
    EACH_BUFFER (b, p) {
        int source = b + p->buffers[b].free.seeded_by;
        const lks_buffer *input = &p->buffers[source];
        if (source != b)
            pattern_fill(&inputs->at[source], PATTERN_SIGNED,
                         input->has_range ? input->range
                                          : (value_range){1, fmin(dtype_of(input->type)->highest, INT32_MAX)},
                         random_bits(seed, source));
    }
}

static lks_status draw_once(problem_check *e, array_set *inputs, int draw, draws *const *all)
{
    call_record call = {.conditions = {PLACE_GUARDED, {.outputs = 1, .guards = 1}, false}};
    call_order order = order_for(&call.conditions);
    array_set computed = {0};
    reseed(&e->problem, random_bits(e->seed, draw), inputs);
    announce_reference(e, PATTERN_SIGNED);
    lks_status status = buffers_compute(&e->reference, inputs, &computed);
    if (!status.code) {
        announce_variant(e, NULL, NULL);
        status = direct_runner(e, &call_exchange, &order, inputs, &call);
    }
    EACH_BUFFER (b, &e->problem)
        if (!status.code && all[b] && call.outputs.at[b].data) {
            note_draw(&computed.at[b], REFERENCE, draw, all[b]);
            note_draw(&call.outputs.at[b], VARIANT, draw, all[b]);
        }
    array_set_free(&computed);
    array_set_free(&call.outputs);
    return status;
}

lks_status compare_distributions(problem_check *e)
{
    const lks_problem *p = &e->problem;
    draws *all[MAX_BUFFERS] = {0};
    bool any = false;
    EACH_BUFFER (b, p)
        if (p->buffers[b].free.seeded_by) {
            all[b] = zeroed(1, sizeof(draws));
            any = true;
        }
    array_set inputs = {0};
    lks_status status = any ? make_inputs(p, PATTERN_SIGNED, ~e->seed, &inputs) : success();
    for (int draw = 0; any && draw < DRAWS && !status.code && !e->finding; draw++)
        status = draw_once(e, &inputs, draw, all);
    EACH_BUFFER (b, p) {
        for (int i = 0; all[b] && i < BLOCKS * MOMENTS && !status.code && !e->finding; i++)
            e->finding = compare_figure(p->buffers[b].name, i / MOMENTS, i % MOMENTS, all[b]);
        e->informative = e->informative || (all[b] && moments_of(all[b]->at[0][1][REFERENCE]).mean > 0);
        free(all[b]);
    }
    array_set_free(&inputs);
    return status;
}
