/* What the GPU's queues cost: copies over its link, and launches. All are timed on the host's clock. */
#include "accel/runtime/cuda_status.cuh"
#include "common/probes.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace
{

__global__ void empty()
{
}

double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/* One direction of one GPU's link. */
struct Lane {
    int gpu = 0;
    bool up = false;
    void *host = nullptr;
    DeviceMemory memory;
    cudaStream_t stream = nullptr;

    lks_status open(size_t bytes)
    {
        CUDA_TRY(cudaSetDevice(gpu), "probing the links");
        CUDA_TRY(cudaHostAlloc(&host, bytes, cudaHostAllocPortable), "probing the links");
        CUDA_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "probing the links");
        return memory.allocate(bytes);
    }

    ~Lane()
    {
        if (stream)
            cudaStreamDestroy(stream);
        cudaFreeHost(host);
    }
};

lks_status copy_together(const std::vector<Lane *> &lanes, size_t bytes, double *rate)
{
    *rate = 0;
    for (int i = 0; i < 5; i++) {
        double start = now();
        for (Lane *l : lanes) {
            CUDA_TRY(cudaSetDevice(l->gpu), "probing the links");
            CUDA_TRY(cudaMemcpyAsync(l->up ? l->memory.as<void>() : l->host,
                                     l->up ? l->host : l->memory.as<void>(), bytes, cudaMemcpyDefault,
                                     l->stream),
                     "probing the links");
        }
        for (Lane *l : lanes)
            CUDA_TRY(cudaStreamSynchronize(l->stream), "probing the links");
        *rate = std::max(*rate, static_cast<double>(lanes.size() * bytes) / (now() - start));
    }
    return success();
}

lks_status probe_links(size_t bytes, link_rates *rates)
{
    std::vector<Lane> lanes(2 * rates->count);
    std::vector<Lane *> ups, downs;
    for (int i = 0; i < 2 * rates->count; i++) {
        Lane &l = lanes[i];
        l.gpu = i / 2;
        l.up = i % 2;
        TRY(l.open(bytes));
        TRY(copy_together({&l}, bytes, &(l.up ? rates->upload : rates->download)[l.gpu]));
        (l.up ? ups : downs).push_back(&l);
    }
    TRY(copy_together(ups, bytes, &rates->all_upload));
    TRY(copy_together(downs, bytes, &rates->all_download));
    return copy_together({ups[0], downs[0]}, bytes, &rates->both_ways);
}

/* Few enough that the stream's queue never fills. */
constexpr int launches = 500;

struct Launcher {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    cudaError_t error = cudaSuccess;

    void launch_each() const
    {
        for (int i = 0; i < launches; i++)
            empty<<<1, 1, 0, stream>>>();
    }

    lks_status open()
    {
        CUDA_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "probing launches");
        CUDA_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "probing launches");
        launch_each();
        CUDA_TRY(cudaStreamEndCapture(stream, &graph), "probing launches");
        return cuda_status(cudaGraphInstantiateWithFlags(&replay, graph, 0), "probing launches");
    }

    void run(bool as_graph)
    {
        if (as_graph)
            cudaGraphLaunch(replay, stream);
        else
            launch_each();
        cudaStreamSynchronize(stream);
        error = cudaGetLastError();
    }

    ~Launcher()
    {
        if (replay)
            cudaGraphExecDestroy(replay);
        if (graph)
            cudaGraphDestroy(graph);
        if (stream)
            cudaStreamDestroy(stream);
    }
};

/* The clock starts when every thread has bound the context. */
double launch_together(std::vector<Launcher> &launchers, bool as_graph)
{
    std::atomic<size_t> waiting{launchers.size()};
    std::vector<double> seconds(launchers.size());
    std::vector<std::thread> threads;
    for (size_t i = 0; i < launchers.size(); i++)
        threads.emplace_back([&, i] {
            cudaSetDevice(0);
            for (waiting--; waiting;)
                std::this_thread::yield();
            double start = now();
            launchers[i].run(as_graph);
            seconds[i] = now() - start;
        });
    for (std::thread &thread : threads)
        thread.join();
    return *std::max_element(seconds.begin(), seconds.end()) / launches;
}

} // namespace

lks_status probe_gpu_links(size_t bytes, link_rates *rates)
{
    *rates = {};
    CUDA_TRY(cudaGetDeviceCount(&rates->count), "probing the links");
    rates->count = std::min<int>(rates->count, MAX_PROBED_GPUS);
    lks_status status = probe_links(bytes, rates);
    cudaSetDevice(0);
    return status;
}

lks_status probe_gpu_launches(int threads, launch_costs *costs)
{
    std::vector<Launcher> launchers(threads);
    for (Launcher &l : launchers)
        TRY(l.open());
    for (bool as_graph : {false, true}) {
        double seconds[5];
        for (double &each : seconds) {
            each = launch_together(launchers, as_graph);
            for (const Launcher &l : launchers)
                CUDA_TRY(l.error, "probing launches");
        }
        std::sort(std::begin(seconds), std::end(seconds));
        (as_graph ? costs->in_graph : costs->in_stream) = seconds[2];
    }
    return success();
}

lks_status probe_gpu_open_all(void)
{
    int count = 0;
    CUDA_TRY(cudaGetDeviceCount(&count), "opening every GPU");
    for (int gpu = count - 1; gpu >= 0; gpu--) {
        CUDA_TRY(cudaSetDevice(gpu), "opening every GPU");
        CUDA_TRY(cudaFree(nullptr), "opening every GPU");
    }
    return success();
}
