/* A finding says why a problem failed. */
#ifndef COMPARE_RECORDS_FINDING_H
#define COMPARE_RECORDS_FINDING_H

#include "compare/records/schema.h"

typedef enum {
    CAUSE_UNKNOWN,
    /* Seen in the calls */
    CAUSE_ERROR,
    CAUSE_CRASH,
    CAUSE_EXIT,
    CAUSE_HANG,
    CAUSE_OVERRUN,
    CAUSE_UNDERRUN,
    CAUSE_OUT_OF_BOUNDS,
    CAUSE_PITCH,
    CAUSE_ALIGNMENT,
    CAUSE_ALIASING,
    CAUSE_INPUT_OVERWRITTEN,
    CAUSE_OVERWRITTEN,
    CAUSE_UNWRITTEN,
    CAUSE_UNCLEARED,
    CAUSE_UNREAD,
    CAUSE_STALE,
    CAUSE_FIRST_CALL_ONLY,
    CAUSE_RACE,
    CAUSE_UNJOINED,
    CAUSE_MISSING_WAIT,
    CAUSE_DRIFT,
    CAUSE_WHILE_TIMED,
    CAUSE_LEAK,
    CAUSE_SANITIZER,
    /* Seen in which data or sizes fail */
    CAUSE_SIGN,
    CAUSE_OVERFLOW,
    CAUSE_UNDERFLOW,
    CAUSE_SPECIAL,
    CAUSE_DATA,
    CAUSE_INDEX_OVERFLOW,
    CAUSE_GRID_LIMIT,
    /* Seen in the values */
    CAUSE_SHIFTED,
    CAUSE_FLIPPED,
    CAUSE_TRANSPOSED,
    CAUSE_SCALED,
    CAUSE_CONJUGATED,
    CAUSE_NEGATED,
    CAUSE_OFFSET,
    CAUSE_BORDER,
    CAUSE_EDGE,
    CAUSE_TRUNCATED,
    CAUSE_NON_FINITE,
    CAUSE_ZERO,
    CAUSE_OFF_BY_ONE,
    CAUSE_PRECISION,
    CAUSE_CANCELLATION,
    CAUSE_RESAMPLED,
    CAUSE_NOT_ACCUMULATED,
    CAUSE_REJECTED,
    CAUSE_DISTRIBUTION,
    CAUSE_WRONG,
    CAUSE_KINDS
} cause_kind;

/* What it takes to see a cause again. */
typedef struct {
    const char *word;  /* permanent */
    bool by_chance;    /* it comes and goes, so a smaller problem that passes shows nothing */
    bool needs_soak;   /* it shows only after many calls */
    bool needs_timing; /* only timed calls show it */
    bool needs_flush;  /* it may show only with the buffers flush against an unmapped page */
    bool by_tool;      /* only the sanitizer sees it */
} cause_traits;

const cause_traits *traits_of(cause_kind kind);

typedef enum {
    EVIDENCE_SIZE = 1, /* only the size of the errors fits the cause */
    EVIDENCE_PATTERN,  /* the errors fit it */
    EVIDENCE_OBSERVED  /* the cause itself was seen */
} evidence;

/* The worst element of an output, and how many are wrong. */
typedef struct {
    char *buffer;
    integer_list index;
    double expected, actual, allowed;
    int64_t wrong, elements;
    char *where;
} wrong_values;

typedef struct {
    char *what; /* went wrong */
    wrong_values *values;
    bool on_hard_data;
    bool in_launch; /* the device refused to launch a kernel */
    cause_kind kind;
    char *cause;
    evidence evidence;
    char *context; /* under which conditions, when those were special */
    char *sizes;   /* the rule that the failing sizes follow */
    char *advice;  /* the line to add to the plug-in, if the port is right as it stands */
    text_list sanitizer;
} finding;
DECLARE_RECORD(finding);

PRINTF_LIKE(1) finding *finding_new(const char *what, ...) __attribute__((returns_nonnull));
PRINTF_LIKE(4) void finding_set_cause(finding *f, evidence how, cause_kind kind, const char *format, ...);

/* All of it in one line; a new string. */
char *finding_reason(const finding *f);
/* One indented line, unless the text is empty or NULL. */
void print_finding_field(FILE *out, const char *label, const char *text);
void finding_print(FILE *out, const finding *f);

#endif
