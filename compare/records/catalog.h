/* What the program knows of the cases, which only a worker has loaded. */
#ifndef COMPARE_RECORDS_CATALOG_H
#define COMPARE_RECORDS_CATALOG_H

#include "compare/records/schema.h"

typedef enum { PARAMETER_SIZE = 1, PARAMETER_INT, PARAMETER_REAL, PARAMETER_CHOICE } parameter_kind;

const char *parameter_word(int value);

typedef struct {
    char *name;
    parameter_kind kind;
    char *usual; /* its default, as it is typed */
    int64_t lo, hi;
    text_list choices;
} parameter_info;

typedef struct {
    char *name;
    integer_list values;
} tuning_info;

typedef struct {
    char *name, *backend;
    char *sanitizer; /* the back end's, if it has one */
    int64_t plugin;  /* 0 for a built-in */
    bool is_reference, on_gpu, peer, preferred, trusted;
    char *precision;
    named_values multiples, accepts;
    LIST_OF(tuning_info) tunings;
} variant_info;

typedef struct {
    char *name;
    bool has_oracle;
    LIST_OF(parameter_info) parameters;
    LIST_OF(variant_info) variants; /* the reference is first */
} case_info;

/* Each parameter's default as it is typed, under the name "case/parameter". */
void add_defaults(const case_info *c, named_values *defaults);

typedef struct {
    LIST_OF(case_info) cases;
} catalog;
DECLARE_RECORD(catalog);

typedef struct {
    char *name, *role, *type, *shape;
} buffer_info;

typedef struct {
    LIST_OF(buffer_info) buffers;
} buffer_list;
DECLARE_RECORD(buffer_list);

typedef struct {
    named_values params;
    int64_t elements;
    double flops;
    bool chosen;    /* Lockstep picked it, not the user */
    bool costly;    /* for a plain reference */
    text_list axis; /* the sizes that vary along a chart */
    /* For one beyond the declared range: the like problem that must pass if its failure is to count. */
    named_values control;
    named_values companion; /* a like problem that is small enough to show one dropped term, or empty */
} planned_problem;
DECLARE_RECORD(planned_problem);

typedef LIST_OF(planned_problem) planned_problems;

typedef struct {
    planned_problems problems;
    values_list tunings; /* each set of tuning values; one that is empty for a variant with none */
} problem_plan;
DECLARE_RECORD(problem_plan);

#endif
