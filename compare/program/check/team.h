/* The lanes that work on one case. The lane that took the case leads: it hands problems that lie ahead to the
 * others, and takes their results in order. A problem goes to the same lane for every variant, since that
 * lane's judge has its expected answers. */
#ifndef COMPARE_PROGRAM_CHECK_TEAM_H
#define COMPARE_PROGRAM_CHECK_TEAM_H

#include "compare/program/check/ask_check.h"

/* Each has a CUDA context to start for every variant, and they take turns on the GPU. */
enum { MOST_ASSISTANTS = 3 };

typedef struct {
    lks_status status;
    check_reply reply;
    double seconds; /* less the time spent compiling */
} checked_problem;

typedef struct team team;

team *team_new(void);
void team_free(team *t);

/* For a lane that has no case of its own. It returns when the leader dismisses it. */
void team_assist(team *t, workers *w);

/* For the leader. */
void team_dismiss(team *t);
/* How many problems are worth offering ahead of the one that is next. */
int team_reach(team *t);
/* Hands the problem to an assistant, unless it falls to the leader. It must not have been offered for this
 * job. */
void team_offer(team *t, const job *j, check_question q);
/* Waits for the assistant that was offered those very parameters, or else checks them in the job's own lane.
 */
checked_problem team_check(team *t, const job *j, check_question q);
/* Ends a job: takes back the offers, and waits for those that were begun. */
void team_withdraw(team *t);

#endif
