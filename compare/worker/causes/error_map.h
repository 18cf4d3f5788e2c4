/* The data for a picture of where the errors are. Each cell holds the worst of the elements that it covers.
 */
#ifndef COMPARE_WORKER_CAUSES_ERROR_MAP_H
#define COMPARE_WORKER_CAUSES_ERROR_MAP_H

#include "compare/records/requests.h"
#include "compare/worker/judge/mismatch.h"

/* Writes NAME.errors.csv in the folder. *saved is a new record of it, for the program to draw. */
lks_status save_error_map(const char *folder, const char *name, const comparison *c, error_map **saved);

#endif
