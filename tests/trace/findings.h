/* Looking things up in trace records. */
#ifndef TESTS_TRACE_FINDINGS_H
#define TESTS_TRACE_FINDINGS_H

#include "compare/records/json.h"
#include "tests/support/support.h"

/* The first object of the list whose field has that text, or NULL. */
static inline json_t *row_where(const json_t *rows, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (field_is(json_array_get(rows, i), key, text))
            return json_array_get(rows, i);
    return NULL;
}

static inline json_t *finding_of(const json_t *trace, const char *kind)
{
    return row_where(json_object_get(trace, "findings"), "kind", kind);
}

static inline json_t *summary_of(const json_t *trace, const char *key)
{
    return json_object_get(json_object_get(trace, "summary"), key);
}

static inline void assert_between(const json_t *object, const char *key, double lo, double hi)
{
    cr_assert(get_number(object, key) >= lo && get_number(object, key) <= hi, "%s is %g, not from %g to %g",
              key, get_number(object, key), lo, hi);
}

/* Returns the finding. */
static inline const json_t *assert_finds(const json_t *trace, const char *kind, const char *words)
{
    cr_assert(finding_of(trace, kind), "no %s in %s: %s", kind, get_text(trace, "variant"),
              (char *)until_the_end(value_as_text(json_object_get(trace, "findings"))));
    assert_has(get_text(finding_of(trace, kind), "text"), words);
    return finding_of(trace, kind);
}

#endif
