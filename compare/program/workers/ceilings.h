/* The ceilings from this machine's last probe, kept in the cache. They hold for one CPU, number of threads
 * and GPU, so a cache can be shared among unlike machines. */
#ifndef COMPARE_PROGRAM_WORKERS_CEILINGS_H
#define COMPARE_PROGRAM_WORKERS_CEILINGS_H

#include "compare/records/machine.h"

lks_status remember_ceilings(const machine *m, const ceilings *measured);
/* Adds `ceilings` to the machine's record, if it has been probed. */
void recall_ceilings(machine *m);

#endif
