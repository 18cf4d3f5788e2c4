#include "compare/worker/judge/judge.h"

#include "common/random.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { FLIP_ROUNDS = 33, NOISE_STAGES = 4 };

/* The oracle gets about 2^24 operations, and never fewer than a few hundred positions. */
static int64_t oracle_budget(const lks_problem *p, int64_t scalars)
{
    double cost = fmax(p->flops, 64 * (double)problem_elements(p)) / (double)scalars;
    return (int64_t)fmax(0x1p24 / fmax(cost, p->oracle_cost), 512);
}

/* Every other position is pushed to the border along some of the axes, corners included. */
static int64_t sample_position(const lks_buffer *b, uint64_t seed, int64_t i)
{
    int lanes = dtype_of(b->type)->lanes;
    int64_t index[6] = {0};
    uint64_t sides = i % 2 ? random_bits(~seed, i) : ~(uint64_t)0;
    shape_unravel(&b->shape, (int64_t)(random_bits(seed, i) % shape_elements(&b->shape)), index);
    for (int axis = 0; axis < b->shape.rank; axis++, sides /= 4)
        index[axis] = sides % 4 == 0 ? 0 : sides % 4 == 1 ? b->shape.extent[axis] - 1 : index[axis];
    return shape_ravel(&b->shape, index) * lanes + i / 2 % lanes;
}

static lks_status ask_oracle(judge *j, int buffer)
{
    const lks_buffer *b = &j->problem.buffers[buffer];
    standard *s = &j->standards[buffer];
    int64_t lanes = dtype_of(b->type)->lanes, scalars = shape_elements(&b->shape) * lanes;
    int64_t count = LESSER(scalars, oracle_budget(&j->problem, scalars));
    bool whole = count == scalars;
    TRY(array_create(&s->sampled, LKS_I64, LKS_SHAPE(count)));
    TRY(array_create(&s->truth, whole && lanes == 2 ? LKS_C128 : LKS_F64,
                     whole ? b->shape : LKS_SHAPE(count)));
    int64_t *positions = s->sampled.data;
    double *values = s->truth.data;
    for (int64_t i = 0; i < count; i++) {
        positions[i] = whole ? i : sample_position(b, j->probe.seed, i);
        values[i] = NAN;
    }
    TRY(callback_status(&j->problem, j->problem.of->oracle(&j->problem, b->name, count, positions, values),
                        "the oracle"));
    for (int64_t i = 0; i < count && s->measured && !dtype_of(b->type)->real; i++)
        values[i] = rint(values[i]);
    if (whole)
        array_free(&s->sampled);
    return success();
}

static lks_status create_each(standard *s, const lks_buffer *b)
{
    TRY(array_create(&s->each, LKS_F64, LKS_SHAPE(shape_elements(&b->shape) * dtype_of(b->type)->lanes)));
    memset(s->each.data, 0, array_bytes(&s->each));
    s->allowed.each = s->each.data;
    s->allowed.scale = 1;
    return success();
}

/* Those that need the reference's output are finished in settle_allowance. */
static lks_status choose_allowance(judge *j, int buffer, const check_options *options)
{
    const lks_buffer *b = &j->problem.buffers[buffer];
    standard *s = &j->standards[buffer];
    if (options->has_tolerance) {
        s->allowed =
            (allowance){.absolute = options->absolute, .relative = options->relative, .basis = "user"};
    } else if (*j->problem.variant->model) {
        s->allowed.basis = "other model";
    } else if (b->has_tolerance) {
        s->allowed = (allowance){.absolute = b->absolute,
                                 .relative = b->relative,
                                 .basis = b->absolute + b->relative > 0 ? "declared" : "exact"};
    } else if (j->problem.of->error_model) {
        s->allowed.basis = "model";
        TRY(create_each(s, b));
        TRY(callback_status(&j->problem, j->problem.of->error_model(&j->problem, b->name, s->each.data),
                            "the error model"));
    } else {
        s->measured = true;
    }
    return success();
}

static const array *expected_array(const judge *j, int buffer)
{
    const standard *s = &j->standards[buffer];
    return s->truth.data && !s->sampled.data ? &s->truth : &j->expected.at[buffer];
}

static void settle_allowance(judge *j, int buffer)
{
    const lks_variant *v = j->problem.variant;
    const lks_buffer *b = &j->problem.buffers[buffer];
    const dtype *stored = dtype_of(stored_type(v, b));
    standard *s = &j->standards[buffer];
    if (s->measured) {
        s->allowed =
            stored->real ? rounding_allowance(&j->expected.at[buffer], j->probe.roundoff) : (allowance){0};
        s->allowed.basis = stored->real ? "measured" : "exact";
    }
    if (text_is(s->allowed.basis, "other model"))
        s->allowed.absolute = v->model_limit * peak_magnitude(expected_array(j, buffer));
    /* Each side is rounded to the stored type once, which may part them by a step. */
    bool narrow =
        stored != dtype_of(b->type) || (s->measured && stored->real && stored->digits < FLT_MANT_DIG);
    s->allowed.steps = narrow && !text_is(s->allowed.basis, "user");
}

/* Arithmetic is taken to be in float if any buffer is that narrow, and in double otherwise. */
static noise_probe probe_for(const lks_problem *p)
{
    double declared = declared_roundoff(p->variant), single = FLT_EPSILON / 2;
    noise_probe probe = {.roundoff = declared > 0 ? single : DBL_EPSILON / 2,
                         .input_roundoff = declared > single ? declared : 0};
    EACH_BUFFER (i, p) {
        const dtype *t = dtype_of(p->buffers[i].type);
        if (t->real && t->digits <= FLT_MANT_DIG && p->buffers[i].role != ROLE_SCRATCH)
            probe.roundoff = single;
    }
    return probe;
}

lks_status judge_open(judge *j, const lks_problem *p, variant_buffers *reference, const array_set *inputs,
                      const check_options *options, uint64_t seed)
{
    *j = (judge){.problem = *p, .probe = probe_for(p)};
    j->probe.reference = reference;
    j->probe.inputs = inputs;
    j->probe.expected = &j->expected;
    j->probe.seed = seed;
    EACH_BUFFER (i, p)
        j->problem.buffers[i].data = inputs->at[i].data;
    bool needs_reference = false;
    EACH_BUFFER (i, p) {
        const standard *s = &j->standards[i];
        if (!is_written(&p->buffers[i]))
            continue;
        TRY(choose_allowance(j, i, options));
        if (p->of->oracle && isfinite(p->oracle_cost))
            TRY(ask_oracle(j, i));
        needs_reference = needs_reference || !s->truth.data || s->sampled.data || s->measured;
    }
    if (needs_reference) {
        feclearexcept(FE_ALL_EXCEPT);
        TRY(buffers_compute(reference, inputs, &j->expected));
        j->exceptions = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
    }
    EACH_BUFFER (i, p)
        if (is_written(&p->buffers[i]))
            settle_allowance(j, i);
    return success();
}

void judge_close(judge *j)
{
    array_set_free(&j->expected);
    for (standard *s = j->standards; s < j->standards + MAX_BUFFERS; s++) {
        array_free(&s->each);
        array_free(&s->truth);
        array_free(&s->sampled);
    }
}

bool judge_overflowed(const judge *j)
{
    bool overflowed = j->exceptions & FE_OVERFLOW;
    EACH_BUFFER (i, &j->problem) {
        const lks_buffer *b = &j->problem.buffers[i];
        const array *expected = expected_array(j, i);
        double highest = dtype_of(stored_type(j->problem.variant, b))->highest;
        for (int64_t at = 0, scalars = is_written(b) ? array_scalars(expected) : 0;
             at < scalars && !overflowed; at++)
            overflowed = !(fabsl(array_at(expected, at)) <= highest);
    }
    return overflowed;
}

/* Measuring costs runs of the reference, so it goes only as far as this output needs. An allowance only
 * grows, so stopping early can't change a verdict. */
static lks_status widen(judge *j, int buffer, bool *widened)
{
    bool real = dtype_of(j->problem.buffers[buffer].type)->real;
    *widened = j->standards[buffer].measured &&
               (real ? j->noise_stages < NOISE_STAGES
                     : j->flip_rounds < FLIP_ROUNDS && has_real_inputs(&j->problem));
    if (!*widened)
        return success();
    EACH_BUFFER (i, &j->problem) {
        standard *s = &j->standards[i];
        if (s->measured && !s->each.data)
            TRY(create_each(s, &j->problem.buffers[i]));
        j->probe.each[i] = s->measured ? s->each.data : NULL;
    }
    /* An element that hangs on one rounding finds it exact at all the points of a line once in 256 times, so
     * there are more lines before anything is failed. */
    int stage = real ? j->noise_stages++ : 0;
    if (real)
        return stage == 1 ? measure_accumulation(&j->probe) : measure_noise(&j->probe, stage);
    j->standards[buffer].allowed.basis = "measured";
    for (int i = 0; i < 3; i++)
        TRY(measure_flips(&j->probe, j->flip_rounds++));
    return success();
}

/* The sample as arrays of its own, so positions in the mismatch count within the sample. */
static lks_status compare_sample(const standard *s, const array *actual, mismatch *m)
{
    const int64_t *positions = s->sampled.data;
    array picked = {0}, each = {0};
    lks_status status = array_create(&picked,
                                     actual->type == LKS_C64    ? LKS_F32
                                     : actual->type == LKS_C128 ? LKS_F64
                                                                : actual->type,
                                     s->truth.shape);
    if (!status.code)
        status = array_create(&each, LKS_F64, s->truth.shape);
    for (int64_t i = 0; !status.code && i < s->truth.shape.extent[0]; i++) {
        array_write(&picked, i, 1, &(double){(double)array_at(actual, positions[i])});
        ((double *)each.data)[i] = s->allowed.each ? s->allowed.each[positions[i]] : 0;
    }
    comparison c = {&s->truth, &picked, s->allowed};
    c.allowed.each = each.data;
    if (!status.code)
        *m = compare_arrays(&c);
    array_free(&picked);
    array_free(&each);
    return status;
}

/* A bound holds each side to the truth, so two sides may be twice as far from each other. */
static comparison whole_comparison(const judge *j, int buffer, const array *actual)
{
    const standard *s = &j->standards[buffer];
    comparison c = {expected_array(j, buffer), actual, s->allowed};
    bool bound =
        text_is(s->allowed.basis, "model") || (text_is(s->allowed.basis, "declared") && s->truth.data);
    if (bound && c.expected != &s->truth) {
        c.allowed.absolute *= 2;
        c.allowed.relative *= 2;
        c.allowed.scale *= 2;
    }
    return c;
}

static lks_status judge_output(judge *j, int buffer, const array *actual, judgement *verdict)
{
    const standard *s = &j->standards[buffer];
    comparison c;
    mismatch whole, sample = {0};
    for (bool widened = true; widened;) {
        c = whole_comparison(j, buffer, actual);
        whole = compare_arrays(&c);
        if (s->sampled.data)
            TRY(compare_sample(s, actual, &sample));
        widened = false;
        if (fmax(whole.share, sample.share) > (dtype_of(actual->type)->real && !c.allowed.steps ? 0.5 : 1))
            TRY(widen(j, buffer, &widened));
    }
    bool user_rules = text_is(c.allowed.basis, "user") || text_is(c.allowed.basis, "other model");
    whole.truncated = whole.truncated && !user_rules;
    sample.truncated = sample.truncated && !user_rules;
    bool whole_fails = whole.wrong || whole.truncated;
    if (verdict->buffer < 0 && (whole_fails || sample.wrong || sample.truncated)) {
        verdict->buffer = buffer;
        verdict->in_sample = !whole_fails;
        verdict->comparison = c;
        verdict->mismatch = whole_fails ? whole : sample;
    }
    const mismatch *nearest = s->sampled.data ? &sample : &whole; /* to the truth */
    verdict->basis = !verdict->basis || fmax(whole.share, sample.share) > verdict->share ? c.allowed.basis
                                                                                         : verdict->basis;
    verdict->share = fmax(verdict->share, fmax(whole.share, sample.share));
    verdict->ulps = fmax(verdict->ulps, nearest->ulps);
    verdict->relative_l2 = fmax(verdict->relative_l2, nearest->relative_l2);
    verdict->zeros_pass = verdict->zeros_pass && whole.zeros_pass;
    return success();
}

lks_status judge_outputs(judge *j, const array_set *outputs, judgement *verdict)
{
    *verdict = (judgement){.buffer = -1, .zeros_pass = true};
    EACH_BUFFER (i, &j->problem)
        if (is_written(&j->problem.buffers[i]))
            TRY(judge_output(j, i, &outputs->at[i], verdict));
    return success();
}
