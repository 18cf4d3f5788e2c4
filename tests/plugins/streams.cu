/* Right ports in each habit with streams, and work of a chosen length for `lockstep stream`. */
#include "../faults/port.h"

REFERENCE(map, vector_work, w.n)
{
    w.y[i] = affine(w.x[i]);
}

static int run_default_stream(lks_problem *p)
{
    work w = vector_work(p);
    LAUNCH_ON(cudaStreamLegacy, map, w.n, w);
    return 0;
}

static int run_per_thread_stream(lks_problem *p)
{
    work w = vector_work(p);
    LAUNCH_ON(cudaStreamPerThread, map, w.n, w);
    return 0;
}

static int run_forks_and_joins(lks_problem *p)
{
    cudaStream_t own = (cudaStream_t)lks_stream(p), side;
    cudaEvent_t mark;
    work w = vector_work(p);
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&mark, cudaEventDisableTiming);
    cudaEventRecord(mark, own);
    cudaStreamWaitEvent(side, mark);
    LAUNCH_ON(side, map, w.n, w);
    cudaEventRecord(mark, side);
    cudaStreamWaitEvent(own, mark);
    cudaEventDestroy(mark);
    return cudaStreamDestroy(side);
}

static int run_allocates_and_frees(lks_problem *p)
{
    work w = vector_work(p), staged = w;
    cudaMalloc(&staged.y, w.n * sizeof(float));
    LAUNCH(map, w.n, staged);
    cudaMemcpy(w.y, staged.y, w.n * sizeof(float), cudaMemcpyDeviceToDevice);
    return cudaFree(staged.y);
}

__device__ long long now()
{
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

/* It fills every multiprocessor, so that two of them can't run side by side. */
__global__ void __launch_bounds__(1024, 2) spin(long long nanoseconds)
{
    for (long long start = now(); now() - start < nanoseconds;)
        continue;
}

static int run_busy(lks_problem *p)
{
    int multiprocessors = 0, threads = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
    spin<<<multiprocessors * threads / 512, 512, 0, (cudaStream_t)lks_stream(p)>>>(
        1000 * lks_int(p, "microseconds"));
    work w = vector_work(p);
    LAUNCH(map, w.n, w);
    return 0;
}

static int run_busy_and_waits(lks_problem *p)
{
    run_busy(p);
    return cudaDeviceSynchronize();
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "map", describe_vector, run_map, 0, 1 << 14);
    ADD(c, default_stream);
    ADD(c, per_thread_stream);
    ADD(c, forks_and_joins);
    ADD(c, allocates_and_frees);

    c = add_case(registry, "padded", describe_vector, run_map, 0, 1 << 22);
    lks_add_int(c, "microseconds", 0, 100000);
    ADD(c, busy);
    ADD(c, busy_and_waits);
}
