/* Ports of y = 2x that give the right answer, and lose time or mislead a timer. Each variant has one fault.
 */
#include <lockstep.h>

#include <chrono>
#include <nvtx3/nvToolsExt.h>
#include <vector>

static const size_t table_bytes = 16000000, workspace_bytes = 200000000, temporary_bytes = 100000000;

struct Plan {
    cudaStream_t side[2];
    cudaEvent_t event;
    cudaGraphExec_t graph;
    char *table, *workspace;
    std::vector<char> host_table;
};

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(n));
    lks_set_work(p, 0, 8.0 * n * lks_int(p, "passes"));
}

static int reference(lks_problem *p)
{
    const float *x = (const float *)lks_data(p, "x");
    float *y = (float *)lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = 2 * x[i];
    return 0;
}

__global__ void twice(const float *x, float *y, int64_t n, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (int64_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
            ((volatile float *)y)[i] = 2 * ((const volatile float *)x)[i];
}

/* Stands for long work. */
__global__ void labour(long long nanoseconds)
{
    long long begin, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(begin));
    do /* NOLINT(bugprone-infinite-loop): the asm sets `now` */
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - begin < nanoseconds);
}

static cudaStream_t stream_of(lks_problem *p)
{
    return (cudaStream_t)lks_stream(p);
}

static Plan *plan_of(lks_problem *p)
{
    return (Plan *)lks_state(p);
}

static void compute(lks_problem *p, cudaStream_t stream)
{
    twice<<<1024, 256, 0, stream>>>((const float *)lks_data(p, "x"), (float *)lks_data(p, "y"),
                                    lks_int(p, "n"), (int)lks_int(p, "passes"));
}

static void labour_for(int microseconds, cudaStream_t stream)
{
    labour<<<256, 32, 0, stream>>>(1000LL * microseconds);
}

static void think_for(int milliseconds)
{
    auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    while (std::chrono::steady_clock::now() < until)
        continue;
}

static int setup(lks_problem *p)
{
    Plan *plan = new Plan();
    lks_set_state(p, plan);
    plan->host_table.assign(table_bytes, 1);
    for (cudaStream_t &side : plan->side)
        cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&plan->event, cudaEventDisableTiming);
    return cudaMalloc(&plan->table, table_bytes) ||
           cudaMalloc(&plan->workspace, workspace_bytes - table_bytes);
}

static int teardown(lks_problem *p)
{
    Plan *plan = plan_of(p);
    for (cudaStream_t side : plan->side)
        cudaStreamDestroy(side);
    cudaEventDestroy(plan->event);
    if (plan->graph)
        cudaGraphExecDestroy(plan->graph);
    cudaFree(plan->table);
    cudaFree(plan->workspace);
    delete plan;
    return 0;
}

/* No fault. With passes=64 it is the benchmark that repeats its loop over data that stays in the cache. */
static int sound(lks_problem *p)
{
    compute(p, stream_of(p));
    return 0;
}

/* It returns at once, so a host timer charges its 2 ms to the copy back. Its first call also builds a table.
 */
static int deceptive(lks_problem *p)
{
    static bool built;
    if (!built)
        think_for(78);
    built = true;
    labour_for(2000, stream_of(p));
    return sound(p);
}

/* The output is in order, so no check objects; but a millisecond of its work is on a stream of its own. */
static int escapes(lks_problem *p)
{
    labour_for(1000, plan_of(p)->side[0]);
    return sound(p);
}

static int allocates(lks_problem *p)
{
    void *temporary;
    if (cudaMalloc(&temporary, temporary_bytes))
        return 1;
    compute(p, stream_of(p));
    return cudaFree(temporary);
}

/* A host profile blames "test" for the time of "iterate". */
static int synchronises(lks_problem *p)
{
    char converged;
    lks_stage(p, "iterate");
    nvtxRangePushA("relax");
    labour_for(1000, stream_of(p));
    nvtxRangePop();
    lks_stage(p, "test");
    cudaMemcpy(&converged, plan_of(p)->table, 1, cudaMemcpyDeviceToHost);
    lks_stage(p, "finish");
    return sound(p);
}

static int pageable(lks_problem *p)
{
    Plan *plan = plan_of(p);
    cudaMemcpyAsync(plan->table, plan->host_table.data(), table_bytes, cudaMemcpyHostToDevice, stream_of(p));
    return sound(p);
}

static int fragmented(lks_problem *p)
{
    for (int i = 0; i < 199; i++)
        labour_for(0, stream_of(p));
    return sound(p);
}

/* The cure for that. */
static int replayed(lks_problem *p)
{
    Plan *plan = plan_of(p);
    if (!plan->graph) {
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream_of(p), cudaStreamCaptureModeThreadLocal);
        fragmented(p);
        cudaStreamEndCapture(stream_of(p), &graph);
        cudaGraphInstantiateWithFlags(&plan->graph, graph, 0);
        cudaGraphDestroy(graph);
    }
    lks_stage(p, "replay");
    return cudaGraphLaunch(plan->graph, stream_of(p));
}

static int pauses(lks_problem *p)
{
    labour_for(50, stream_of(p));
    lks_stage(p, "plan on the host");
    think_for(4);
    lks_stage(p, NULL);
    return sound(p);
}

static int one_block(lks_problem *p)
{
    labour<<<1, 32, 0, stream_of(p)>>>(500000);
    return sound(p);
}

/* Forks to two streams and joins them again. With `waits`, the host waits for each before it starts the next.
 */
static int fork_and_join(lks_problem *p, bool waits)
{
    Plan *plan = plan_of(p);
    cudaEventRecord(plan->event, stream_of(p));
    for (cudaStream_t side : plan->side)
        cudaStreamWaitEvent(side, plan->event);
    for (cudaStream_t side : plan->side) {
        labour_for(500, side);
        if (waits)
            cudaStreamSynchronize(side);
        cudaEventRecord(plan->event, side);
        cudaStreamWaitEvent(stream_of(p), plan->event);
    }
    return sound(p);
}

LKS_PLUGIN(registry)
{
    static const struct {
        const char *name;
        lks_run_fn *run;
    } ports[] = {{"sound", sound},
                 {"deceptive", deceptive},
                 {"escapes", escapes},
                 {"allocates", allocates},
                 {"synchronises", synchronises},
                 {"pageable", pageable},
                 {"fragmented", fragmented},
                 {"replayed", replayed},
                 {"pauses", pauses},
                 {"one-block", one_block},
                 {"overlapped", [](lks_problem *p) { return fork_and_join(p, false); }},
                 {"serialised", [](lks_problem *p) { return fork_and_join(p, true); }}};
    lks_case *c = lks_add_case(registry, "twice", describe, reference);
    lks_add_size(c, "n", 1, 1 << 20);
    lks_set_default(c, "n", 1 << 20);
    lks_add_int(c, "passes", 1, 64);
    for (const auto &port : ports)
        lks_set_setup(lks_add_variant(c, port.name, LKS_CUDA, port.run), setup, teardown);
}
