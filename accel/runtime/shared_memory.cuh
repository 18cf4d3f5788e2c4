#ifndef ACCEL_RUNTIME_SHARED_MEMORY_CUH
#define ACCEL_RUNTIME_SHARED_MEMORY_CUH

/* What PTX takes for a pointer into shared memory. */
__device__ inline unsigned shared_address(const void *pointer)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

#endif
