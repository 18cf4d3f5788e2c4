/* One command's targets and words, and a worker that has their plug-ins loaded. */
#ifndef COMPARE_PROGRAM_WORKERS_SESSION_H
#define COMPARE_PROGRAM_WORKERS_SESSION_H

#include "compare/program/cli/command.h"
#include "compare/program/workers/worker_process.h"
#include "compare/records/writer.h"

/* Both point into the catalog. */
typedef struct {
    const json_t *of, *variant;
    bool named; /* by its full name, and no glob */
} target;

typedef struct {
    const arguments *arguments;
    json_t *plugins; /* the requests that load them */
    json_t *words;   /* NAME=VALUE, as json_bytes */
    json_t *machine, *catalog;
    target *targets;
    int target_count;
    int64_t seed;
    double timeout;
    worker_process worker;
    const char *const *wrapper; /* for the next worker; see link_start */
    results_writer results;
} session;

/* --seed, --timeout, --require-gpu and -o. */
extern const option session_options[];
/* --rtol and --atol. *tolerance is for a request, and NULL if neither was given. */
extern const option tolerance_options[];
lks_status read_tolerance(const arguments *a, json_t **tolerance);

/* Compiles the plug-ins and chooses the targets. With `baseline`, each case's reference is among them. On
 * failure too, the caller closes it. */
lks_status session_open(session *s, const arguments *a, double default_timeout, bool baseline);
/* Opens the file that -o names, if any, and writes the run's record, with `more` (or NULL) added. */
lks_status session_begin_results(session *s, const char *path, json_t *more);
/* Prints a failure and returns its exit status. After Ctrl-C it does not return. */
int session_close(session *s, lks_status status);

/* A new request, with the words and the seed; and with the case and variant, unless the target is NULL. */
json_t *session_request(const session *s, const char *name, const target *t);
/* Starts a worker if there is none. Takes the request's reference. */
answer session_ask(session *s, json_t *request, double timeout, event_fn *listen);
/* The same, where a crash is simply a failure. Notes are printed. `reply` may be NULL. */
lks_status session_query(session *s, json_t *request, double timeout, json_t **reply);
/* The next request gets a new process. */
void session_retire_worker(session *s);

/* Why this machine can't run the variant, or NULL. */
const char *target_obstacle(const session *s, const target *t);
/* "case/variant", as a new string. */
char *target_name(const target *t);
bool target_is_reference(const target *t);
/* Each distinct line is printed once. */
void print_note(const char *text);

/* ---- targets.c ---- */

lks_status choose_targets(session *s, const json_t *patterns, bool baseline);

#endif
