/* How many times faster one timing is than another. Each is NaN where it does not apply, or either is NULL.
 */
#ifndef COMPARE_RECORDS_SPEED_UP_H
#define COMPARE_RECORDS_SPEED_UP_H

#include "compare/records/timing.h"

/* With the data in place: by `seconds` if both were gated, and otherwise on the wall. */
double speed_up_over(const timing *baseline, const timing *t);
/* From host memory and back, for each of the two that runs on a device. */
double speed_up_with_copies(const timing *baseline, const timing *t);

#endif
