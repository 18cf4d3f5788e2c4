#ifndef COMPARE_WORKER_CHECK_ERROR_MAP_H
#define COMPARE_WORKER_CHECK_ERROR_MAP_H

#include "compare/worker/judge/mismatch.h"

/* Writes NAME.errors.csv and its gnuplot script in the folder, and NAME.errors.png where gnuplot is
 * installed. */
lks_status save_error_map(const char *folder, const char *name, const comparison *c);

#endif
