/* NVML comes with the driver and its header may not, so the few calls that are needed are declared here. */
#include "common/activity.h"

#include "common/status.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

enum { SM_CLOCK = 1, MEMORY_CLOCK = 2, DIE_SENSOR = 0 };

static const struct {
    unsigned long long bits;
    const char *cause;
} throttles[] = {{0x20 | 0x40, "heat"}, {0x4 | 0x80, "the power limit"}, {0x8, "a hardware slowdown"}};

static void *library, *gpu;

/* By its place on the bus, since NVML numbers GPUs in its own way. */
static void find_gpu(void)
{
    char place[32];
    library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library || cudaDeviceGetPCIBusId(place, sizeof place, 0) != cudaSuccess)
        return;
    int (*start)(void) = dlsym(library, "nvmlInit_v2");
    int (*find)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
    if (!start || !find || start() || find(place, &gpu))
        gpu = NULL;
}

static unsigned ask(const char *function, int which)
{
    int (*get)(void *, int, unsigned *) = dlsym(library, function);
    unsigned value = 0;
    return get && !get(gpu, which, &value) ? value : 0;
}

bool read_gpu_clocks(gpu_clocks *clocks)
{
    if (!library)
        find_gpu();
    if (!gpu)
        return false;
    *clocks = (gpu_clocks){.sm_mhz = ask("nvmlDeviceGetClockInfo", SM_CLOCK),
                           .most_sm_mhz = ask("nvmlDeviceGetMaxClockInfo", SM_CLOCK),
                           .memory_mhz = ask("nvmlDeviceGetClockInfo", MEMORY_CLOCK),
                           .celsius = ask("nvmlDeviceGetTemperature", DIE_SENSOR)};
    int (*get_reasons)(void *, unsigned long long *) =
        dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    unsigned long long reasons = 0;
    if (get_reasons && !get_reasons(gpu, &reasons))
        for (size_t i = 0; i < COUNT_OF(throttles) && !clocks->throttled; i++)
            clocks->throttled = reasons & throttles[i].bits ? throttles[i].cause : NULL;
    return clocks->sm_mhz > 0;
}
