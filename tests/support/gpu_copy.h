/* Arrays on the GPU for tests of library calls. Each ends against unmapped addresses. */
#ifndef TESTS_SUPPORT_GPU_COPY_H
#define TESTS_SUPPORT_GPU_COPY_H

#include "common/device.h"
#include "tests/support/support.h"

typedef struct {
    device_region region;
    void *data;
    size_t bytes;
} gpu_copy;

static inline gpu_copy copy_to_gpu(const void *host, size_t bytes)
{
    gpu_copy copy = {.bytes = bytes};
    ASSERT_OK(cuda_device()->open());
    ASSERT_OK(cuda_device()->map(bytes, &copy.region));
    copy.data = copy.region.base + copy.region.bytes - bytes;
    cuda_device()->copy(flat_copy(copy.data, host, bytes));
    ASSERT_OK(cuda_device()->wait());
    return copy;
}

/* After the work that is queued. `host` may be NULL. */
static inline void take_from_gpu(gpu_copy copy, void *host)
{
    if (host)
        cuda_device()->copy(flat_copy(host, copy.data, copy.bytes));
    ASSERT_OK(cuda_device()->wait());
    cuda_device()->unmap(copy.region);
}

#endif
