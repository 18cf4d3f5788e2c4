#include "accel/runtime/absent.h"
#include "common/device.h"
#include "common/queues.h"

const device *cuda_device(void)
{
    static const device absent = {.queued = true, .open = cuda_is_absent};
    return &absent;
}

lks_status describe_gpu(gpu_facts *facts)
{
    return cuda_is_absent();
}

static lks_status select_device(int ordinal)
{
    return cuda_is_absent();
}

const queues *cuda_queues(void)
{
    static const queues absent = {.select = select_device};
    return &absent;
}
