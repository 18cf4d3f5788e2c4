/* Writing a results file, as docs/results.md describes it. */
#ifndef COMPARE_RECORDS_WRITER_H
#define COMPARE_RECORDS_WRITER_H

#include "common/output_file.h"
#include "compare/records/schema.h"

enum { RESULTS_FORMAT = 1 };

/* A zeroed writer takes records and keeps none. */
typedef struct {
    output_file file;
    char run_id[40];
    int64_t written;
} results_writer;

/* An earlier file of that name stays whole until there is a record to follow the run's own. If it holds an
 * unfinished run, it is then kept under another name, which is printed. */
lks_status results_open(results_writer *w, const char *path);
/* Carries on that run in the earlier file. What follows its whole records is cut off. */
lks_status results_continue(results_writer *w, const char *run_id, size_t whole_bytes);
/* Adds `type` and `run_id`, and flushes. */
lks_status results_write(results_writer *w, const char *type, const schema *s, const void *record);
/* The same, for a trace or a probe. The caller keeps the fields. */
lks_status results_write_open(results_writer *w, const char *type, json_t *fields);
lks_status results_close(results_writer *w);

#endif
