#ifndef ACCEL_RUNTIME_LAUNCH_BOUNDS_CUH
#define ACCEL_RUNTIME_LAUNCH_BOUNDS_CUH

/* For __launch_bounds__: the blocks wanted on a multiprocessor, or as many as the card being compiled for has
 * threads for. ptxas refuses more. */
constexpr int resident_blocks(int threads, int wanted)
{
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ / 100 == 9 ||    \
    __CUDA_ARCH__ / 100 == 10
    int most = 2048;
#else
    int most = __CUDA_ARCH__ == 750 ? 1024 : 1536;
#endif
    return wanted * threads <= most ? wanted : most / threads;
}

#endif
