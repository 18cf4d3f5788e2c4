/* The CUDA back end of common/device.h. */
#include "accel/runtime/cuda_status.cuh"
#include "accel/runtime/fenced.cuh"
#include "accel/runtime/vary.cuh"

#include <chrono>
#include <cstring>

namespace
{

struct Gate {
    int open, gave_up;
    long long lost_nanoseconds;
};

cudaStream_t queue;
cudaEvent_t started, stopped, joined;
volatile Gate *gate; /* in host memory that the device can see */
device_stopwatch running;
void *scrub;
size_t scrub_bytes;
cudaError_t first_error, reported_error;

__device__ long long nanoseconds()
{
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Waits for the gate to open, or with no gate for the whole time. */
__global__ void lockstep_hold(volatile Gate *until, long long limit)
{
    for (long long begin = nanoseconds(); nanoseconds() - begin < limit;)
        if (until && until->open)
            return;
    if (until)
        until->gave_up = 1;
}

/* Processes take turns on a GPU, so another's turn is a jump in the clock. */
__global__ void lockstep_watch(volatile Gate *report, long long limit)
{
    const long long least_turn = 20000;
    long long lost = 0;
    for (long long begin = nanoseconds(), last = begin; last - begin < limit;) {
        long long now = nanoseconds();
        lost += now - last > least_turn ? now - last : 0;
        last = now;
    }
    report->lost_nanoseconds = lost;
}

void note(cudaError_t error)
{
    if (first_error == cudaSuccess)
        first_error = error;
}

void hold(cudaStream_t stream, volatile Gate *until, double seconds)
{
    lockstep_hold<<<1, 1, 0, stream>>>(until, static_cast<long long>(seconds * 1e9));
    note(cudaGetLastError());
}

lks_status wait()
{
    note(cudaDeviceSynchronize());
    cudaError_t error = reported_error = first_error;
    first_error = cudaSuccess;
    return cuda_status(error, "waiting for the GPU");
}

lks_status open()
{
    if (queue)
        return success();
    lks_status status = cuda_status(cudaFree(nullptr), "opening the GPU");
    if (status.code)
        return with_code(LKS_ERROR_UNAVAILABLE, status);
    TRY(fenced_open());
    int l2_bytes = 0, ordinal = 0;
    note(cudaGetDevice(&ordinal));
    note(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, ordinal));
    scrub_bytes = 2 * static_cast<size_t>(l2_bytes);
    note(cudaMalloc(&scrub, scrub_bytes));
    note(cudaHostAlloc(const_cast<Gate **>(&gate), sizeof(Gate), cudaHostAllocMapped));
    note(cudaEventCreate(&started));
    note(cudaEventCreate(&stopped));
    note(cudaEventCreateWithFlags(&joined, cudaEventDisableTiming));
    hold(cudaStreamLegacy, nullptr, 0); /* loads the kernel now, not behind a gate */
    TRY(wait());
    return cuda_status(cudaStreamCreate(&queue), "opening the GPU");
}

void *stream()
{
    return queue;
}

lks_status pin(size_t bytes, void **memory)
{
    cudaError_t error = cudaMallocHost(memory, bytes);
    lks_status status = cuda_status(error, "pinning host memory");
    return status.code == LKS_ERROR_MEMORY ? out_of_memory("pinned buffers") : status;
}

void unpin(void *memory)
{
    cudaFreeHost(memory);
}

size_t memory_free()
{
    size_t available = 0, total = 0;
    note(cudaMemGetInfo(&available, &total));
    return available;
}

size_t memory_used()
{
    size_t available = 0, total = 0;
    note(cudaMemGetInfo(&available, &total));
    return total - available;
}

void copy(device_copy c)
{
    if (c.rows == 1)
        note(cudaMemcpyAsync(c.to, c.from, c.width, cudaMemcpyDefault, queue));
    else
        note(cudaMemcpy2DAsync(c.to, c.to_pitch, c.from, c.from_pitch, c.width, c.rows, cudaMemcpyDefault,
                               queue));
}

void fill(void *to, int byte, size_t bytes)
{
    note(cudaMemsetAsync(to, byte, bytes, queue));
}

void evict(const device_region *, int)
{
    static int pass;
    fill(scrub, pass++ & 255, scrub_bytes);
}

void delay(double seconds)
{
    hold(queue, nullptr, seconds);
}

void fork()
{
    hold(cudaStreamLegacy, nullptr, 0);
}

/* The queue is a blocking stream, so it follows the legacy stream already. */
void join()
{
    note(cudaEventRecord(joined, cudaStreamPerThread));
    note(cudaStreamWaitEvent(queue, joined));
}

cudaStream_t bracketed()
{
    return running.every_stream ? cudaStreamLegacy : queue;
}

void start_clock(device_stopwatch stopwatch)
{
    running = stopwatch;
    gate->open = gate->gave_up = 0;
    if (running.gate_seconds > 0)
        hold(bracketed(), gate, running.gate_seconds);
    note(cudaEventRecord(started, bracketed()));
}

lks_status stop_clock(device_reading *reading)
{
    reading->per_thread_stream =
        running.every_stream && cudaStreamQuery(cudaStreamPerThread) == cudaErrorNotReady;
    note(cudaEventRecord(stopped, bracketed()));
    gate->open = 1;
    note(cudaEventSynchronize(stopped));
    auto reached = std::chrono::steady_clock::now();
    TRY(wait());
    reading->overrun_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - reached).count();
    float milliseconds = 0;
    CUDA_TRY(cudaEventElapsedTime(&milliseconds, started, stopped), "reading the clock");
    reading->seconds = milliseconds * 1e-3;
    reading->gate_held = running.gate_seconds > 0 && !gate->gave_up;
    return success();
}

void vary(const variation *v, void *to, const void *base)
{
    note(launch_variation(*v, to, base, queue));
}

/* A turn lasts up to about 2 ms, so this sees at least two. */
lks_status watch_others(double *share)
{
    const long long limit = 6000000;
    lockstep_watch<<<1, 1, 0, queue>>>(gate, limit);
    TRY(wait());
    *share = fmin(double(gate->lost_nanoseconds) / limit, 1);
    return success();
}

} // namespace

const device *cuda_device(void)
{
    static const device cuda = {true, open,        stream,      fenced_map,  fenced_unmap,
                                pin,  unpin,       memory_free, memory_used, copy,
                                fill, evict,       delay,       fork,        join,
                                wait, start_clock, stop_clock,  vary,        watch_others};
    return &cuda;
}

device_fault cuda_last_fault(void)
{
    return reported_error == cudaSuccess ? FAULT_NONE : cuda_fault_named(cudaGetErrorString(reported_error));
}

/* A plug-in has a runtime of its own, and its entry point gives an error by cudaGetErrorString. */
device_fault cuda_fault_named(const char *error)
{
    auto is = [error](cudaError_t code) { return strcmp(error, cudaGetErrorString(code)) == 0; };
    for (cudaError_t limit : limits_of_machine)
        if (is(limit))
            return FAULT_OF_MACHINE;
    return is(cudaErrorIllegalAddress)      ? FAULT_BAD_ADDRESS
           : is(cudaErrorMisalignedAddress) ? FAULT_MISALIGNED
           : is(cudaErrorMemoryAllocation)  ? FAULT_NO_MEMORY
                                            : FAULT_OTHER;
}

lks_status describe_gpu(gpu_facts *facts)
{
    *facts = {};
    lks_status status = cuda_status(cudaGetDeviceCount(&facts->count), "looking for a GPU");
    if (status.code)
        return with_code(LKS_ERROR_UNAVAILABLE, status);
    cudaDeviceProp gpu;
    CUDA_TRY(cudaGetDeviceProperties(&gpu, 0), "describing the GPU");
    snprintf(facts->name, sizeof facts->name, "%s", gpu.name);
    facts->major = gpu.major;
    facts->minor = gpu.minor;
    facts->multiprocessors = gpu.multiProcessorCount;
    facts->bus_bits = gpu.memoryBusWidth;
    facts->copy_engines = gpu.asyncEngineCount;
    facts->l2_bytes = gpu.l2CacheSize;
    facts->memory_bytes = gpu.totalGlobalMem;
    CUDA_TRY(cudaDeviceGetAttribute(&facts->clock_mhz, cudaDevAttrClockRate, 0), "describing the GPU");
    CUDA_TRY(cudaDeviceGetAttribute(&facts->memory_clock_mhz, cudaDevAttrMemoryClockRate, 0),
             "describing the GPU");
    facts->clock_mhz /= 1000;
    facts->memory_clock_mhz /= 1000;
    CUDA_TRY(cudaDriverGetVersion(&facts->driver), "describing the GPU");
    CUDA_TRY(cudaRuntimeGetVersion(&facts->runtime), "describing the GPU");
    return success();
}
