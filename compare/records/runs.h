/* The runs in some results files. The shards of a group make one run. */
#ifndef COMPARE_RECORDS_RUNS_H
#define COMPARE_RECORDS_RUNS_H

#include "compare/records/reader.h"

/* Adds a file's runs to a list. A run is an object:
 *
 *   about     its `run` record (a group's first), or an empty object if that is lost
 *   file      where it was first met
 *   records   its other records, in a list for each type; one that was given twice is kept once
 *   shards    for a group: true or false at each index that was met, as that shard finished or not
 *   notes     what a reader should know about the file
 *
 * A file with no record is refused. */
lks_status runs_add_file(json_t *runs, const char *path);
/* A list, or NULL. */
json_t *run_records(const json_t *run, const char *type);
/* Fails, naming them, if a group's shards are missing or did not finish. */
lks_status run_check_shards(const json_t *run);
/* Those that it measured, or was given by an earlier probe; or NULL. */
const json_t *run_ceilings(const json_t *run);
/* On stderr. */
void run_print_notes(const json_t *run);
/* The CPU and the GPU, as a new string. */
char *run_machine(const json_t *run);

#endif
