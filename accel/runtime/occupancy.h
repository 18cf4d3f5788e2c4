#ifndef ACCEL_RUNTIME_OCCUPANCY_H
#define ACCEL_RUNTIME_OCCUPANCY_H

#include "common/activity.h"

/* Reads the GPUs' limits now, since CUDA may not be called from CUPTI's callbacks. */
void occupancy_prepare(void);
/* Fills in what follows from the launch's block, registers and shared memory. */
void occupancy_find(unsigned gpu, launch_shape *launch);

#endif
