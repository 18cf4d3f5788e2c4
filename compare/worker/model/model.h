/* What lies behind the opaque handles of lockstep.h. */
#ifndef COMPARE_WORKER_MODEL_MODEL_H
#define COMPARE_WORKER_MODEL_MODEL_H

#include "common/backend.h"
#include "common/lists.h"
#include "compare/records/catalog.h"
#include "fixtures/patterns.h"

#include <lockstep/embedding.h>

enum { MAX_PARAMETERS = 24, MAX_TUNINGS = 4, MAX_BUFFERS = 24, MAX_NAME = 96, PROMISED_ALIGNMENT = 256 };

/* Every parameter's value is held as a double: integers stay below 2^53, and a choice is its place. */
typedef struct {
    int count;
    double *at;
} value_list;

typedef struct {
    char name[MAX_NAME];
    parameter_kind kind;
    int64_t lo, hi;
    value_list tried; /* of a real or a tuning parameter */
    text_list choices;
    bool has_default;
    double default_value;
    bool follows; /* lks_follow */
    int leader;
    double scale, offset;
} parameter;

static inline bool follows_always(const parameter *p)
{
    return p->follows && p->kind == PARAMETER_REAL;
}

/* What a variant asks of one parameter. */
typedef struct {
    char *accepted; /* as given to lks_accept, or NULL */
    double lo, hi;
    value_list only; /* when `accepted` is a list */
    int64_t multiple;
    bool power_of_two;
} restriction;

typedef struct {
    char buffer[MAX_NAME]; /* empty for every real buffer */
    lks_type type;
} storage_rule;

struct lks_variant {
    char name[MAX_NAME];
    lks_case *of;
    int plugin; /* 0 for a built-in */
    const backend *backend;
    lks_run_fn *run, *setup, *teardown, *condition;
    lks_run_fn *deliver;
    const char *(*launch_error)(void), *(*load_error)(void);
    void *user;
    unsigned flags;
    int alignment;
    restriction restrictions[MAX_PARAMETERS];
    parameter tunings[MAX_TUNINGS];
    int tuning_count;
    lks_precision precision;
    storage_rule storage[MAX_BUFFERS];
    int storage_count;
    char model[MAX_NAME];
    double model_limit;
    lks_variant *next;
};

struct lks_case {
    char name[MAX_NAME];
    lks_registry *registry;
    int plugin;
    lks_describe_fn *describe;
    lks_oracle_fn *oracle;
    lks_error_model_fn *error_model;
    lks_run_fn *inspector;
    parameter parameters[MAX_PARAMETERS];
    int parameter_count;
    text_list checks, sweeps;
    int alignment;
    lks_variant *variants; /* the reference is first */
    lks_case *next;
};

struct lks_registry {
    lks_case *cases;
    int plugin; /* the one that is registering */
    const char *(*launch_error)(void), *(*load_error)(void);
};

typedef enum { ROLE_INPUT = 1, ROLE_OUTPUT = 2, ROLE_INOUT = 3, ROLE_SCRATCH = 4 } buffer_role;

/* The ways in which an output may differ from the reference's and still be right. Another buffer is named by
 * its distance in the problem's list, which survives copying; 0 names none. */
typedef struct {
    bool any_order, any_sign;
    int order_axis, sign_axis;
    int ordered_with, ties_in, counted_by, seeded_by;
    lks_checker_fn *checker;
    lks_residual_fn *residual;
    double residual_limit;
} freedom;

struct lks_buffer {
    char name[MAX_NAME];
    buffer_role role;
    lks_type type;
    lks_shape shape;
    bool has_range;
    value_range range;
    lks_generator_fn *generator;
    bool constant, optional, special, unread, pitched, partly_written, has_tolerance;
    int pitch_axis;
    double absolute, relative, least_allowed;
    bool zeroed;
    bool empty;   /* it has no elements, and stands as scratch that holds no bytes */
    int field_of; /* the distance to its array of structs, or 0 */
    size_t field_offset;
    uint64_t aliases; /* a bit for each input whose memory it may have, at MAX_BUFFERS plus the distance */
    freedom free;
    /* For the callback that is running: */
    void *data;
    int64_t pitch;
};

/* The input files that the user gave. */
typedef struct {
    int count;
    char names[MAX_BUFFERS][MAX_NAME];
    array arrays[MAX_BUFFERS];
} given_files;

struct lks_problem {
    const lks_case *of;
    const lks_variant *variant; /* the one being judged; NULL while planning */
    const given_files *given;
    double values[MAX_PARAMETERS], tuning[MAX_TUNINGS];
    lks_buffer buffers[MAX_BUFFERS];
    int buffer_count;
    double flops, bytes, oracle_cost;
    char rate_name[MAX_NAME];
    double rate;
    int split_size; /* a parameter, when split_step is not 0 */
    int64_t split_step;
    void *stream, *state;
    lks_call_kind call_kind;
    bool launch_refused; /* by the device, in the last call */
    bool *personal;      /* if not NULL, set when a callback asks for something of its variant's own */
    bool *asked_data;    /* if not NULL, set when a callback calls lks_data */
    int *raised;         /* if not NULL, receives the floating-point flags that a call raises */
    lks_status reason;   /* from lks_skip, lks_fail or lks_forward */
};

typedef void register_fn(lks_registry *registry);

#define EACH_PARAMETER(i, c) for (int i = 0; (i) < (c)->parameter_count; (i)++) /* NOLINT */
#define EACH_BUFFER(i, p) for (int i = 0; (i) < (p)->buffer_count; (i)++)       /* NOLINT */

/* ---- registry.c ---- */

/* Called with a plug-in's mistake in using lockstep.h. It must not return. */
extern void (*on_misuse)(const char *message);
PRINTF_LIKE(1) _Noreturn void misuse(const char *format, ...);
void copy_name(char *to, const char *name, const char *what);

lks_case *find_case(const lks_registry *registry, const char *name);
int find_parameter(const lks_case *c, const char *name);
/* A misuse if the name is taken, in the case or among the variant's tuning parameters. */
void check_new_parameter(const lks_case *c, const lks_variant *v, const char *name);
double parameter_default(const lks_case *c, int index);
void registry_free(lks_registry *registry);

/* ---- variant.c ---- */

lks_variant *find_variant(const lks_case *c, const char *name);
int find_tuning(const lks_variant *v, const char *name);
bool is_reference(const lks_variant *v);
/* Was it added by another plug-in than its case? */
bool is_guest(const lks_variant *v);
int64_t required_multiple(const lks_variant *v, int index);
bool requires_power_of_two(const lks_variant *v, int index);
/* Of an option. */
bool takes_default_only(const lks_variant *v, int index);
bool variant_takes(const lks_variant *v, int index, double value);
/* LKS_ERROR_UNAVAILABLE, with the reason, unless it takes all of the problem's values. */
lks_status variant_check_problem(const lks_variant *v, const lks_problem *p);
lks_type stored_type(const lks_variant *v, const lks_buffer *b);
/* The lower precision or other model that it declares, or NULL. */
const char *declared_precision(const lks_variant *v);
double declared_roundoff(const lks_variant *v);

/* ---- problem.c ---- */

void problem_init(lks_problem *p, const lks_case *c, const given_files *given);
/* The default of a parameter that follows a size, at this problem's value of that size. */
double followed_value(const lks_problem *p, int index);
/* Calls the case's describe. Parameters that make no problem, or overflow, are bad input. */
lks_status problem_describe(lks_problem *p);
int find_buffer(const lks_problem *p, const char *name);
const array *given_array(const given_files *given, const char *name);
int64_t problem_elements(const lks_problem *p);
/* Would a plain reference take seconds? Where no work is declared, that is beyond the range of a size. */
bool is_costly(const lks_problem *p);
bool has_empty_buffer(const lks_problem *p);

/* ---- description.c ---- */

/* A misuse unless it holds. */
void require_of_buffer(const lks_buffer *b, bool holds, const char *call, const char *what);

/* ---- callback.c ---- */

/* Told of each lks_note and lks_stage. Either may be NULL. */
extern void (*on_note)(const char *text);
extern void (*on_stage)(const char *name);

/* A callback's return value as a status, with the reason that it gave. */
lks_status callback_status(lks_problem *p, int returned, const char *who);

/* Calls the set-up, run or tear-down of the problem's variant, and reads its launch errors. */
lks_status call_variant(lks_problem *p, lks_run_fn *callback);
/* LKS_ERROR_UNAVAILABLE if the variant's plug-in has no code that the current device can load. */
lks_status check_device_code(const lks_variant *v);

static inline bool is_read(const lks_buffer *b)
{
    return b->role & ROLE_INPUT;
}

static inline bool is_written(const lks_buffer *b)
{
    return b->role & ROLE_OUTPUT;
}

static inline bool has_constants(const lks_problem *p)
{
    EACH_BUFFER (i, p)
        if (p->buffers[i].constant)
            return true;
    return false;
}

/* Does it hold data when a call starts? */
static inline bool is_loaded(const lks_buffer *b)
{
    return is_read(b) || b->partly_written || b->zeroed;
}

/* Does a call depend on its contents? */
static inline bool is_data_input(const lks_buffer *b)
{
    return is_read(b) && !b->unread;
}

/* Is it judged by something other than a comparison of its elements? */
static inline bool has_own_test(const lks_buffer *b)
{
    return b->free.checker || b->free.residual || b->free.seeded_by;
}

/* Must it be rearranged before its elements can be compared? */
static inline bool has_canonical_form(const lks_buffer *b)
{
    const freedom *f = &b->free;
    return f->any_order || f->any_sign || f->ordered_with || f->ties_in || f->counted_by;
}

/* ---- values.c ---- */

/* "a,b,c", "lo..hi" (doubling, and ending on hi) or "lo..hi:step". Appends to the list. */
lks_status parse_values(const parameter *of, const char *text, value_list *list);
void values_add(value_list *list, double value);
bool values_have(const value_list *list, double value);
char *parameter_value_text(const parameter *of, double value);

#endif
