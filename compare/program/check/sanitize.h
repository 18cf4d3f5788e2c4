/* Running a problem again under the back end's sanitizer. */
#ifndef COMPARE_PROGRAM_CHECK_SANITIZE_H
#define COMPARE_PROGRAM_CHECK_SANITIZE_H

#include "compare/program/check/job.h"

/* *objection becomes a failed result if the tool objects to the variant on this problem. It fails if the tool
 * could not give its verdict. */
lks_status sanitize(const job *j, const named_values *params, result *objection);

#endif
