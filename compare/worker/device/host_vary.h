#ifndef COMPARE_WORKER_DEVICE_HOST_VARY_H
#define COMPARE_WORKER_DEVICE_HOST_VARY_H

#include "common/variation.h"

/* The host's `vary` of common/device.h. */
void host_vary(const variation *v, void *to, const void *base);

#endif
