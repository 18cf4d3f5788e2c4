/* Judging one variant on one problem, and having it timed if asked. The runner makes the calls. */
#ifndef COMPARE_WORKER_CHECK_CHECK_PROBLEM_H
#define COMPARE_WORKER_CHECK_CHECK_PROBLEM_H

#include "compare/records/requests.h"
#include "compare/worker/model/model.h"

typedef struct {
    void (*announce)(const announcement *next);
    /* Told of a failure before it is explained or cleared up, since the time may run out in either. */
    void (*convict)(const finding *f);
} check_listener;

/* Leaves the names and parameters of the reply's result to the program. */
void check_problem(const lks_problem *p, const check_request *request, const check_listener *listener,
                   check_reply *reply);

#endif
