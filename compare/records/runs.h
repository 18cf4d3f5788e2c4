/* The runs in some results files. The shards of a group make one run. */
#ifndef COMPARE_RECORDS_RUNS_H
#define COMPARE_RECORDS_RUNS_H

#include "compare/records/machine.h"
#include "compare/records/result.h"

/* A trace's events are open-ended, so it stays JSON. */
typedef struct {
    char *case_name;
    json_t *fields;
} recorded_trace;

/* A record that was given twice is kept once. */
typedef struct {
    run_start start;    /* a group's first; empty if it is lost */
    char *file;         /* where it was first met */
    char *machine_name; /* its CPU and GPU */
    LIST_OF(result) results;
    LIST_OF(diagnosis) diagnoses;
    LIST_OF(stream_result) streams;
    LIST_OF(picture) pictures;
    LIST_OF(recorded_trace) traces;
    LIST_OF(run_end) ends;
    ceilings *probed;
    text_set shards, finished_shards; /* the indices that were met, and those that came to their end */
    char *stranger;                   /* says which shard of its group could not join it, and why; or NULL */
    text_list notes;                  /* what a reader should know about its files */
} recorded_run;

/* Whose the records with one run_id are. */
typedef struct {
    int run;
    int64_t shard; /* its index, or -1 */
} run_member;

/* Empty when zeroed. */
typedef struct {
    int count;
    recorded_run *at;
    text_set ids, seen;          /* each run_id, and a digest of each record */
    LIST_OF(run_member) members; /* as `ids` numbers them */
} run_list;

/* A file with no record is refused. */
lks_status runs_add_file(run_list *runs, const char *path);
void runs_free(run_list *runs);

/* Fails, naming them, if a group's shards are missing or did not finish. */
lks_status run_check_shards(const recorded_run *run);
/* Only a check or a sweep marks its end, so any other run counts as finished. */
bool run_finished(const recorded_run *run);
/* Those that it measured, or was given by an earlier probe; or NULL. */
const ceilings *run_ceilings(const recorded_run *run);
/* On stderr. */
void run_print_notes(const recorded_run *run);

/* The quantiles at `tail` and 1 - `tail` of those of its samples that are times, or NaN. Returns their count.
 */
int sample_spread(const timing *t, double tail, double *fast, double *slow);

#endif
