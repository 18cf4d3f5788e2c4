/* Device memory between unmapped addresses, so that an access out of bounds faults. */
#ifndef ACCEL_RUNTIME_FENCED_CUH
#define ACCEL_RUNTIME_FENCED_CUH

#include "common/device.h"

lks_status fenced_open(void);
lks_status fenced_map(size_t bytes, device_region *region);
void fenced_unmap(device_region region);

#endif
