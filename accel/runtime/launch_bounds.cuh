#ifndef ACCEL_RUNTIME_LAUNCH_BOUNDS_CUH
#define ACCEL_RUNTIME_LAUNCH_BOUNDS_CUH

/* For __launch_bounds__: the blocks wanted on a multiprocessor, or as many as the card being compiled for can
 * hold. ptxas objects to more. */
constexpr int resident_blocks(int threads, int wanted)
{
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ / 100 == 9 ||    \
    __CUDA_ARCH__ / 100 == 10
    int most_threads = 2048, most_blocks = 32;
#else
    int most_threads = __CUDA_ARCH__ == 750 ? 1024 : 1536, most_blocks = __CUDA_ARCH__ < 890 ? 16 : 24;
#endif
    int blocks = wanted < most_blocks ? wanted : most_blocks;
    return blocks * threads <= most_threads ? blocks : most_threads / threads;
}

#endif
