/* A second look at a timed result: how near it comes to the machine's ceilings, and why it might mislead. */
#ifndef COMPARE_RECORDS_REVIEW_H
#define COMPARE_RECORDS_REVIEW_H

#include "compare/records/machine.h"
#include "compare/records/result.h"

/* Adds its place under the roofline and its cautions, where they apply. `known` is NULL on a machine that has
 * not been probed. */
void review_result(result *r, const ceilings *known);

PRINTF_LIKE(3) void add_caution(timing *t, caution_kind kind, const char *format, ...);

#endif
