#include "accel/runtime/absent.h"
#include "common/device.h"

const device *cuda_device(void)
{
    static const device absent = {.queued = true, .open = cuda_is_absent};
    return &absent;
}

lks_status describe_gpu(gpu_facts *facts)
{
    return cuda_is_absent();
}
