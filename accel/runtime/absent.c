#include "accel/runtime/absent.h"
#include "common/activity.h"
#include "common/device.h"
#include "common/probes.h"
#include "common/queues.h"

const device *cuda_device(void)
{
    static const device absent = {.queued = true, .open = cuda_is_absent};
    return &absent;
}

lks_status describe_gpu(gpu_facts *facts)
{
    (void)facts;
    return cuda_is_absent();
}

int load_cuda_libraries(void)
{
    return 0;
}

device_fault cuda_last_fault(void)
{
    return FAULT_NONE;
}

device_fault cuda_fault_named(const char *error)
{
    (void)error;
    return FAULT_OTHER;
}

static lks_status select_device(int ordinal)
{
    (void)ordinal;
    return cuda_is_absent();
}

const queues *cuda_queues(void)
{
    static const queues absent = {.select = select_device};
    return &absent;
}

lks_status activity_start(void (*hear)(const activity *), trace_scope scope)
{
    (void)hear, (void)scope;
    return cuda_is_absent();
}

int64_t activity_stop(void)
{
    return 0;
}

bool read_gpu_clocks(gpu_clocks *clocks)
{
    (void)clocks;
    return false;
}

lks_status probe_gpu_rates(gpu_rates *rates)
{
    (void)rates;
    return cuda_is_absent();
}

lks_status probe_gpu_links(size_t bytes, link_rates *rates)
{
    (void)bytes, (void)rates;
    return cuda_is_absent();
}

lks_status probe_gpu_launches(int threads, launch_costs *costs)
{
    (void)threads, (void)costs;
    return cuda_is_absent();
}

lks_status probe_gpu_open_all(void)
{
    return cuda_is_absent();
}
