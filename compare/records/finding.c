#include "compare/records/finding.h"

#include <assert.h>
#include <inttypes.h>

static const cause_traits causes[CAUSE_KINDS] = {
    [CAUSE_UNKNOWN] = {.word = ""},
    [CAUSE_ERROR] = {.word = "error"},
    [CAUSE_CRASH] = {.word = "crash"},
    [CAUSE_EXIT] = {.word = "exit"},
    [CAUSE_HANG] = {.word = "hang"},
    [CAUSE_OVERRUN] = {.word = "overrun"},
    [CAUSE_UNDERRUN] = {.word = "underrun"},
    [CAUSE_OUT_OF_BOUNDS] = {.word = "out-of-bounds", .needs_flush = true},
    [CAUSE_PITCH] = {.word = "pitch"},
    [CAUSE_ALIGNMENT] = {.word = "alignment"},
    [CAUSE_INPUT_OVERWRITTEN] = {.word = "input-overwritten"},
    [CAUSE_OVERWRITTEN] = {.word = "overwritten"},
    [CAUSE_UNWRITTEN] = {.word = "unwritten"},
    [CAUSE_UNCLEARED] = {.word = "uncleared"},
    [CAUSE_UNREAD] = {.word = "unread"},
    [CAUSE_STALE] = {.word = "stale"},
    [CAUSE_FIRST_CALL_ONLY] = {.word = "first-call-only"},
    [CAUSE_RACE] = {.word = "race", .by_chance = true},
    [CAUSE_UNJOINED] = {.word = "unjoined", .by_chance = true},
    [CAUSE_MISSING_WAIT] = {.word = "missing-wait"},
    [CAUSE_DRIFT] = {.word = "drift", .needs_soak = true},
    [CAUSE_WHILE_TIMED] = {.word = "while-timed", .by_chance = true, .needs_timing = true},
    [CAUSE_LEAK] = {.word = "leak", .needs_soak = true},
    [CAUSE_SANITIZER] = {.word = "sanitizer", .by_tool = true},
    [CAUSE_SIGN] = {.word = "sign"},
    [CAUSE_OVERFLOW] = {.word = "overflow"},
    [CAUSE_UNDERFLOW] = {.word = "underflow"},
    [CAUSE_SPECIAL] = {.word = "special"},
    [CAUSE_INDEX_OVERFLOW] = {.word = "index-overflow"},
    [CAUSE_GRID_LIMIT] = {.word = "grid-limit"},
    [CAUSE_SHIFTED] = {.word = "shifted"},
    [CAUSE_FLIPPED] = {.word = "flipped"},
    [CAUSE_TRANSPOSED] = {.word = "transposed"},
    [CAUSE_SCALED] = {.word = "scaled"},
    [CAUSE_CONJUGATED] = {.word = "conjugated"},
    [CAUSE_NEGATED] = {.word = "negated"},
    [CAUSE_OFFSET] = {.word = "offset"},
    [CAUSE_BORDER] = {.word = "border"},
    [CAUSE_EDGE] = {.word = "edge"},
    [CAUSE_TRUNCATED] = {.word = "truncated"},
    [CAUSE_NON_FINITE] = {.word = "non-finite"},
    [CAUSE_ZERO] = {.word = "zero"},
    [CAUSE_OFF_BY_ONE] = {.word = "off-by-one"},
    [CAUSE_PRECISION] = {.word = "precision"},
    [CAUSE_CANCELLATION] = {.word = "cancellation"},
    [CAUSE_DATA] = {.word = "data"},
    [CAUSE_ALIASING] = {.word = "aliasing"},
    [CAUSE_RESAMPLED] = {.word = "resampled"},
    [CAUSE_NOT_ACCUMULATED] = {.word = "not-accumulated"},
    [CAUSE_REJECTED] = {.word = "rejected"},
    [CAUSE_DISTRIBUTION] = {.word = "distribution"},
    [CAUSE_WRONG] = {.word = "wrong"},
};

const cause_traits *traits_of(cause_kind kind)
{
    assert(kind < CAUSE_KINDS && causes[kind].word);
    return &causes[kind];
}

static const char *cause_word(int kind)
{
    return kind < CAUSE_KINDS ? traits_of(kind)->word : NULL;
}

/* clang-format off */
static WORDS(evidence_word, "size", "pattern", "observed")
/* clang-format on */

#define RECORD wrong_values
    SCHEMA(FIELD(buffer, 0), FIELD(index, 0), FIELD(expected, ALWAYS), FIELD(actual, ALWAYS),
           FIELD(allowed, ALWAYS), FIELD(wrong, ALWAYS), FIELD(elements, ALWAYS), FIELD(where, 0));
#undef RECORD

#define RECORD finding
SCHEMA(FIELD(what, 0), PART(values, wrong_values, POINTER | FLAT), FIELD(on_hard_data, 0),
       FIELD(in_launch, 0), WORD(kind, cause_word), FIELD(cause, 0), WORD(evidence, evidence_word),
       FIELD(context, 0), FIELD(sizes, 0), FIELD(advice, 0), FIELD(sanitizer, 0));
#undef RECORD

finding *finding_new(const char *what, ...)
{
    finding *f = zeroed(1, sizeof *f);
    va_list arguments;
    va_start(arguments, what);
    text_vreplace(&f->what, what, arguments);
    va_end(arguments);
    return f;
}

void finding_set_cause(finding *f, evidence how, cause_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vreplace(&f->cause, format, arguments);
    va_end(arguments);
    f->kind = kind;
    f->evidence = how;
}

/* NULL unless some are wrong. */
static char *extent_of_errors(const wrong_values *v)
{
    return v && v->wrong ? text_of("%" PRId64 " of %" PRId64 " elements off: %s", v->wrong, v->elements,
                                   or_empty(v->where))
                         : NULL;
}

char *finding_reason(const finding *f)
{
    char *text = text_copy(or_empty(f->what)), *extent = extent_of_errors(f->values);
    if (extent)
        text_add(&text, " (%s)", extent);
    if (*or_empty(f->context))
        text_add(&text, ", %s", f->context);
    if (*or_empty(f->cause))
        text_add(&text, "; %s", f->cause);
    free(extent);
    return text_make_plain(text);
}

void print_finding_field(FILE *out, const char *label, const char *text)
{
    char *plain = text_make_plain(text_copy(or_empty(text)));
    if (*plain)
        fprintf(out, "    %-9s%s\n", label, plain);
    free(plain);
}

void finding_print(FILE *out, const finding *f)
{
    char *what = text_copy(f->what), *extent = extent_of_errors(f->values);
    if (f->values && f->values->allowed > 0)
        text_add(&what, " +- %.2g", f->values->allowed);
    print_finding_field(out, "found", what);
    print_finding_field(out, "where", extent);
    print_finding_field(out, "when", f->context);
    print_finding_field(out, "cause", f->cause);
    print_finding_field(out, "sizes", f->sizes);
    for (int i = 0; i < f->sanitizer.count; i++)
        print_finding_field(out, i ? "" : "sanitize", f->sanitizer.at[i]);
    print_finding_field(out, "declare", f->advice);
    free(what);
    free(extent);
}
