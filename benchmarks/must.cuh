/* A benchmark ends at its first error. */
#ifndef BENCHMARKS_MUST_CUH
#define BENCHMARKS_MUST_CUH

#include <lockstep/types.h>

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

inline void must(cudaError_t error)
{
    require(!error, cudaGetErrorString(error));
}

inline void must(const lks_status &status)
{
    require(!status.code, status.message);
}

#endif
