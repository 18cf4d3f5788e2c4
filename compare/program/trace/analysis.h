/* What a trace record shows. All of it is a pure function of the record, which docs/results.md describes. */
#ifndef COMPARE_PROGRAM_TRACE_ANALYSIS_H
#define COMPARE_PROGRAM_TRACE_ANALYSIS_H

#include "compare/program/trace/timeline.h"

/* Sets the record's `summary` and `findings`. A record with no traced call is bad input. */
lks_status trace_analyse(json_t *trace);
/* These take an analysed record. */
/* All of the three below, with the files named for `name`. A lack of gnuplot is said, and is no failure. */
lks_status trace_show(FILE *out, const json_t *trace, const char *folder, const char *name);
void trace_print(FILE *out, const json_t *trace);
/* Writes STEM.csv into the folder, and STEM.gp, which draws STEM.svg and STEM.png from it. */
lks_status trace_write_timeline(const json_t *trace, const char *folder, const char *stem);
lks_status trace_write_chrome(const json_t *trace, const char *path);

/* ---- Within this folder ---- */

typedef enum { CALL_OTHER, CALL_ALLOCATES, CALL_WAITS } call_class;

call_class class_of_call(const event *call);
json_t *summarise_call(const timeline *t);
json_t *summarise_memory(const json_t *trace);
/* A new string: "between f and g, while the host is in cudaMalloc". */
char *describe_gap(const json_t *gap);
/* Sorts a list of objects by a number in each, largest first, and keeps ties in order. */
void sort_by(json_t *list, const char *key);

/* `lost` is the seconds that it costs each call. */
PRINTF_LIKE(4) void add_finding(json_t *trace, const char *kind, double lost, const char *format, ...);
void find_on_device(json_t *trace, const timeline *t);
/* From the summary, and the timed result in `timed`. */
void find_around_call(json_t *trace);

static inline figure seconds_at(const json_t *object, const char *key)
{
    return seconds_figure(get_number(object, key));
}

static inline figure bytes_at(const json_t *object, const char *key)
{
    return scaled_figure(get_number(object, key), "B");
}

#endif
