/* Times GPU work from a cold cache, the same way for Lockstep and for its peers. */
#ifndef BENCHMARKS_COLD_TIMER_CUH
#define BENCHMARKS_COLD_TIMER_CUH

#include "accel/runtime/each.cuh"
#include "benchmarks/must.cuh"

#include <algorithm>
#include <cstdint>
#include <vector>

/* Device memory that is freed at the end of its scope. */
template <class T>
struct Buffer {
    T *data = nullptr;
    const size_t count;

    explicit Buffer(size_t elements) : count(elements)
    {
        must(cudaMalloc(&data, count * sizeof(T)));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        cudaFree(data);
    }

    std::vector<T> on_host() const
    {
        std::vector<T> copy(count);
        must(cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return copy;
    }
};

template <class T>
__global__ void make_noise(T *values, int64_t count, float low, float high)
{
    EACH_INDEX (i, count) {
        uint64_t bits = uint64_t(i + 1) * 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
        values[i] = T(low + (high - low) * float(bits >> 40) * 0x1p-24F);
    }
}

template <class T>
void fill_with_noise(const Buffer<T> &buffer, float low, float high)
{
    make_noise<<<1024, 256>>>(buffer.data, int64_t(buffer.count), low, high);
}

static __global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

const int COLD_CALLS = 21;

/* The median time between two events. Before each call, clearing 256 MB empties the cache, and a kernel that
 * spins for about 0.1 ms hides the launches. */
template <class Work>
double cold_microseconds(Work work, int calls = COLD_CALLS)
{
    static const Buffer<char> scrub(size_t(1) << 28);
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    std::vector<float> times(calls);
    work();
    for (float &time : times) {
        must(cudaMemsetAsync(scrub.data, 0, scrub.count));
        spin<<<1, 1>>>(200000);
        must(cudaEventRecord(start));
        work();
        must(cudaEventRecord(stop));
        must(cudaEventSynchronize(stop));
        must(cudaEventElapsedTime(&time, start, stop));
    }
    must(cudaEventDestroy(start));
    must(cudaEventDestroy(stop));
    std::sort(times.begin(), times.end());
    return 1e3 * times[calls / 2];
}

#endif
