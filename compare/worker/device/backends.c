#include "common/backend.h"

static const backend backends[] = {
    [LKS_HOST] = {.name = "host", .device = host_device, .queues = host_queues},
    [LKS_CUDA] = {.name = "cuda",
                  .is_gpu = true,
                  .device = cuda_device,
                  .queues = cuda_queues,
                  .describe = describe_gpu,
                  .load_libraries = load_cuda_libraries,
                  .read_clocks = read_gpu_clocks,
                  .start_tracer = activity_start,
                  .stop_tracer = activity_stop,
                  .last_fault = cuda_last_fault,
                  .fault_named = cuda_fault_named,
                  .sanitizer = "compute-sanitizer"}};

const backend *backend_find(lks_backend which)
{
    return (size_t)which < COUNT_OF(backends) ? &backends[which] : NULL;
}

const backend *gpu_backend(void)
{
    return &backends[LKS_CUDA];
}
