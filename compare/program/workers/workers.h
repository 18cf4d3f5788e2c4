/* A judge and a runner, each started when it is first needed, with the command's plug-ins loaded. */
#ifndef COMPARE_PROGRAM_WORKERS_WORKERS_H
#define COMPARE_PROGRAM_WORKERS_WORKERS_H

#include "compare/program/plugins/compile.h"
#include "compare/program/workers/worker_process.h"
#include "compare/records/requests.h"

/* The seconds that a worker gets to end by itself. */
enum { USUAL_PATIENCE = 5 };

typedef LIST_OF(plugin_file) plugin_files;

typedef struct {
    const plugin_files *plugins;
    const compile_target *here; /* for the jittered build that a judge may ask for */
    double load_timeout;
    bool timed;              /* the runner is to be timed, so its threads wait as they would for the user */
    int threads;             /* for each process, unless the user has said; 0 for all */
    int64_t deadly_patterns; /* as in a check_request, for the case that is being checked */
    const char *const *wrapper; /* for the next runner; see worker_start */
    worker_process judge, runner;
    int loaded[2]; /* how many of the plug-ins each has, by addressee */
    bool paired;
    double compiling_seconds; /* all that its workers have reported */
} workers;

typedef enum { ANSWERED, REFUSED, DIED, TIMED_OUT, INTERRUPTED } answer_kind;

typedef struct {
    answer_kind kind;
    lks_status status;    /* unless it answered, what happened, in words */
    bool in_reference;    /* it was the judge that died, or that was at work when the time ran out */
    int64_t hard_pattern; /* as last announced */
    int signal;           /* that the process died of, or 0 */
    double heard;         /* when the last event came */
    /* The last of each kind of event, but all the notes: */
    finding hint, *convicted;
    char *stray, *last_words; /* the last line that a process printed before it died */
    text_list notes;
} answer;

/* With `showing`, notes and progress are printed as they come. A worker that neither answered nor refused has
 * been stopped. */
answer workers_ask(workers *w, question q, double timeout, bool showing);
void answer_free(answer *a);
/* The same, where a crash is simply a failure of `what`. */
lks_status workers_query(workers *w, const char *what, question q, double timeout);

/* A question for the runner that brings a descriptor, which the caller still owns. */
lks_status workers_hand_over(workers *w, question q, int descriptor);

/* Starts that worker if there is none, and has it load the plug-ins that it lacks. */
lks_status workers_ready(workers *w, addressee which);
/* The next request gets a new process. The first returns the runner's exit status, or -1. */
int retire_runner(workers *w, double patience);
void retire_judge(workers *w);
void workers_close(workers *w);

#endif
