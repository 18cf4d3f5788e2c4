/* Is there memory for a problem? Linux would grant it, and kill the process later. */
#ifndef COMPARE_WORKER_DEVICE_ROOM_H
#define COMPARE_WORKER_DEVICE_ROOM_H

#include "compare/worker/model/model.h"

/* LKS_ERROR_MEMORY unless the host has room for this many copies of the inputs and outputs, and for the
 * variant's own if it runs there. */
lks_status check_host_room(const lks_problem *p, double input_copies, double output_copies);
/* The same for the variant's own buffers on its GPU, which this opens. */
lks_status check_device_room(const lks_problem *p);
/* Both. */
lks_status check_room(const lks_problem *p, double input_copies, double output_copies);

#endif
