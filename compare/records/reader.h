/* Reading a results file as it comes: with a BOM, CRLF or blank lines, indented by jq, joined to others by
 * cat, or cut short by a kill. */
#ifndef COMPARE_RECORDS_READER_H
#define COMPARE_RECORDS_READER_H

#include "compare/records/json.h"
#include "compare/records/schema.h"

/* Is lent each record in turn. Each has a `type`, and a result has its `case`, `variant`, `verdict` and
 * `params`. Other types and fields are passed on unread. A result's `samples` are lent apart, as `times`. */
typedef void record_taker(void *context, json_t *record, real_list times);

typedef struct {
    int cut_line;       /* of the last record that was cut short and so left out; 0 if none was */
    size_t whole_bytes; /* up to the end of the last whole record, and its line end if it has one */
} results_extent;

/* Damage anywhere but at a run's end is refused, since it could hide a verdict; so is a newer format. An
 * empty file has no records. */
lks_status results_scan(const char *path, record_taker *take, void *context, results_extent *extent);
lks_status results_parse(const char *name, FILE *stream, record_taker *take, void *context,
                         results_extent *extent);

#endif
