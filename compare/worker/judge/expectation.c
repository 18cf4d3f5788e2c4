#include "compare/worker/judge/expectation.h"

#include "common/random.h"
#include "compare/worker/judge/inputs.h"

#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { FLIP_STAGES = 11, FLIPS_A_STAGE = 3, NOISE_STAGES = 4 };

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

static lks_status ask_oracle(expectation *e, int buffer)
{
    const lks_buffer *b = &e->problem.buffers[buffer];
    expected_output *s = &e->outputs[buffer];
    int64_t lanes = dtype_of(b->type)->lanes, scalars = shape_elements(&b->shape) * lanes;
    int64_t count = LESSER(scalars, oracle_budget(&e->problem, scalars));
    bool whole = count == scalars;
    TRY(array_create(&s->sampled, LKS_I64, LKS_SHAPE(count)));
    TRY(array_create(&s->truth, whole && lanes == 2 ? LKS_C128 : LKS_F64,
                     whole ? b->shape : LKS_SHAPE(count)));
    int64_t *positions = s->sampled.data;
    double *values = s->truth.data;
    for (int64_t i = 0; i < count; i++) {
        positions[i] = whole ? i : sample_position(b, e->seed, i);
        values[i] = NAN;
    }
    TRY(callback_status(&e->problem, e->problem.of->oracle(&e->problem, b->name, count, positions, values),
                        "the oracle"));
    for (int64_t i = 0; i < count && s->measured && !dtype_of(b->type)->real; i++)
        values[i] = rint(values[i]);
    if (whole)
        array_free(&s->sampled);
    return success();
}

static lks_status create_each(expected_output *s, const lks_buffer *b)
{
    TRY(array_create(&s->bound, LKS_F64, LKS_SHAPE(shape_elements(&b->shape) * dtype_of(b->type)->lanes)));
    memset(s->bound.data, 0, array_bytes(&s->bound));
    s->allowed.each = s->bound.data;
    s->allowed.scale = 1;
    return success();
}

/* Those that need the reference's output are finished in settle_allowance. */
static lks_status choose_allowance(expectation *e, int buffer)
{
    const lks_buffer *b = &e->problem.buffers[buffer];
    expected_output *s = &e->outputs[buffer];
    if (e->tolerance) {
        s->allowed = (allowance){
            .absolute = e->tolerance->absolute, .relative = e->tolerance->relative, .basis = BASIS_USER};
    } else if (*e->problem.variant->model) {
        s->allowed.basis = BASIS_OTHER_MODEL;
    } else if (b->has_tolerance) {
        s->allowed = (allowance){.absolute = b->absolute,
                                 .relative = b->relative,
                                 .basis = b->absolute + b->relative > 0 ? BASIS_DECLARED : BASIS_EXACT};
    } else if (e->problem.of->error_model) {
        s->allowed.basis = BASIS_MODEL;
        TRY(create_each(s, b));
        TRY(callback_status(&e->problem, e->problem.of->error_model(&e->problem, b->name, s->bound.data),
                            "the error model"));
    } else {
        s->measured = true;
    }
    return success();
}

const array *expected_array(const expectation *e, int buffer)
{
    const expected_output *s = &e->outputs[buffer];
    return s->truth.data && !s->sampled.data ? &s->truth : &e->computed.at[buffer];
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

static void settle_allowance(expectation *e, int buffer)
{
    const lks_variant *v = e->problem.variant;
    const lks_buffer *b = &e->problem.buffers[buffer];
    const dtype *stored = dtype_of(stored_type(v, b));
    expected_output *s = &e->outputs[buffer];
    if (s->measured) {
        s->allowed = stored->real
                         ? rounding_allowance(&e->computed.at[buffer], probe_for(&e->problem).roundoff)
                         : (allowance){0};
        s->allowed.basis = stored->real ? BASIS_MEASURED : BASIS_EXACT;
    }
    if (s->allowed.basis == BASIS_OTHER_MODEL)
        s->allowed.absolute = v->model_limit * peak_magnitude(expected_array(e, buffer));
    /* Each side is rounded to the stored type once, which may part them by a step. */
    bool narrow =
        stored != dtype_of(b->type) || (s->measured && stored->real && stored->digits < FLT_MANT_DIG);
    s->allowed.steps = narrow && s->allowed.basis != BASIS_USER;
}

lks_status expectation_begin(expectation *e, const lks_problem *p, data_choice data, const tolerance *user)
{
    *e = (expectation){
        .problem = *p, .seed = random_bits(data.seed, MAX_BUFFERS), .tolerance = user ? BOXED(*user) : NULL};
    e->problem.personal = &e->personal;
    TRY(problem_describe(&e->problem)); /* again, to see what it asks for */
    e->personal = e->personal || data.given;
    if (!data.given)
        TRY(make_inputs(&e->problem, data.kind, data.seed, &e->inputs));
    EACH_BUFFER (i, p)
        if (data.given && data.given->at[i].data)
            TRY(array_convert(&data.given->at[i], p->buffers[i].type, &e->inputs.at[i]));
    EACH_BUFFER (i, p)
        e->problem.buffers[i].data = e->inputs.at[i].data;
    return success();
}

lks_status expectation_complete(expectation *e, variant_buffers *reference)
{
    assert(!e->complete);
    const lks_problem *p = &e->problem;
    bool needs_reference = false;
    EACH_BUFFER (i, p) {
        const expected_output *s = &e->outputs[i];
        if (!is_written(&p->buffers[i]))
            continue;
        TRY(choose_allowance(e, i));
        if (p->of->oracle && isfinite(p->oracle_cost))
            TRY(ask_oracle(e, i));
        needs_reference = needs_reference || !s->truth.data || s->sampled.data || s->measured;
    }
    if (needs_reference) {
        feclearexcept(FE_ALL_EXCEPT);
        TRY(buffers_compute(reference, &e->inputs, &e->computed));
        e->exceptions = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
    }
    EACH_BUFFER (i, p)
        if (is_written(&p->buffers[i]))
            settle_allowance(e, i);
    e->complete = true;
    return success();
}

void expectation_free(expectation *e)
{
    array_set_free(&e->inputs);
    array_set_free(&e->computed);
    for (expected_output *s = e->outputs; s < e->outputs + MAX_BUFFERS; s++) {
        array_free(&s->bound);
        array_free(&s->truth);
        array_free(&s->sampled);
        EACH (stage, s->stages)
            array_free(stage);
        free(s->stages.at);
    }
    free(e->tolerance);
    free(e);
}

size_t expectation_bytes(const expectation *e)
{
    size_t bytes = sizeof *e + array_set_bytes(&e->inputs) + array_set_bytes(&e->computed);
    for (const expected_output *s = e->outputs; s < e->outputs + MAX_BUFFERS; s++) {
        bytes += array_set_bytes(&(array_set){{s->bound, s->truth, s->sampled}});
        EACH (stage, s->stages)
            bytes += array_bytes(stage);
    }
    return bytes;
}

bool expectation_overflowed(const expectation *e)
{
    bool overflowed = e->exceptions & FE_OVERFLOW;
    EACH_BUFFER (i, &e->problem) {
        const lks_buffer *b = &e->problem.buffers[i];
        const array *expected = expected_array(e, i);
        double highest = dtype_of(stored_type(e->problem.variant, b))->highest;
        for (int64_t at = 0, scalars = is_written(b) ? array_scalars(expected) : 0;
             at < scalars && !overflowed; at++)
            overflowed = !(fabsl(array_at(expected, at)) <= highest);
    }
    return overflowed;
}

static bool is_real_output(const expectation *e, int buffer)
{
    return dtype_of(e->problem.buffers[buffer].type)->real;
}

int stages_possible(const expectation *e, int buffer)
{
    return !e->outputs[buffer].measured   ? 0
           : is_real_output(e, buffer)    ? NOISE_STAGES
           : has_real_inputs(&e->problem) ? FLIP_STAGES
                                          : 0;
}

static lks_status add_stage(expected_output *s, int64_t scalars, double **each)
{
    array stage;
    if (s->stages.count) {
        TRY(array_convert(&s->stages.at[s->stages.count - 1], LKS_F64, &stage));
    } else {
        TRY(array_create(&stage, LKS_F64, LKS_SHAPE(scalars)));
        memset(stage.data, 0, array_bytes(&stage));
    }
    LIST_ADD(s->stages, stage);
    *each = stage.data;
    return success();
}

lks_status expectation_measure(expectation *e, variant_buffers *reference, int buffer)
{
    int stage = e->outputs[buffer].stages.count;
    bool real = is_real_output(e, buffer);
    assert(e->complete && stage < stages_possible(e, buffer));
    noise_probe probe = probe_for(&e->problem);
    probe.reference = reference;
    probe.inputs = &e->inputs;
    probe.expected = &e->computed;
    probe.seed = e->seed;
    e->complete = false; /* a stage that fails half-way must serve nobody */
    EACH_BUFFER (i, &e->problem)
        if (e->outputs[i].measured && is_real_output(e, i) == real)
            TRY(add_stage(&e->outputs[i], array_scalars(&e->computed.at[i]), &probe.each[i]));
    /* An element that hangs on one rounding finds it exact at all the points of a line once in 256 times, so
     * there are more lines before anything is failed. */
    if (real)
        TRY(stage == 1 ? measure_accumulation(&probe) : measure_noise(&probe, stage));
    for (int i = 0; !real && i < FLIPS_A_STAGE; i++)
        TRY(measure_flips(&probe, stage * FLIPS_A_STAGE + i));
    e->complete = true;
    return success();
}
