/* One problem, one result: also when a worker crashes, exits or hangs. */
#ifndef COMPARE_PROGRAM_CHECK_ASK_CHECK_H
#define COMPARE_PROGRAM_CHECK_ASK_CHECK_H

#include "compare/program/check/job.h"

typedef struct {
    const named_values *params;
    int64_t elements; /* or more, for the memory that it takes; 0 if it is small */
    check_mode mode;
    double timeout;   /* in place of a longer --timeout, or 0 */
    bool may_be_slow; /* running out of time, between calls that each return, is a skip */
} check_question;

/* Overwrites the reply, which the caller clears. It fails only if the whole run must stop. */
lks_status ask_check(const job *j, check_question q, check_reply *reply);

#endif
