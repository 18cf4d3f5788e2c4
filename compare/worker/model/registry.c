/* Registering cases and their parameters. */
#include "compare/worker/model/model.h"

#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void (*on_misuse)(const char *message);

void misuse(const char *format, ...)
{
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (on_misuse)
        on_misuse(message);
    abort();
}

void copy_name(char *to, const char *name, const char *what)
{
    if (!name || !*name || strlen(name) >= MAX_NAME)
        misuse("the name of %s must have 1 to %d characters", what, MAX_NAME - 1);
    snprintf(to, MAX_NAME, "%s", name);
    if (strchr(name, '=') || !text_is(text_make_plain(to), name))
        misuse("the name of %s, '%s', may not hold '=', control characters or invalid UTF-8", what, to);
}

/* The newest case of a name shadows the others. */
lks_case *find_case(const lks_registry *registry, const char *name)
{
    lks_case *found = NULL;
    for (lks_case *c = registry->cases; c; c = c->next)
        found = text_is(c->name, name) ? c : found;
    return found;
}

lks_case *lks_find_case(lks_registry *registry, const char *name)
{
    lks_case *c = find_case(registry, name);
    if (!c)
        misuse("lks_find_case: there is no case '%s'", name ? name : "");
    return c;
}

lks_case *lks_add_case(lks_registry *registry, const char *name, lks_describe_fn *describe,
                       lks_run_fn *reference)
{
    const lks_case *earlier = find_case(registry, name);
    if (earlier && earlier->plugin == registry->plugin)
        misuse("lks_add_case: '%s' is added twice", name);
    lks_case *c = zeroed(1, sizeof *c), **end = &registry->cases;
    while (*end)
        end = &(*end)->next;
    *end = c;
    *c = (lks_case){.registry = registry,
                    .plugin = registry->plugin,
                    .describe = describe,
                    .alignment = PROMISED_ALIGNMENT};
    copy_name(c->name, name, "a case");
    if (!describe || !reference || strchr(name, '/'))
        misuse("lks_add_case: '%s' needs a describe function, a reference, and a name without '/'", name);
    lks_add_variant(c, "reference", LKS_HOST, reference);
    return c;
}

int find_parameter(const lks_case *c, const char *name)
{
    EACH_PARAMETER (i, c)
        if (text_is(c->parameters[i].name, name))
            return i;
    return -1;
}

void check_new_parameter(const lks_case *c, const lks_variant *v, const char *name)
{
    if (find_parameter(c, name) >= 0 || (v && find_tuning(v, name) >= 0))
        misuse("%s: the parameter '%s' is added twice", c->name, name);
    if (v ? v->tuning_count == MAX_TUNINGS : c->parameter_count == MAX_PARAMETERS)
        misuse("%s: a case has at most %d parameters, and a variant %d", c->name, MAX_PARAMETERS,
               MAX_TUNINGS);
}

static parameter *add_parameter(lks_case *c, const char *name, parameter_kind kind, int64_t lo, int64_t hi)
{
    check_new_parameter(c, NULL, name);
    parameter *added = &c->parameters[c->parameter_count++];
    *added = (parameter){
        .kind = kind, .lo = lo, .hi = hi, .has_default = kind != PARAMETER_SIZE, .default_value = (double)lo};
    copy_name(added->name, name, "a parameter");
    if (lo > hi || (kind == PARAMETER_SIZE && (lo < 0 || hi < 1)) || (double)lo <= -0x1p53 ||
        (double)hi >= 0x1p53)
        misuse("%s: the range of '%s' is empty or too wide; a size is never negative", c->name, name);
    return added;
}

void lks_add_size(lks_case *c, const char *name, int64_t lo, int64_t hi)
{
    add_parameter(c, name, PARAMETER_SIZE, lo, hi);
}

void lks_add_int(lks_case *c, const char *name, int64_t lo, int64_t hi)
{
    add_parameter(c, name, PARAMETER_INT, lo, hi);
}

void lks_add_real(lks_case *c, const char *name, const char *values)
{
    parameter *added = add_parameter(c, name, PARAMETER_REAL, 0, 0);
    lks_status status = parse_values(added, values ? values : "", &added->tried);
    if (status.code)
        misuse("lks_add_real: %.300s", status.message);
    added->default_value = added->tried.at[0];
}

void lks_add_choice(lks_case *c, const char *name, const char *values)
{
    parameter *added = add_parameter(c, name, PARAMETER_CHOICE, 0, 0);
    added->choices = split_text(values ? values : "", ",");
    added->hi = added->choices.count - 1;
    char checked[MAX_NAME];
    for (int i = 0; i < added->choices.count; i++)
        copy_name(checked, added->choices.at[i], "a choice");
}

void lks_set_default(lks_case *c, const char *name, int64_t value)
{
    int index = find_parameter(c, name);
    parameter *p = &c->parameters[GREATER(index, 0)];
    bool fits =
        p->kind == PARAMETER_SIZE ? value >= 1 : p->kind == PARAMETER_INT && value >= p->lo && value <= p->hi;
    if (index < 0 || !fits)
        misuse("lks_set_default: %s has no size or integer '%s' that takes that value", c->name,
               name ? name : "");
    p->has_default = true;
    p->default_value = (double)value;
}

void lks_follow(lks_case *c, const char *name, const char *size, double scale, double offset)
{
    int index = find_parameter(c, name), leader = find_parameter(c, size);
    parameter *p = &c->parameters[GREATER(index, 0)];
    if (index < 0 || leader < 0 || index == leader || c->parameters[leader].kind != PARAMETER_SIZE ||
        (p->kind != PARAMETER_SIZE && p->kind != PARAMETER_REAL) || !isfinite(scale + offset))
        misuse("lks_follow: it takes a size or a real of %s, another of its sizes, and finite numbers",
               c->name);
    p->follows = true;
    p->leader = leader;
    p->scale = scale;
    p->offset = offset;
}

/* A lone size defaults to the top of its range. Several share a problem of about 2^22 elements. */
double parameter_default(const lks_case *c, int index)
{
    const parameter *p = &c->parameters[index];
    if (follows_always(p))
        return p->scale * parameter_default(c, p->leader) + p->offset;
    if (p->has_default)
        return p->default_value;
    int sizes = 0;
    EACH_PARAMETER (i, c)
        sizes += c->parameters[i].kind == PARAMETER_SIZE;
    int64_t share = sizes > 1 ? (int64_t)1 << (22 / sizes) : p->hi,
            multiple = required_multiple(c->variants, index);
    int64_t value = LESSER(GREATER(share, p->lo), p->hi) / multiple * multiple;
    while (requires_power_of_two(c->variants, index) && value & (value - 1))
        value &= value - 1;
    return (double)(value < p->lo ? value + multiple : value);
}

void lks_add_check(lks_case *c, const char *problems)
{
    texts_add(&c->checks, problems ? problems : "");
}

void lks_add_sweep(lks_case *c, const char *problems)
{
    texts_add(&c->sweeps, problems ? problems : "");
}

void lks_promise_alignment(lks_case *c, int bytes)
{
    if (bytes < 1 || bytes > PROMISED_ALIGNMENT || (bytes & (bytes - 1)))
        misuse("lks_promise_alignment: %d is not a power of two from 1 to %d", bytes, PROMISED_ALIGNMENT);
    c->alignment = bytes;
}

void lks_set_oracle(lks_case *c, lks_oracle_fn *oracle)
{
    c->oracle = oracle;
}

void lks_set_error_model(lks_case *c, lks_error_model_fn *model)
{
    c->error_model = model;
}

void lks_set_inspector(lks_case *c, lks_run_fn *inspector)
{
    c->inspector = inspector;
}

static void free_variants(lks_variant *v)
{
    for (lks_variant *next = NULL; v; v = next) {
        next = v->next;
        for (int i = 0; i < MAX_PARAMETERS; i++) {
            free(v->restrictions[i].accepted);
            free(v->restrictions[i].only.at);
        }
        for (int i = 0; i < v->tuning_count; i++)
            free(v->tunings[i].tried.at);
        free(v);
    }
}

void registry_free(lks_registry *registry)
{
    while (registry->cases) {
        lks_case *c = registry->cases;
        registry->cases = c->next;
        EACH_PARAMETER (i, c) {
            free(c->parameters[i].tried.at);
            texts_free(&c->parameters[i].choices);
        }
        texts_free(&c->checks);
        texts_free(&c->sweeps);
        free_variants(c->variants);
        free(c);
    }
}
