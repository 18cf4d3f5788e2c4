/* Judging one variant on one problem, and timing it if asked. */
#ifndef COMPARE_WORKER_CHECK_CHECK_PROBLEM_H
#define COMPARE_WORKER_CHECK_CHECK_PROBLEM_H

#include "compare/worker/check/options.h"
#include "compare/worker/model/model.h"

/* Each returns the fields of a result record, and these for the caller alone:
 *   finding        for a failure or a crash
 *   code           the lks_code behind a skip
 *   in_reference   the skip is the reference's doing
 *   poisoned       this process must not be used again */
json_t *check_problem(const lks_problem *p, const check_options *options);

/* One call with each buffer flush against an unmapped page, which may break the promise of alignment. Only an
 * access to that page fails. `excused` is set if the call went wrong in any other way. */
json_t *check_flush(const lks_problem *p, const check_options *options);

/* LKS_ERROR_MEMORY unless there is room for this many copies of the inputs and outputs on the host, and for
 * the variant's own on its device. */
lks_status check_room(const lks_problem *p, double input_copies, double output_copies);

#endif
