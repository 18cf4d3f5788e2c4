/* The faults of state.c that need CUDA. */

/* Every block adds its part to the total with a plain load and store. */
__global__ void add_parts(work w)
{
    float part = 0;
    for (int64_t i = blockIdx.x; i < w.n; i += gridDim.x)
        part += w.x[i];
    if (blockIdx.x < w.n)
        *(volatile float *)w.y += part;
}

static int run_races(lks_problem *p)
{
    work w = vector_work(p);
    cudaMemsetAsync(w.y, 0, sizeof(float), (cudaStream_t)lks_stream(p));
    add_parts<<<1024, 1, 0, (cudaStream_t)lks_stream(p)>>>(w);
    return 0;
}

static int on_side_stream(lks_problem *p, bool waits, bool joins)
{
    static cudaStream_t side;
    static cudaEvent_t mark;
    cudaStream_t own = (cudaStream_t)lks_stream(p);
    work w = vector_work(p);
    if (!side) {
        cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&mark, cudaEventDisableTiming);
    }
    if (waits) {
        cudaEventRecord(mark, own);
        cudaStreamWaitEvent(side, mark);
    }
    LAUNCH_ON(side, map, w.n, w);
    if (joins) {
        cudaEventRecord(mark, side);
        cudaStreamWaitEvent(own, mark);
    }
    return 0;
}

static int run_unjoined(lks_problem *p)
{
    return on_side_stream(p, true, false);
}

static int run_missing_wait(lks_problem *p)
{
    return on_side_stream(p, false, true);
}

static int run_too_many_threads(lks_problem *p)
{
    work w = vector_work(p);
    each<map><<<1, w.n, 0, (cudaStream_t)lks_stream(p)>>>(w.n, w);
    return 0;
}
