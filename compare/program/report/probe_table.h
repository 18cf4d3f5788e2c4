#ifndef COMPARE_PROGRAM_REPORT_PROBE_TABLE_H
#define COMPARE_PROGRAM_REPORT_PROBE_TABLE_H

#include "compare/records/json.h"
#include "compare/records/machine.h"

/* A probe record as tables, each with a sentence on where it stops scaling.  */
void print_probe(FILE *out, const machine *m, const json_t *probe);

#endif
