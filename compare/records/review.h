/* A second look at a timed result: how near it comes to the machine's ceilings, and why it might mislead. */
#ifndef COMPARE_RECORDS_REVIEW_H
#define COMPARE_RECORDS_REVIEW_H

#include "compare/records/machine.h"
#include "compare/records/result.h"

/* Adds its place under the roofline and its cautions, where they apply. `known` is NULL on a machine that has
 * not been probed. */
void review_result(result *r, const ceilings *known);

/* Do its cautions say that `seconds` depends on what else the machine was doing? */
bool was_timed_unfairly(const timing *t);
/* A new string: the caution about inputs that were the same in every timed call. */
char *repeated_input_text(const text_list *names);

PRINTF_LIKE(3) void add_caution(timing *t, caution_kind kind, const char *format, ...);

#endif
