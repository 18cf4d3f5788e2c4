/* The CUDA back end of common/queues.h. */
#include "accel/runtime/cuda_status.cuh"
#include "common/queues.h"

#include <new>

struct queue {
    cudaStream_t stream;
    cudaEvent_t mark;
};

namespace
{

lks_status select_device(int device)
{
    return cuda_status(cudaSetDevice(device), "opening the GPU");
}

lks_status create(queue **q)
{
    if (!(*q = new (std::nothrow) queue{}))
        return out_of_memory("a stream");
    CUDA_TRY(cudaStreamCreate(&(*q)->stream), "making a stream");
    return cuda_status(cudaEventCreateWithFlags(&(*q)->mark, cudaEventDisableTiming), "making a stream");
}

void destroy(queue *q)
{
    if (q->mark)
        cudaEventDestroy(q->mark);
    if (q->stream)
        cudaStreamDestroy(q->stream);
    delete q;
}

void *stream(const queue *q)
{
    return q->stream;
}

lks_status allocate(size_t bytes, void **memory)
{
    return cuda_status(cudaMalloc(memory, bytes), "allocating buffers");
}

void release(void *memory)
{
    cudaFree(memory);
}

lks_status copy(queue *q, void *to, const void *from, size_t bytes)
{
    return cuda_status(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, q->stream), "copying");
}

lks_status follow(queue *later, queue *earlier)
{
    cudaEvent_t mark = (later ? later : earlier)->mark;
    CUDA_TRY(cudaEventRecord(mark, earlier ? earlier->stream : cudaStreamPerThread), "ordering streams");
    return cuda_status(cudaStreamWaitEvent(later ? later->stream : cudaStreamPerThread, mark),
                       "ordering streams");
}

lks_status wait(queue *q)
{
    return cuda_status(cudaStreamSynchronize(q->stream), "waiting for the GPU");
}

lks_status begin_graph(queue *q)
{
    return cuda_status(cudaStreamBeginCapture(q->stream, cudaStreamCaptureModeGlobal), "recording a graph");
}

lks_status end_graph(queue *q, void **graph)
{
    cudaGraph_t recorded = nullptr;
    cudaGraphExec_t runnable = nullptr;
    CUDA_TRY(cudaStreamEndCapture(q->stream, &recorded), "recording a graph");
    cudaError_t error = cudaGraphInstantiate(&runnable, recorded, 0);
    cudaGraphDestroy(recorded);
    *graph = runnable;
    return cuda_status(error, "recording a graph");
}

lks_status launch_graph(queue *q, void *graph)
{
    return cuda_status(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), q->stream), "launching a graph");
}

void destroy_graph(void *graph)
{
    cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(graph));
}

} // namespace

const queues *cuda_queues(void)
{
    static const queues cuda = {select_device, create,       destroy,      stream, allocate,
                                release,       copy,         follow,       wait,   begin_graph,
                                end_graph,     launch_graph, destroy_graph};
    return &cuda;
}
