/* A plan's own stream, for work that runs beside what the caller's stream has. */
#ifndef ACCEL_RUNTIME_SIDE_STREAM_CUH
#define ACCEL_RUNTIME_SIDE_STREAM_CUH

#include "accel/runtime/cuda_status.cuh"

class SideStream
{
  public:
    SideStream() = default;
    SideStream(const SideStream &) = delete;
    SideStream &operator=(const SideStream &) = delete;
    ~SideStream()
    {
        if (event)
            cudaEventDestroy(event);
        if (stream)
            cudaStreamDestroy(stream);
    }

    /* The blocks of an urgent stream start before others that are waiting. */
    lks_status create(bool urgent)
    {
        int least = 0, greatest = 0;
        CUDA_TRY(cudaDeviceGetStreamPriorityRange(&least, &greatest), "making a plan");
        CUDA_TRY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least),
                 "making a plan");
        return cuda_status(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making a plan");
    }

    /* What this stream is given from now on waits for what `main` has queued so far. */
    lks_status fork(cudaStream_t main) const
    {
        return order(main, stream);
    }

    /* The reverse. */
    lks_status join(cudaStream_t main) const
    {
        return order(stream, main);
    }

    cudaStream_t stream = nullptr;

  private:
    lks_status order(cudaStream_t first, cudaStream_t second) const
    {
        CUDA_TRY(cudaEventRecord(event, first), "ordering two streams");
        return cuda_status(cudaStreamWaitEvent(second, event), "ordering two streams");
    }

    cudaEvent_t event = nullptr;
};

#endif
