/* A check or a sweep: every target on every problem. */
#ifndef COMPARE_PROGRAM_CHECK_CHECK_RUN_H
#define COMPARE_PROGRAM_CHECK_CHECK_RUN_H

#include "compare/program/workers/session.h"
#include "compare/records/reader.h"

/* One variant, at one set of tuning values. It gets a worker of its own. */
typedef struct {
    const target *target;
    char *name;
    json_t *tuning, *problems; /* as make_plan gives them */
    json_t *results;           /* result records */
    json_t *diagnosis;         /* or NULL */
    double seconds;
} job;

typedef struct {
    int index, count; /* 0 of 0 when the work is not shared */
    char *path;       /* of the results */
    json_t *record;   /* for the run's record */
} shard;

typedef struct {
    session session;
    bool timed;
    json_t *tolerance; /* the user's, or NULL */
    shard shard;
    json_t *earlier; /* results that --resume found, by result_key */
    job *jobs;
    int job_count;
    double work, work_done;
    int64_t problems, problems_done;
    int exit_status;
} check_run;

extern const option campaign_options[];

int run_campaign(const arguments *a, bool timed);

/* ---- attempt.c ---- */

/* One problem's result record, whatever becomes of the worker. `extras` (or NULL) adds to the request, and
 * its reference is taken. It may have `code`, the lks_code behind a skip. NULL, with *status, if the run must
 * stop. */
json_t *attempt(check_run *c, const job *j, const json_t *params, json_t *extras, lks_status *status);
json_t *skipped_result(const job *j, const json_t *params, const char *reason);

bool has_passed(const json_t *result);
/* The same for the same case, variant and parameters; a new string. */
char *result_key(const json_t *result);

/* ---- job.c ---- */

lks_status run_job(check_run *c, job *j);
/* A guess at a problem's share of the time. */
double work_of(const check_run *c, const job *j, const json_t *problem);
int count_verdicts(const job *j, const char *verdict);

/* ---- diagnosis.c, size_rules.c ---- */

lks_status diagnose_job(check_run *c, job *j);
/* Adds `sizes` to the finding, and the line that would declare them, if the failures keep to certain sizes.
 */
void find_size_rule(check_run *c, const job *j, json_t *diagnosis);
/* The names of the case's sizes, as a new list. */
json_t *size_names(const job *j);

/* ---- sanitize.c ---- */

/* *objection is a failed result if compute-sanitizer objects to the variant on this problem, or NULL. It
 * fails if the tool could not give its verdict. */
lks_status sanitize(check_run *c, const job *j, const json_t *params, json_t **objection);

/* ---- picture.c ---- */

/* For the one case whose jobs run from `first` to before `end`. */
lks_status record_picture(check_run *c, const job *first, const job *end);

/* ---- summary.c, table.c, junit.c ---- */

void print_job(const check_run *c, const job *j);
void print_diagnosis(FILE *out, const json_t *diagnosis);
/* The commonest reason for which the job's problems were skipped, or "". */
const char *skip_reason(const job *j);
/* Prints the last lines, and returns the exit status. */
int conclude_campaign(const check_run *c);
/* The timings of the jobs from `first` to before `end`, which are one case's. */
void print_timings(const job *first, const job *end);
lks_status write_junit(const check_run *c, const char *path);

/* ---- shard.c, resume.c ---- */

lks_status read_shard(const arguments *a, shard *s);
/* Gives every rank one seed and a GPU of its own, and names the group. */
void settle_shard(check_run *c);
/* Carries on in the file, if it holds a run of this command. */
lks_status resume_results(check_run *c, bool *resumed);
/* What decides the work, and so must be alike in every shard and on resuming; a new string. */
char *work_signature(const arguments *a);

#endif
