#include "compare/worker/judge/expectation.h"

#include "common/random.h"
#include "common/samples.h"
#include "compare/worker/device/guards.h"
#include "compare/worker/judge/canonical.h"
#include "compare/worker/judge/inputs.h"
#include "compare/worker/judge/moved_inputs.h"
#include "compare/worker/judge/watchdog.h"

#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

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
    if (has_own_test(b)) {
        s->allowed.basis = BASIS_CHECKER;
    } else if (e->tolerance) {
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

double output_roundoff(const lks_problem *p, int buffer)
{
    bool narrow = declared_roundoff(p->variant) > 0, real = dtype_of(p->buffers[buffer].type)->real,
         any_real = false;
    EACH_BUFFER (i, p) {
        const dtype *t = dtype_of(p->buffers[i].type);
        bool counts = t->real && (real ? i == buffer : p->buffers[i].role != ROLE_SCRATCH);
        narrow = narrow || (counts && t->digits <= FLT_MANT_DIG);
        any_real = any_real || counts;
    }
    return narrow || !any_real ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

/* The reference rounded nothing, and a sample of the output is all to be found among the inputs. Round values
 * could be there by chance, and so could a few. What an in-out buffer keeps says nothing of the rest. */
static bool is_copy_of_inputs(const expectation *e, int buffer)
{
    const array *output = &e->computed.at[buffer], *before = &e->inputs.at[buffer];
    enum { SAMPLE = 64, FEWEST = 8 };
    double wanted[SAMPLE], values[ARRAY_CHUNK];
    bool found[SAMPLE] = {0};
    int count = 0, distinct = 0, missing = 0;
    int64_t scalars = array_scalars(output);
    for (int64_t i = 0; i < LESSER(scalars, SAMPLE) && !(e->exceptions & FE_INEXACT); i++) {
        int64_t at = i * scalars / LESSER(scalars, SAMPLE);
        double value = (double)array_at(output, at);
        if (isfinite(value) && !is_round(value) && !(before->data && array_at(before, at) == value))
            wanted[count++] = value;
    }
    sort_values(wanted, count);
    for (int i = 0; i < count; i++)
        if (!distinct || wanted[i] != wanted[distinct - 1])
            wanted[distinct++] = wanted[i];
    missing = distinct;
    for (const array *a = e->inputs.at; distinct >= FEWEST && a < e->inputs.at + MAX_BUFFERS; a++)
        for (int64_t first = 0; a->data && missing && first < array_scalars(a); first += ARRAY_CHUNK) {
            int64_t length = LESSER(ARRAY_CHUNK, array_scalars(a) - first);
            array_read(a, first, length, values);
            for (int64_t i = 0; i < length; i++) {
                const double *match = isnan(values[i])
                                          ? NULL
                                          : bsearch(&values[i], wanted, distinct, sizeof *wanted, ascending);
                if (match && !found[match - wanted])
                    missing -= found[match - wanted] = true;
            }
        }
    return distinct >= FEWEST && !missing;
}

static void settle_allowance(expectation *e, int buffer)
{
    const lks_variant *v = e->problem.variant;
    const lks_buffer *b = &e->problem.buffers[buffer];
    const dtype *stored = dtype_of(stored_type(v, b));
    expected_output *s = &e->outputs[buffer];
    if (s->measured && stored->real && declared_roundoff(v) == 0 && is_copy_of_inputs(e, buffer)) {
        s->measured = false;
        s->allowed.basis = BASIS_EXACT;
    }
    if (s->measured) {
        s->allowed = stored->real
                         ? rounding_allowance(&e->computed.at[buffer], output_roundoff(&e->problem, buffer),
                                              e->pattern == PATTERN_SUBNORMAL)
                         : (allowance){0};
        s->allowed.basis = stored->real ? BASIS_MEASURED : BASIS_EXACT;
    }
    s->allowed.least = s->allowed.basis == BASIS_USER ? 0 : b->least_allowed;
    if (s->allowed.basis == BASIS_OTHER_MODEL)
        s->allowed.absolute = v->model_limit * peak_magnitude(expected_array(e, buffer));
    /* Each side is rounded to the stored type once, which may part them by a step. */
    bool narrow = stored != dtype_of(b->type) || (s->measured && dtype_is_narrow(b->type));
    s->allowed.steps = narrow && s->allowed.basis != BASIS_USER;
}

lks_status expectation_begin(expectation *e, const lks_problem *p, data_choice data, const tolerance *user)
{
    *e = (expectation){.problem = *p,
                       .pattern = data.kind,
                       .seed = random_bits(data.seed, MAX_BUFFERS),
                       .tolerance = user ? BOXED(*user) : NULL};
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

lks_status rerun_reference(const expectation *e, variant_buffers *reference, const array_set *inputs,
                           array_set *outputs)
{
    TRY(buffers_compute(reference, inputs, outputs));
    make_canonical(&e->problem, inputs, outputs == &e->computed ? NULL : &e->computed, outputs);
    return success();
}

static lks_status work_out_answers(expectation *e, variant_buffers *reference)
{
    const lks_problem *p = &e->problem;
    bool needs_reference = is_hard(e->pattern); /* to see whether it breaks */
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        const expected_output *s = &e->outputs[i];
        if (!is_written(b))
            continue;
        TRY(choose_allowance(e, i));
        if (p->of->oracle && isfinite(p->oracle_cost) && !has_own_test(b) && !has_canonical_form(b))
            TRY(ask_oracle(e, i));
        needs_reference = needs_reference || !s->truth.data || s->sampled.data || s->measured;
    }
    if (!needs_reference)
        return success();
    reference->problem.raised = &e->exceptions;
    lks_status status = rerun_reference(e, reference, &e->inputs, &e->computed);
    reference->problem.raised = NULL;
    finding *stray = NULL;
    if (!status.code && is_hard(e->pattern))
        status = find_stray_write(reference, &stray);
    e->outside_domain = stray;
    finding_free(stray);
    return status;
}

/* Is it finite, and within what the variant can store? */
static bool is_in_range(const array *a, lks_type stored)
{
    double values[ARRAY_CHUNK], highest = dtype_of(stored)->highest;
    bool within = true;
    for (int64_t first = 0, scalars = dtype_of(stored)->real ? array_scalars(a) : 0;
         within && first < scalars; first += ARRAY_CHUNK) {
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(a, first, count, values);
        for (int64_t i = 0; i < count; i++)
            within = within && fabs(values[i]) <= highest;
    }
    return within;
}

static bool stays_in_range(const expectation *e)
{
    bool within = true;
    EACH_BUFFER (i, &e->problem) {
        const lks_buffer *b = &e->problem.buffers[i];
        lks_type stored = stored_type(e->problem.variant, b);
        within = within && (!is_data_input(b) || !b->generator || is_in_range(&e->inputs.at[i], stored)) &&
                 (!is_written(b) ||
                  (is_in_range(expected_array(e, i), stored) && is_in_range(&e->computed.at[i], stored)));
    }
    return within;
}

lks_status expectation_complete(expectation *e, variant_buffers *reference)
{
    assert(!e->complete);
    double start = cpu_seconds();
    lks_status status = work_out_answers(e, reference);
    if (status.code && (!is_hard(e->pattern) || status.code == LKS_ERROR_MEMORY))
        return status;
    e->outside_domain = e->outside_domain || status.code ||
                        (is_hard(e->pattern) && !hard_traits_of(e->pattern)->special && !stays_in_range(e));
    EACH_BUFFER (i, &e->problem)
        if (is_written(&e->problem.buffers[i]) && !e->outside_domain)
            settle_allowance(e, i);
    e->cpu_seconds = cpu_seconds() - start;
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
