#ifndef COMPARE_CHECK_SOAK_H
#define COMPARE_CHECK_SOAK_H

#include "compare/check/rig.h"
#include "compare/results/finding.h"

/* Calls a loaded rig a thousand times or more, or for about a second if that is fewer. *finding is set if
 * memory keeps growing. */
lks_status soak(rig *r, json_t **finding);

#endif
