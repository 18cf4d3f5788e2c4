/* A second look at a timed result: how near it comes to the machine's ceilings, and why it might mislead. */
#ifndef COMPARE_RECORDS_JSON_REVIEW_H
#define COMPARE_RECORDS_JSON_REVIEW_H

#include "compare/records/json.h"

/* Adds `roofline` and `cautions`, where they apply. `ceilings` is NULL on a machine that has not been probed.
 */
void json_review_result(json_t *result, const json_t *ceilings);

#endif
