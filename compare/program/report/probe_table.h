#ifndef COMPARE_PROGRAM_REPORT_PROBE_TABLE_H
#define COMPARE_PROGRAM_REPORT_PROBE_TABLE_H

#include "compare/records/json.h"

/* A probe record as tables, each with a sentence on where it stops scaling. `machine` is the run's record. */
void print_probe(FILE *out, const json_t *machine, const json_t *probe);

#endif
