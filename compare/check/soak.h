#ifndef COMPARE_CHECK_SOAK_H
#define COMPARE_CHECK_SOAK_H

#include "compare/check/rig.h"
#include "compare/results/finding.h"

/* Calls a loaded rig thousands of times, for a fraction of a second. *finding is set if memory keeps growing.
 */
lks_status soak(rig *r, json_t **finding);

#endif
