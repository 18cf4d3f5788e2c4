/* Reading a results file as it comes: with a BOM, CRLF or blank lines, indented by jq, joined to others by
 * cat, or cut short by a kill. Types and fields are passed on unread; json.h's getters forgive wrong ones. */
#ifndef COMPARE_RECORDS_READER_H
#define COMPARE_RECORDS_READER_H

#include "compare/records/json.h"

typedef struct {
    /* In order. Each has a `type`, and a result has its `case`, `variant`, `verdict` and `params`. */
    json_t *records;
    int cut_line;       /* of the last record that was cut short and so left out; 0 if none was */
    size_t whole_bytes; /* up to the end of the last whole record, and its line end if it has one */
} results_file;

/* Damage anywhere but at a run's end is refused, since it could hide a verdict; so is a newer format. An
 * empty file has no records. On failure too, the caller frees the records. */
lks_status results_read(const char *path, results_file *file);
lks_status results_parse(const char *name, const char *bytes, size_t size, results_file *file);

/* It failed, crashed or hung. */
bool result_is_wrong(const json_t *result);
/* It passed, and has a time. */
bool result_is_timed(const json_t *result);
/* A new list of those of its samples that are times. */
double *result_samples(const json_t *result, int *count);
/* A new string that two results share if their parameters, but for those in `except`, have the same values.
 */
char *problem_key(const json_t *params, const json_t *except);

#endif
