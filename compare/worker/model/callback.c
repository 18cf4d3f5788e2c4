/* What a callback can ask of its problem, and how its answer comes back. */
#include "compare/worker/model/model.h"

#include "common/text.h"
#include "compare/worker/model/offload.h"

#include <fenv.h>

void (*on_note)(const char *text);
void (*on_stage)(const char *name);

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

int lks_given(const lks_problem *p, const char *input)
{
    const array *file = given_array(p->given, input);
    return file ? file->shape.rank : 0;
}

static void note_personal(const lks_problem *p)
{
    if (p->personal)
        *p->personal = true;
}

double lks_real(const lks_problem *p, const char *name)
{
    int index = find_parameter(p->of, name),
        tuning = index < 0 && p->variant ? find_tuning(p->variant, name) : -1;
    if (index < 0 && tuning < 0)
        misuse("%s has no parameter '%s' here; tuning parameters belong to their variant's calls",
               p->of->name, name ? name : "");
    if (index < 0)
        note_personal(p);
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
    if (p->asked_data)
        *p->asked_data = true;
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
    note_personal(p);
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

/* A call that leaves the rounding mode changed would change Lockstep's own arithmetic, and its next call's.
 */
static int call_in_usual_mode(lks_problem *p)
{
    femode_t mode;
    fegetmode(&mode);
    if (p->raised)
        feclearexcept(FE_ALL_EXCEPT);
    int rounding = fegetround(), returned = p->variant->run(p);
    if (p->raised)
        *p->raised = fetestexcept(FE_ALL_EXCEPT);
    bool changed = fegetround() != rounding;
    fesetmode(&mode);
    if (changed)
        lks_note(p, "%s/%s leaves the rounding mode changed", p->of->name, p->variant->name);
    return returned;
}

lks_status call_variant(lks_problem *p, lks_run_fn *callback)
{
    const lks_variant *v = p->variant;
    int returned = callback == v->run ? call_in_usual_mode(p) : callback(p);
    report_host_fallback(p);
    const char *launch_error = v->backend->fault_named && v->launch_error ? v->launch_error() : NULL;
    device_fault fault = launch_error ? v->backend->fault_named(launch_error) : FAULT_NONE;
    p->launch_refused = fault && fault != FAULT_OF_MACHINE && returned != LKS_UNSUPPORTED;
    if (fault == FAULT_OF_MACHINE)
        return failure(LKS_ERROR_UNAVAILABLE, "this GPU or its driver can't run it: %s", launch_error);
    if (p->launch_refused)
        return failure(fault == FAULT_NO_MEMORY ? LKS_ERROR_MEMORY : LKS_ERROR_FAILED,
                       "a launch or CUDA call failed: %s", launch_error);
    return callback_status(p, returned, is_reference(v) ? "the reference" : "the variant");
}

lks_status check_device_code(const lks_variant *v)
{
    const char *error = v->backend->fault_named && v->load_error ? v->load_error() : NULL;
    return error && v->backend->fault_named(error) == FAULT_OF_MACHINE
               ? failure(LKS_ERROR_UNAVAILABLE, "this GPU or its driver can't load the plug-in's code: %s",
                         error)
               : success();
}
