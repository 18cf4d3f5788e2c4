/* Registering variants, and what they declare. */
#include "compare/worker/model/model.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    double roundoff;
} precisions[] = {[0] = {NULL, 0},
                  [LKS_PRECISION_F32] = {"f32", 0x1p-24},
                  [LKS_PRECISION_TF32] = {"tf32", 0x1p-11},
                  [LKS_PRECISION_F16] = {"f16", 0x1p-11},
                  [LKS_PRECISION_BF16] = {"bf16", 0x1p-8}};

lks_variant *find_variant(const lks_case *c, const char *name)
{
    lks_variant *found = NULL;
    for (lks_variant *v = c->variants; v; v = v->next)
        found = text_is(v->name, name) ? v : found;
    return found;
}

lks_variant *lks_add_variant(lks_case *c, const char *name, lks_backend where, lks_run_fn *run)
{
    const lks_variant *earlier = find_variant(c, name);
    if (earlier && (earlier->plugin == c->registry->plugin || is_reference(earlier)))
        misuse("lks_add_variant: %s already has a variant '%s'", c->name, name);
    lks_variant *v = zeroed(1, sizeof *v), **end = &c->variants;
    while (*end)
        end = &(*end)->next;
    *end = v;
    *v = (lks_variant){.of = c,
                       .plugin = c->registry->plugin,
                       .backend = backend_find(where),
                       .run = run,
                       .launch_error = c->registry->launch_error,
                       .load_error = c->registry->load_error};
    copy_name(v->name, name, "a variant");
    if (!run || !v->backend)
        misuse("lks_add_variant: '%s' needs a function, and LKS_HOST or LKS_CUDA", name);
    return v;
}

lks_variant *lks_reference(lks_case *c)
{
    return c->variants;
}

bool is_reference(const lks_variant *v)
{
    return v == v->of->variants;
}

bool is_guest(const lks_variant *v)
{
    return v->plugin != v->of->plugin;
}

void lks_add_flags(lks_variant *v, unsigned flags)
{
    v->flags |= flags;
}

static int named_parameter(const lks_variant *v, const char *name, const char *call)
{
    int index = find_parameter(v->of, name);
    if (index < 0)
        misuse("%s: %s has no parameter '%s'", call, v->of->name, name ? name : "");
    return index;
}

void lks_accept(lks_variant *v, const char *name, const char *values)
{
    int index = named_parameter(v, name, "lks_accept");
    restriction *r = &v->restrictions[index];
    values = values ? values : "";
    if (r->accepted)
        misuse("lks_accept: '%s' is named twice", name);
    r->accepted = text_of("%s", values);
    r->lo = -INFINITY;
    r->hi = INFINITY;
    if (text_is(values, "*"))
        return;
    /* Here lo..hi is every value between, so it is read as the list of its ends. */
    const char *dots = strpbrk(values, ",:") ? NULL : strstr(values, "..");
    char *list = dots ? text_of("%.*s,%s", (int)(dots - values), values, dots + 2) : text_of("%s", values);
    lks_status status = parse_values(&v->of->parameters[index], list, &r->only);
    free(list);
    if (status.code)
        misuse("lks_accept: %.300s", status.message);
    if (dots) {
        r->lo = r->only.at[0];
        r->hi = r->only.at[1];
        r->only.count = 0;
    }
}

void lks_require_multiple(lks_variant *v, const char *size, int64_t multiple)
{
    int index = named_parameter(v, size, "lks_require_multiple");
    if (multiple < 1 || multiple > 1 << 24 || v->of->parameters[index].kind != PARAMETER_SIZE)
        misuse("lks_require_multiple: '%s' must be a size, and the multiple from 1 to 2^24", size);
    v->restrictions[index].multiple = multiple;
}

void lks_require_power_of_two(lks_variant *v, const char *size)
{
    int index = named_parameter(v, size, "lks_require_power_of_two");
    if (v->of->parameters[index].kind != PARAMETER_SIZE)
        misuse("lks_require_power_of_two: '%s' must be a size", size);
    v->restrictions[index].power_of_two = true;
}

bool requires_power_of_two(const lks_variant *v, int index)
{
    return v->restrictions[index].power_of_two || v->of->variants->restrictions[index].power_of_two;
}

void lks_set_condition(lks_variant *v, lks_run_fn *condition)
{
    v->condition = condition;
}

static lks_status meet_condition(const lks_variant *v, const lks_problem *p)
{
    if (!v->condition)
        return success();
    lks_problem view = *p;
    view.variant = v;
    for (int i = 0; p->variant != v && i < v->tuning_count; i++)
        view.tuning[i] = v->tunings[i].tried.at[0];
    lks_status status = callback_status(&view, v->condition(&view), "its condition");
    return status.code ? with_code(LKS_ERROR_UNAVAILABLE, status) : status;
}

int64_t required_multiple(const lks_variant *v, int index)
{
    int64_t own = GREATER(v->restrictions[index].multiple, 1), common = own;
    while (common % GREATER(v->of->variants->restrictions[index].multiple, 1))
        common += own;
    return common;
}

static bool within(const restriction *r, double value)
{
    return !r->accepted || (r->only.count ? values_have(&r->only, value) : value >= r->lo && value <= r->hi);
}

bool takes_default_only(const lks_variant *v, int index)
{
    return is_guest(v) && !v->restrictions[index].accepted;
}

bool variant_takes(const lks_variant *v, int index, double value)
{
    const restriction *r = &v->restrictions[index];
    if (!within(r, value) || !within(&v->of->variants->restrictions[index], value))
        return false;
    if (v->of->parameters[index].kind == PARAMETER_SIZE)
        return (int64_t)value % required_multiple(v, index) == 0 &&
               !(requires_power_of_two(v, index) && (int64_t)value & ((int64_t)value - 1));
    return !takes_default_only(v, index) || follows_always(&v->of->parameters[index]) ||
           value == parameter_default(v->of, index);
}

lks_status variant_check_problem(const lks_variant *v, const lks_problem *p)
{
    EACH_PARAMETER (i, v->of) {
        const parameter *of = &v->of->parameters[i];
        bool strays = follows_always(of) && takes_default_only(v, i) && p->values[i] != followed_value(p, i);
        if (variant_takes(v, i, p->values[i]) && !strays)
            continue;
        if (of->kind == PARAMETER_SIZE && (int64_t)p->values[i] % required_multiple(v, i))
            return failure(LKS_ERROR_UNAVAILABLE, "it needs %s to be a multiple of %" PRId64, of->name,
                           required_multiple(v, i));
        if (requires_power_of_two(v, i) && (int64_t)p->values[i] & ((int64_t)p->values[i] - 1))
            return failure(LKS_ERROR_UNAVAILABLE, "it needs %s to be a power of two", of->name);
        char *value = parameter_value_text(of, p->values[i]);
        lks_status status = failure(LKS_ERROR_UNAVAILABLE, "it does not take %s=%s", of->name, value);
        free(value);
        return status;
    }
    if (*v->model && p->given && p->given->count)
        return failure(LKS_ERROR_UNAVAILABLE,
                       "it follows another model, which can be judged on generated inputs only");
    TRY(meet_condition(v->of->variants, p));
    return is_reference(v) ? success() : meet_condition(v, p);
}

void lks_require_alignment(lks_variant *v, int bytes)
{
    if (bytes < 1 || bytes > PROMISED_ALIGNMENT || (bytes & (bytes - 1)))
        misuse("lks_require_alignment: %d is not a power of two from 1 to %d", bytes, PROMISED_ALIGNMENT);
    v->alignment = bytes;
}

int find_tuning(const lks_variant *v, const char *name)
{
    for (int i = 0; i < v->tuning_count; i++)
        if (text_is(v->tunings[i].name, name))
            return i;
    return -1;
}

void lks_add_tuning(lks_variant *v, const char *name, const char *values)
{
    check_new_parameter(v->of, v, name);
    if (is_reference(v))
        misuse("lks_add_tuning: the reference is the baseline, and takes no tuning parameters");
    parameter *added = &v->tunings[v->tuning_count++];
    *added = (parameter){.kind = PARAMETER_INT, .lo = INT64_MIN, .hi = INT64_MAX};
    copy_name(added->name, name, "a tuning parameter");
    lks_status status = parse_values(added, values ? values : "", &added->tried);
    if (status.code)
        misuse("lks_add_tuning: %.300s", status.message);
}

void lks_set_setup(lks_variant *v, lks_run_fn *setup, lks_run_fn *teardown)
{
    v->setup = setup;
    v->teardown = teardown;
}

void lks_set_user(lks_variant *v, void *user)
{
    v->user = user;
}

void lks_set_precision(lks_variant *v, lks_precision precision)
{
    if (precision < 1 || (size_t)precision >= COUNT_OF(precisions))
        misuse("lks_set_precision: %d is not an lks_precision", (int)precision);
    v->precision = precision;
}

void lks_store_as(lks_variant *v, const char *buffer, lks_type type)
{
    if ((type != LKS_F16 && type != LKS_BF16 && type != LKS_F32) || is_reference(v) ||
        v->storage_count == MAX_BUFFERS)
        misuse("lks_store_as: a variant other than the reference may store LKS_F16, LKS_BF16 or LKS_F32");
    storage_rule *rule = &v->storage[v->storage_count++];
    rule->type = type;
    if (buffer)
        copy_name(rule->buffer, buffer, "a buffer");
}

lks_type stored_type(const lks_variant *v, const lks_buffer *b)
{
    lks_type type = b->type;
    bool real = dtype_of(type)->real && dtype_of(type)->lanes == 1;
    for (int i = 0; real && i < v->storage_count; i++)
        if (*v->storage[i].buffer ? text_is(v->storage[i].buffer, b->name) : b->role != ROLE_SCRATCH)
            type = v->storage[i].type;
    return type;
}

void lks_set_model(lks_variant *v, const char *name, double limit)
{
    copy_name(v->model, name, "a model");
    if (!(limit > 0 && limit < 1))
        misuse("lks_set_model: the limit must lie between 0 and 1");
    v->model_limit = limit;
}

const char *declared_precision(const lks_variant *v)
{
    if (*v->model)
        return v->model;
    return v->precision || !v->storage_count ? precisions[v->precision].name
                                             : dtype_of(v->storage[0].type)->name;
}

/* A variant that stores doubles as floats computes in float too. Narrower storage is widened for arithmetic.
 */
double declared_roundoff(const lks_variant *v)
{
    return precisions[v->precision || !v->storage_count ? v->precision : LKS_PRECISION_F32].roundoff;
}
