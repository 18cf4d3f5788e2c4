#ifndef ACCEL_RUNTIME_STEPPING_CUH
#define ACCEL_RUNTIME_STEPPING_CUH

#include <cstdint>

/* A pointer into global memory, with its origin hidden. Left to itself, the compiler works out each address
 * of an unrolled loop from the start, in ten instructions, and branches round them where the access is
 * optional. */
template <class T>
__device__ __forceinline__ T *opaque(T *pointer)
{
    asm volatile("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* Returns such a pointer, and moves it on. */
template <class T>
__device__ __forceinline__ T *step(T *&pointer, int64_t stride)
{
    T *here = opaque(pointer);
    pointer = here + stride;
    return here;
}

#endif
