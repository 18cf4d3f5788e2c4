/* A problem as its callbacks see it: describing buffers, and reading parameters and pointers. */
#include "compare/model/model.h"

#include "common/text.h"

#include <math.h>

void (*on_note)(const char *text);
void (*on_stage)(const char *name);

void problem_init(lks_problem *p, const lks_case *c, const given_files *given)
{
    *p = (lks_problem){.of = c, .given = given};
    EACH_PARAMETER (i, c)
        p->values[i] = parameter_default(c, i);
}

double followed_value(const lks_problem *p, int index)
{
    const parameter *of = &p->of->parameters[index];
    double value = of->scale * p->values[of->leader] + of->offset;
    return of->kind == PARAMETER_SIZE ? fmax(ceil(value), 1) : value;
}

lks_status problem_describe(lks_problem *p)
{
    p->buffer_count = 0;
    p->flops = p->bytes = p->oracle_cost = p->rate = 0;
    p->split_step = 0;
    p->reason = success();
    p->of->describe(p);
    if (p->reason.code)
        return bad_input("%s: %.400s", p->of->name, p->reason.message);
    double bytes = 0;
    bool writes = false;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        if (shape_elements(&b->shape) < 0)
            return bad_input("%s: the size of %s, %s, is empty or overflows", p->of->name, b->name,
                             shape_as_text(&b->shape).text);
        writes = writes || is_written(b);
        bytes += (double)shape_elements(&b->shape) * dtype_of(b->type)->size *
                 ((is_read(b) && !b->unread) + is_written(b));
    }
    if (!writes)
        misuse("%s describes no output", p->of->name);
    p->bytes = p->bytes > 0 ? p->bytes : bytes;
    return success();
}

int64_t problem_elements(const lks_problem *p)
{
    int64_t total = 0;
    EACH_BUFFER (i, p)
        total += shape_elements(&p->buffers[i].shape);
    return total;
}

int find_buffer(const lks_problem *p, const char *name)
{
    EACH_BUFFER (i, p)
        if (text_is(p->buffers[i].name, name))
            return i;
    return -1;
}

static lks_buffer *add_buffer(lks_problem *p, const char *name, buffer_role role, lks_type type,
                              lks_shape shape)
{
    if (find_buffer(p, name) >= 0 || find_parameter(p->of, name) >= 0)
        misuse("%s: the name '%s' is used twice", p->of->name, name);
    if (p->buffer_count == MAX_BUFFERS || !dtype_find(type) || shape.rank < 1 || shape.rank > 6)
        misuse("%s: there may be %d buffers, each with an lks_type and an LKS_SHAPE", p->of->name,
               MAX_BUFFERS);
    lks_buffer *b = &p->buffers[p->buffer_count++];
    *b = (lks_buffer){.role = role, .type = type, .shape = shape};
    copy_name(b->name, name, "a buffer");
    return b;
}

lks_buffer *lks_input(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_INPUT, type, shape);
}

lks_buffer *lks_output(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_OUTPUT, type, shape);
}

lks_buffer *lks_inout(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_INOUT, type, shape);
}

lks_buffer *lks_scratch(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_SCRATCH, type, shape);
}

static void require(const lks_buffer *b, bool holds, const char *call, const char *what)
{
    if (!holds)
        misuse("%s on '%s': %s", call, b->name, what);
}

void lks_set_range(lks_buffer *b, double lo, double hi)
{
    const dtype *t = dtype_of(b->type);
    require(b, is_read(b) && lo < hi && isfinite(hi - lo), "lks_set_range",
            "it takes an input, and lo below hi");
    b->range = (value_range){fmax(lo, t->lowest), fmin(hi, t->highest)};
}

void lks_set_generator(lks_buffer *b, lks_generator_fn *generator)
{
    require(b, is_read(b), "lks_set_generator", "it takes an input");
    b->generator = generator;
}

void lks_allow_special(lks_buffer *b)
{
    require(b, is_read(b) && dtype_of(b->type)->real, "lks_allow_special", "it takes a floating-point input");
    b->special = true;
}

void lks_set_optional(lks_buffer *b)
{
    require(b, is_read(b) && b->generator, "lks_set_optional", "it takes an input that has a generator");
    b->optional = true;
}

void lks_set_unread(lks_buffer *b)
{
    require(b, b->role == ROLE_INPUT, "lks_set_unread", "it takes an input");
    b->unread = true;
}

void lks_allow_pitch(lks_buffer *b, int axis)
{
    require(b, axis >= 0 && axis < b->shape.rank, "lks_allow_pitch", "it has no such axis");
    b->pitched = true;
    b->pitch_axis = axis;
}

void lks_allow_unwritten(lks_buffer *b)
{
    require(b, b->role == ROLE_OUTPUT, "lks_allow_unwritten", "it takes an output");
    b->partly_written = true;
}

void lks_set_tolerance(lks_buffer *b, double absolute, double relative)
{
    require(b, is_written(b) && absolute >= 0 && relative >= 0 && isfinite(absolute + relative),
            "lks_set_tolerance", "it takes an output, and finite tolerances of at least 0");
    b->has_tolerance = true;
    b->absolute = absolute;
    b->relative = relative;
}

void lks_set_work(lks_problem *p, double flops, double bytes)
{
    p->flops = flops;
    p->bytes = bytes;
}

void lks_set_oracle_cost(lks_problem *p, double operations)
{
    p->oracle_cost = operations;
}

void lks_set_rate(lks_problem *p, const char *name, double value)
{
    copy_name(p->rate_name, name, "a rate");
    p->rate = value;
}

void lks_allow_split(lks_problem *p, const char *size, int64_t step)
{
    p->split_size = find_parameter(p->of, size);
    p->split_step = step;
    if (p->split_size < 0 || p->of->parameters[p->split_size].kind != PARAMETER_SIZE || step < 1)
        misuse("lks_allow_split: it takes a size of %s, and a step of at least 1", p->of->name);
}

void lks_stage(lks_problem *p, const char *name)
{
    (void)p;
    if (on_stage)
        on_stage(name);
}

void lks_note(lks_problem *p, const char *format, ...)
{
    (void)p;
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (on_note)
        on_note(text);
}

const array *given_array(const given_files *given, const char *name)
{
    for (int i = 0; given && i < given->count; i++)
        if (text_is(given->names[i], name))
            return &given->arrays[i];
    return NULL;
}

int lks_given(const lks_problem *p, const char *input)
{
    const array *file = given_array(p->given, input);
    return file ? file->shape.rank : 0;
}

double lks_real(const lks_problem *p, const char *name)
{
    int index = find_parameter(p->of, name),
        tuning = index < 0 && p->variant ? find_tuning(p->variant, name) : -1;
    if (index < 0 && tuning < 0)
        misuse("%s has no parameter '%s' here; tuning parameters belong to their variant's calls",
               p->of->name, name ? name : "");
    return index >= 0 ? p->values[index] : p->tuning[tuning];
}

int64_t lks_int(const lks_problem *p, const char *name)
{
    return (int64_t)lks_real(p, name);
}

const char *lks_choice(const lks_problem *p, const char *name)
{
    int index = find_parameter(p->of, name);
    if (index < 0 || p->of->parameters[index].kind != PARAMETER_CHOICE)
        misuse("%s has no choice '%s'", p->of->name, name ? name : "");
    return p->of->parameters[index].choices.at[(int)p->values[index]];
}

lks_type lks_type_of(const lks_problem *p, const char *name)
{
    lks_type type = dtype_named(lks_choice(p, name));
    if (!type)
        misuse("lks_type_of: '%s' is not the name of a type", lks_choice(p, name));
    return type;
}

static const lks_buffer *named_buffer(const lks_problem *p, const char *name)
{
    int index = find_buffer(p, name);
    if (index < 0)
        misuse("%s has no buffer '%s'", p->of->name, name ? name : "");
    return &p->buffers[index];
}

void *lks_data(const lks_problem *p, const char *buffer)
{
    return named_buffer(p, buffer)->data;
}

int64_t lks_pitch(const lks_problem *p, const char *buffer)
{
    const lks_buffer *b = named_buffer(p, buffer);
    int64_t dense = 1;
    for (int axis = b->pitch_axis + 1; axis < b->shape.rank; axis++)
        dense *= b->shape.extent[axis];
    return b->pitch ? b->pitch : dense;
}

void *lks_stream(const lks_problem *p)
{
    return p->stream;
}

void *lks_user(const lks_problem *p)
{
    return p->variant ? p->variant->user : NULL;
}

void lks_set_state(lks_problem *p, void *state)
{
    p->state = state;
}

void *lks_state(const lks_problem *p)
{
    return p->state;
}

double lks_declared_roundoff(const lks_problem *p)
{
    return p->variant ? declared_roundoff(p->variant) : 0;
}

int lks_forward(lks_problem *p, lks_status status)
{
    p->reason = status;
    return status.code == LKS_ERROR_UNAVAILABLE ? LKS_UNSUPPORTED : (int)status.code;
}

__attribute__((format(printf, 3, 0))) static int give_reason(lks_problem *p, lks_code code,
                                                             const char *format, va_list arguments)
{
    lks_status status = {code, ""};
    vsnprintf(status.message, sizeof status.message, format, arguments);
    return lks_forward(p, status);
}

int lks_skip(lks_problem *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int code = give_reason(p, LKS_ERROR_UNAVAILABLE, format, arguments);
    va_end(arguments);
    return code;
}

int lks_fail(lks_problem *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int code = give_reason(p, LKS_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return code;
}

lks_status callback_status(lks_problem *p, int returned, const char *who)
{
    lks_status reason = p->reason;
    p->reason.code = LKS_OK;
    if (!returned)
        return success();
    if (returned == LKS_UNSUPPORTED)
        return reason.code ? with_code(LKS_ERROR_UNAVAILABLE, reason)
                           : failure(LKS_ERROR_UNAVAILABLE, "%s does not support this problem", who);
    if (reason.code == LKS_ERROR_MEMORY)
        return reason;
    return reason.code ? failure(LKS_ERROR_FAILED, "%s failed: %.400s", who, reason.message)
                       : failure(LKS_ERROR_FAILED, "%s returned the error code %d", who, returned);
}

lks_status call_variant(lks_problem *p, lks_run_fn *callback)
{
    const lks_variant *v = p->variant;
    int returned = callback(p);
    const char *launch_error = v->backend == LKS_CUDA && v->launch_error ? v->launch_error() : NULL;
    if (launch_error && returned != LKS_UNSUPPORTED)
        return failure(text_is(launch_error, "out of memory") ? LKS_ERROR_MEMORY : LKS_ERROR_FAILED,
                       "a launch or CUDA call failed: %s", launch_error);
    return callback_status(p, returned, is_reference(v) ? "the reference" : "the variant");
}
